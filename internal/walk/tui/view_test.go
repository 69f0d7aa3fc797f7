package tui

import (
	"image/color"
	"os"
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"sotto/internal/fixrecord"
	"sotto/internal/testbed/expect"
	"sotto/internal/walk"
	"sotto/models"
)

const hostile = "日本語 \x1b[8m\x1b]0;title\a\u009b2J\u202e\u2066\u2028\r\x00\xff\t👩‍👩‍👧 e\u0301 well-to-do "

var styling = regexp.MustCompile(`\x1b\[[\d;]*m`)

func hostileReader(t *testing.T) *reader {
	long := strings.Repeat(hostile, 6)
	work := walk.Fix{
		Comment: fixrecord.Comment{Author: hostile, Path: hostile, Text: long, URL: hostile},
		State:   hostile, Detail: hostile, Commit: hostile, Read: []string{hostile}, Ran: []string{hostile}, Result: hostile,
		Recorded: true,
	}
	step := stepOf(long+".go", "+// "+long, "-\t"+strings.Repeat("語", 900), " x := 1\r", "+")
	step.Hunks = append(step.Hunks, walk.Hunk{Path: hostile, Note: long}, walk.Hunk{Path: "bare"})
	step.Explanation, step.Answers = walk.Explanation{
		Purpose: long, Approach: strings.Repeat("x", 300), Impact: hostile,
	}, []walk.Fix{work}
	step.Findings = []models.Finding{
		{
			Path: step.Title, StartLine: 1, Severity: hostile, Category: hostile, Title: long, Evidence: long, Fix: long,
			Suggestion: long,
		},
	}
	r := newReader(t, walk.Walkthrough{
		Title: long, Warnings: []string{hostile}, Flags: []string{hostile}, Steps: []walk.Step{step}, Comments: step.Answers,
	}, false)
	r.converse("Why?", long+"\n```\n"+long+"\n```\na.go:3")
	r.keys("a")
	r.Update(tea.PasteMsg{Content: long})
	r.keys("esc")
	return r
}

func (r *reader) checkFrame() {
	r.t.Helper()
	content := r.View().Content
	rows := strings.Split(styling.ReplaceAllString(content, ""), "\n")
	if len(rows) > max(r.height, 1) || !r.tooSmall() && len(rows) != r.height {
		r.t.Fatalf("%d rows at %d×%d:\n%s", len(rows), r.width, r.height, r.text())
	}
	unsafe := func(c rune) bool { return unicode.IsControl(c) || unicode.In(c, unicode.Bidi_Control, unicode.Zl) }
	for _, row := range rows {
		if ansi.StringWidth(row) > max(r.width, 2) || strings.ContainsFunc(row, unsafe) || !utf8.ValidString(row) ||
			strings.Contains(content, "\x1b[8m") {
			r.t.Fatalf("at %d×%d, a row is too wide or unsafe: %q", r.width, r.height, row)
		}
	}
}

func TestEveryPageFitsAndIsSafeAtEverySize(t *testing.T) {
	r := hostileReader(t)
	for _, size := range [][2]int{{80, 24}, {0, 0}, {1, 1}, {29, 50}, {30, 8}, {119, 9}, {120, 8}, {140, 40}, {301, 120}} {
		r.resize(size[0], size[1])
		for _, key := range []string{
			"g", "[", "G", "z", "tab", "G", "z", "g", "tab", "n", "s", "c", "G", "?", "esc", "a", "left", "esc",
		} {
			r.keys(key)
			r.checkFrame()
		}
	}
	r.sees(`\x1b[8m`, "and 701 more bytes", "x := 1␍")
}

func TestThePanesStandAboveOrBesideEachOther(t *testing.T) {
	r := newReader(t, explained(threeSteps()), false)
	beside := regexp.MustCompile(`a\.go.*Explanation`)
	r.sees("   1   func Double", "     -     return n + n", "   2 +     return n * n")
	expect.Equal(t, "beside at 80 columns", beside.MatchString(r.text()), false)
	r.resize(140, 40)
	expect.Equal(t, "beside at 140 columns", beside.MatchString(r.text()), true)

	r.keys("n", "tab", "G")
	r.sees(" 100 +", "↑63", "It is needed.")
	r.resize(80, 24)
	r.keys("z", "g", "j")
	r.sees("↑1 ↓78")
	r.doesNotSee("It is needed.")
	r.keys("?")
	r.sees("Next or previous step", "Quit at once", "marks a finding")
}

func TestALongLineWrapsWhole(t *testing.T) {
	code := `x := "` + strings.Repeat("語 a", 90) + `" + y`
	var got string
	for _, row := range newDiffLayout(stepOf("a.go", "+"+code+"\r").Hunks, 40).rows {
		var text string
		for _, token := range row.tokens {
			text += token.Value
		}
		if got += text; ansi.StringWidth(text) > 33 {
			t.Errorf("%q is too wide", text)
		}
	}
	expect.Equal(t, "the rows together", got, code)
}

func TestColoursSuitTheTerminal(t *testing.T) {
	r := newReader(t, explained(threeSteps()), false)
	holds := func(code string) bool { return strings.Contains(r.View().Content, code) }
	r.Update(tea.ColorProfileMsg{Profile: colorprofile.ANSI256})
	expect.Equal(t, "a keyword, and no tint on an unknown background", holds("\x1b[35mfunc") && !holds("48;"), true)
	r.Update(tea.BackgroundColorMsg{Color: color.White})
	expect.Equal(t, "a pale tint", holds("48;5;194"), true)
	r.Update(tea.BackgroundColorMsg{Color: color.Black})
	expect.Equal(t, "a tint on dark, of 256 colours", holds("48;"), false)
	r.Update(tea.ColorProfileMsg{Profile: colorprofile.TrueColor})
	expect.Equal(t, "a dark tint", holds("48;2;22;48;31"), true)

	r.opts.Color = false
	r.Update(tea.BackgroundColorMsg{Color: color.Black})
	expect.Equal(t, "colours without colour", regexp.MustCompile(`\x1b\[[\d;]*\d\d[\d;]*m`).FindString(r.View().Content),
		"")
}

func TestAFileWithoutLinesSaysWhy(t *testing.T) {
	step := walk.Step{
		Title: "Skipped files", Role: walk.Trivial, Hunks: []walk.Hunk{{Path: "go.sum", Note: "a lockfile"}, {Path: "bare"}},
	}
	newReader(
		t,
		explained(walk.Walkthrough{Steps: []walk.Step{step}}),
		false,
	).sees("go.sum", "a lockfile", "no lines to show")
}

func TestTheManualListsEveryKey(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/using/walk.md")
	expect.NoError(t, err)
	for _, b := range new(model).bindings() {
		if row := "| `" + strings.Join(strings.Fields(b.label), "` `") + "` | " + b.help +
			" |"; !strings.Contains(string(manual), row) {
			t.Errorf("docs/using/walk.md lacks the row %s", row)
		}
	}
}
