package tui

import (
	"cmp"
	"context"
	"fmt"
	"runtime/debug"
	"slices"

	"sotto/internal/render"
	"sotto/models"
)

// An event is how work in the background changes the model: the loop calls it.
type event func()

// spawn does work in the background. A panic is raised again in the loop, where
// Bubble Tea restores the terminal before it prints one.
func (m *model) spawn(work func() event) {
	m.workers.Go(func() {
		defer func() {
			if r := recover(); r != nil {
				crash := fmt.Sprintf("%v\n%s", r, debug.Stack())
				m.send(event(func() { panic(crash) }))
			}
		}()
		m.send(work())
	})
}

// A priority orders the uses of the language model, which may have only one slot.
type priority int

const (
	idle priority = iota
	reviewing
	prefetching
	explaining
	answering
)

// A job is the one use of the language model that is under way.
type job struct {
	// step is the one being explained, or -1.
	step     int
	exchange *exchange
	cancel   context.CancelFunc
}

// priorityOf changes as the reader moves.
func (m *model) priorityOf(j *job) priority {
	switch {
	case j == nil:
		return idle
	case j.exchange != nil:
		return answering
	case j.step == m.step:
		return explaining
	case j.step >= 0:
		return prefetching
	}
	return reviewing
}

func (m *model) unexplained(step int) bool {
	return step < len(m.steps) && !m.steps[step].tried && m.walkthrough.Steps[step].Purpose == ""
}

// nextJob returns the most urgent job that is still to do, or nil.
func (m *model) nextJob() *job {
	switch {
	case m.asking != nil:
		return &job{step: -1, exchange: m.asking}
	case m.unexplained(m.step):
		return &job{step: m.step}
	case m.unexplained(m.step + 1):
		return &job{step: m.step + 1}
	case m.review.due:
		return &job{step: -1}
	}
	return nil
}

// schedule starts the most urgent job. If a less urgent one is running, it is cancelled, and started again later.
func (m *model) schedule() {
	next := m.nextJob()
	if m.priorityOf(next) <= m.priorityOf(m.running) {
		return
	} else if m.running != nil {
		m.running.cancel()
		return
	}
	ctx, cancel := context.WithCancel(m.ctx)
	next.cancel = cancel
	m.running = next
	m.spawn(func() event {
		defer cancel()
		var finish event
		switch {
		case next.exchange != nil:
			finish = m.answer(ctx, next.exchange)
		case next.step >= 0:
			finish = m.explain(ctx, next.step)
		default:
			finish = m.runReview(ctx)
		}
		return func() {
			m.running = nil
			finish()
		}
	})
}

func (m *model) explain(ctx context.Context, step int) event {
	got, err := m.guide.Explain(ctx, step)
	if ctx.Err() != nil && (err != nil || got.Purpose == "") {
		return func() {}
	}
	return func() {
		m.steps[step].tried, m.steps[step].failure = true, err
		m.walkthrough.Steps[step].Explanation = got
	}
}

// reviewState says how far the review in the background has come.
type reviewState struct {
	due bool
	// problem is "failed", "incomplete" or empty, and why says more.
	problem, why string
	warnings     []string
}

func (m *model) runReview(ctx context.Context) event {
	report, err := m.opts.Review(ctx)
	if ctx.Err() != nil && (err != nil || !report.Complete) {
		return func() {}
	}
	return func() {
		m.review = reviewState{warnings: report.Warnings}
		if err != nil {
			m.review.problem, m.review.why = "failed", err.Error()
		} else if !report.Complete {
			m.review.problem, m.review.why = "incomplete", unread(report)
		}
		if found := slices.Concat(report.Findings, report.Notes); err == nil || len(found) > 0 {
			m.guide.SetFindings(found)
			m.refresh()
		}
	}
}

func unread(report models.Report) string {
	missed := slices.DeleteFunc(slices.Clone(report.Files), models.FileReport.Complete)
	if len(missed) == 0 {
		return "some changed lines were not read"
	}
	return fmt.Sprintf("%s not read in full, such as %s (%s)", render.Count(len(missed), "file"), missed[0].Path,
		cmp.Or(missed[0].Detail, string(missed[0].Reason)))
}
