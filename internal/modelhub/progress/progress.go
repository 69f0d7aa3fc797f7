// Package progress reports long transfers: as a bar on a terminal, and as plain lines anywhere else.
package progress

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/ollama/ollama/format"
)

const (
	barWidth    = 20
	labelWidth  = 30 // keeps a bar within 80 columns, so that it does not wrap
	redrawEvery = 100 * time.Millisecond
	plainSteps  = 10
)

// A Printer shows one step or transfer at a time. It is safe for concurrent use.
type Printer struct {
	out      io.Writer
	terminal bool

	mu          sync.Mutex
	label       string
	done, total int64 // total is 0 when no transfer is open
	shown       int64
	shownAt     time.Time
}

// New returns a Printer that draws a bar on out if it is a terminal.
func New(out io.Writer, terminal bool) *Printer {
	return &Printer{out: out, terminal: terminal}
}

// Step prints a line of text, unless it repeats the last one.
func (p *Printer) Step(text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.end()
	if text != p.label {
		p.label = text
		fmt.Fprintln(p.out, printable(text))
	}
}

// Transfer records that done of total bytes have moved. A new label ends the transfer before it.
func (p *Printer) Transfer(label string, done, total int64) {
	if total <= 0 {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if label != p.label {
		p.end()
	}
	first := p.total == 0
	p.label, p.total = label, total
	p.done = max(0, min(done, total))
	if first || p.due() {
		p.show()
	}
}

// End finishes an open transfer, leaving the cursor on a new line.
func (p *Printer) End() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.end()
}

func (p *Printer) due() bool {
	if p.terminal {
		return time.Since(p.shownAt) >= redrawEvery
	}
	return (p.done-p.shown)*plainSteps >= p.total
}

func (p *Printer) end() {
	if p.total == 0 {
		return
	}
	if p.done != p.shown {
		p.show()
	}
	if p.terminal {
		fmt.Fprintln(p.out)
	}
	p.total = 0
}

func (p *Printer) show() {
	p.shown, p.shownAt = p.done, time.Now()
	label := printable(p.label)
	percent := p.done * 100 / p.total
	amount := format.HumanBytes(p.done) + " of " + format.HumanBytes(p.total)
	if !p.terminal {
		fmt.Fprintf(p.out, "%s: %d%% (%s)\n", label, percent, amount)
		return
	}
	filled := strings.Repeat("=", int(percent)*barWidth/100)
	fmt.Fprintf(p.out, "\r%.*s [%-*s] %3d%% %-16s", labelWidth, label, barWidth, filled, percent, amount)
}

// printable drops control codes, since some of the text comes from servers.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return -1
		}
		return r
	}, text)
}

// Counter is an io.Writer that discards its input and reports a running total of bytes.
type Counter struct {
	Bytes  int64
	Report func(bytes int64)
}

func (c *Counter) Write(data []byte) (int, error) {
	c.Bytes += int64(len(data))
	c.Report(c.Bytes)
	return len(data), nil
}
