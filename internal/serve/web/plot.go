package web

import (
	"fmt"
	"math"
	"strings"
	"time"

	"sotto/internal/estimate"
)

// The plotting area, within the picture that pages/stats.html draws.
const (
	plotLeft, plotRight = 50, 342
	plotTop, plotBottom = 12, 192
	// steps is how many parts the grid divides an axis into.
	steps = 4
)

// plotX and plotY place a share of an axis, from 0 to 1, in the picture.
func plotX(share float64) float64 { return math.Round(10*(plotLeft+share*(plotRight-plotLeft))) / 10 }

func plotY(share float64) float64 { return math.Round(10*(plotBottom-share*(plotBottom-plotTop))) / 10 }

// A plot is points with intervals, and the same as a table. Without points, Empty is shown.
type plot struct {
	Title, Caption, Empty, XTitle string
	XTicks, YTicks                []tick
	Guide                         *segment
	Points                        []point
	// Line joins the points, in the form of a polyline.
	Line    string
	Columns []string
}

type tick struct {
	At    float64
	Label string
}

type segment struct{ X1, Y1, X2, Y2 float64 }

type point struct {
	X, Y, Low, High float64
	// Cells are its row of the table, and Label the same as a sentence.
	Cells []string
	Label string
}

// add adds a point and its row. The coordinates are shares of the axes, from 0 to 1.
func (p *plot) add(x float64, y estimate.Estimate, cells []string) {
	label := make([]string, len(cells))
	for i, cell := range cells {
		label[i] = p.Columns[i] + ": " + cell
	}
	p.Points = append(p.Points, point{
		plotX(x), plotY(y.Value), plotY(y.Low), plotY(y.High), cells, strings.Join(label, ". "),
	})
}

func (p *plot) connectPoints() {
	for _, at := range p.Points {
		p.Line += fmt.Sprintf("%g,%g ", at.X, at.Y)
	}
}

func percentTicks(place func(float64) float64) (ticks []tick) {
	for i := range steps + 1 {
		share := float64(i) / steps
		ticks = append(ticks, tick{place(share), percent(share)})
	}
	return ticks
}

// weekAxis labels the x axis for some rising Mondays, and returns where each is.
// A week with no data still has its room.
func (p *plot) weekAxis(mondays []time.Time) (shares []float64) {
	if len(mondays) == 0 {
		return nil
	}
	start := mondays[0]
	weeks := int(mondays[len(mondays)-1].Sub(start)/week) + 1
	share := func(day time.Time) float64 { return (float64(day.Sub(start)/week) + 0.5) / float64(weeks) }
	for i := weeks - 1; i >= 0; i -= (weeks + steps) / (steps + 1) {
		day := start.Add(time.Duration(i) * week)
		p.XTicks = append(p.XTicks, tick{plotX(share(day)), day.Format("2 Jan")})
	}
	for _, day := range mondays {
		shares = append(shares, share(day))
	}
	return shares
}

// timeAxis labels the y axis in round steps that reach a number of seconds, and returns its top.
func (p *plot) timeAxis(longest float64) (top float64) {
	step := math.Ceil(longest/steps/3600) * 3600
	for _, s := range []float64{1800, 1200, 600, 300, 180, 120, 60, 30, 15, 10, 5, 2, 1} {
		if s*steps >= longest {
			step = s
		}
	}
	unit, name := 1.0, "s"
	if step >= 3600 {
		unit, name = 3600, "h"
	} else if step >= 60 {
		unit, name = 60, "min"
	}
	for i := range steps + 1 {
		p.YTicks = append(p.YTicks, tick{plotY(float64(i) / steps), fmt.Sprintf("%g %s", float64(i)*step/unit, name)})
	}
	return steps * step
}
