package tui

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/lexers"
	"github.com/charmbracelet/x/ansi"

	"sotto/internal/render"
	"sotto/internal/walk"
	"sotto/models"
)

const (
	// maxLineBytes is the most bytes shown of a line, and maxHighlightedBytes the most of a step that are coloured.
	maxLineBytes        = 2000
	maxHighlightedBytes = 64 << 10
)

// A codeRow is a row of the diff pane. It is styled only when it is in sight.
type codeRow struct {
	// heading, if set, is the whole row.
	heading string
	path    string
	line    models.Line
	// wrapped is true for all but the first row of a line.
	wrapped bool
	tokens  []chroma.Token
}

// A diffLayout is a step's diff, laid out for a width.
type diffLayout struct {
	rows []codeRow
	// digits is the width of the line numbers.
	step, digits, width int
}

// gutter is the columns before the code: a finding's mark, the number and the sign.
func (l *diffLayout) gutter() int { return l.digits + 5 }

func newDiffLayout(hunks []walk.Hunk, width int) diffLayout {
	l := diffLayout{digits: 2, width: width}
	size := 0
	for _, h := range hunks {
		for _, line := range h.Lines {
			l.digits = max(l.digits, len(strconv.Itoa(line.Number)))
			size += min(len(line.Text), maxLineBytes)
		}
	}
	for _, h := range hunks {
		if len(hunks) > 1 || len(h.Lines) == 0 {
			l.rows = append(l.rows, codeRow{heading: location(h.Path, h.StartLine)})
		}
		if len(h.Lines) == 0 {
			for _, row := range wrap(cmp.Or(render.Plain(h.Note), "no lines to show"), width-l.gutter()) {
				l.rows = append(l.rows, codeRow{tokens: []chroma.Token{{Type: chroma.Comment, Value: row}}})
			}
			continue
		}
		var lexer chroma.Lexer
		if size <= maxHighlightedBytes {
			lexer = lexers.Match(path.Base(h.Path))
		}
		for i, tokens := range highlight(h.Lines, lexer) {
			for j, piece := range wrapTokens(tokens, width-l.gutter()) {
				l.rows = append(l.rows, codeRow{path: h.Path, line: h.Lines[i], wrapped: j > 0, tokens: piece})
			}
		}
	}
	return l
}

// highlight returns the safe tokens of each line. The lexer, which may be nil,
// reads the old and the new side apart, since only each alone is valid code.
func highlight(lines []models.Line, lexer chroma.Lexer) [][]chroma.Token {
	tokens := make([][]chroma.Token, len(lines))
	for i, line := range lines {
		tokens[i] = []chroma.Token{{Type: chroma.Text, Value: safeLine(line.Text)}}
	}
	if lexer != nil {
		lex(lines, tokens, lexer, models.LineAdded)
		lex(lines, tokens, lexer, models.LineRemoved)
	}
	// A carriage return is noise in a file that is full of them, but may be all that changed.
	hasReturn := func(l models.Line) bool { return strings.HasSuffix(l.Text, "\r") }
	if slices.ContainsFunc(lines, func(l models.Line) bool { return !hasReturn(l) }) {
		for i, line := range lines {
			if hasReturn(line) {
				tokens[i] = append(tokens[i], chroma.Token{Type: chroma.Comment, Value: "␍"})
			}
		}
	}
	return tokens
}

func safeLine(text string) string {
	if len(text) > maxLineBytes {
		text = fmt.Sprintf("%s… and %d more bytes", strings.ToValidUTF8(text[:maxLineBytes], ""), len(text)-maxLineBytes)
	}
	return strings.Join(render.SourceLines(text), " ")
}

// lex replaces the tokens of one side's lines, wherever the lexer keeps their text whole.
func lex(lines []models.Line, tokens [][]chroma.Token, lexer chroma.Lexer, without models.LineKind) {
	var side []int
	var source strings.Builder
	for i, line := range lines {
		if line.Kind != without {
			side = append(side, i)
			source.WriteString(chroma.Stringify(tokens[i]...) + "\n")
		}
	}
	all, err := chroma.Tokenise(chroma.Coalesce(lexer), nil, source.String())
	if err != nil {
		return
	}
	for n, line := range chroma.SplitTokensIntoLines(all) {
		for j := range line {
			line[j].Value = strings.TrimSuffix(line[j].Value, "\n")
		}
		if n < len(side) && chroma.Stringify(line...) == chroma.Stringify(tokens[side[n]]...) {
			tokens[side[n]] = line
		}
	}
}

// wrapTokens breaks a line's tokens into rows.
func wrapTokens(tokens []chroma.Token, width int) (rows [][]chroma.Token) {
	for text := range strings.SplitSeq(ansi.Hardwrap(chroma.Stringify(tokens...), max(width, 2), true), "\n") {
		var row []chroma.Token
		for left := len(text); left > 0 && len(tokens) > 0; {
			n := min(left, len(tokens[0].Value))
			row = append(row, chroma.Token{Type: tokens[0].Type, Value: tokens[0].Value[:n]})
			left -= n
			tokens[0].Value = tokens[0].Value[n:]
			if tokens[0].Value == "" {
				tokens = tokens[1:]
			}
		}
		rows = append(rows, row)
	}
	return rows
}

func (r codeRow) within(f models.Finding) bool {
	at := func(path string, start, end int) bool {
		return r.path == path && r.line.Kind != models.LineRemoved && start <= r.line.Number &&
			r.line.Number <= max(start, end)
	}
	return at(f.Path, f.StartLine, f.EndLine) || slices.ContainsFunc(f.AlsoAt, func(p models.Place) bool {
		return at(p.Path, p.StartLine, p.EndLine)
	})
}

// codeRow draws a row. A removed line has no number, since numbers are the new file's.
func (m *model) codeRow(i int) string {
	r, t := m.diffLayout.rows[i], &m.theme
	if r.heading != "" {
		return " " + t.label.Render(truncateLeft(r.heading, m.diffLayout.width-1))
	}
	number, sign, style := "", " ", t.faint
	switch r.line.Kind {
	case models.LineAdded:
		sign, style = "+", t.good
	case models.LineRemoved:
		sign, style = "-", t.bad
	}
	if r.wrapped {
		number = "↪"
	} else if r.line.Number > 0 && r.line.Kind != models.LineRemoved {
		number = strconv.Itoa(r.line.Number)
	}
	row := m.mark(
		r,
	) + t.withBackground(style, r.line.Kind).
		Render(fmt.Sprintf(" %*s %s ", m.diffLayout.digits, number, sign))
	for _, token := range r.tokens {
		row += t.withBackground(t.token(token.Type), r.line.Kind).Render(token.Value)
	}
	padding := strings.Repeat(" ", max(m.diffLayout.width-ansi.StringWidth(row), 0))
	return row + t.withBackground(t.plain, r.line.Kind).Render(padding)
}

func (m *model) mark(r codeRow) string {
	if it, _ := m.selection(); it.finding != nil && r.within(*it.finding) {
		return m.theme.severity(it.finding.Severity).Render(selectedMark)
	}
	for _, f := range m.walkthrough.Steps[m.step].Findings {
		if r.within(f) {
			return m.theme.severity(f.Severity).Render(findingMark)
		}
	}
	return " "
}
