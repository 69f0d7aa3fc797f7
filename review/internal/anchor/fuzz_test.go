package anchor

import (
	"slices"
	"strings"
	"testing"

	"sotto/models"
)

// numbered reads a hunk that starts at line 1, and returns its new side too. A line with no sign is context.
func numbered(diff string) (hunk models.Hunk, newSide []string) {
	for text := range strings.SplitSeq(diff, "\n") {
		line := models.Line{Kind: models.LineContext, Number: len(newSide) + 1, Text: text}
		if strings.HasPrefix(text, "+") || strings.HasPrefix(text, "-") {
			line.Kind, line.Text = models.LineKind(text[0]), text[1:]
		}
		hunk.Lines = append(hunk.Lines, line)
		if line.Kind != models.LineRemoved {
			newSide = append(newSide, strings.TrimSuffix(line.Text, "\r"))
		}
	}
	return hunk, newSide
}

// A place holds the new side's own lines, an added line is always found, and a
// replacement changes the code without changing which brackets are open.
func FuzzLocate(f *testing.F) {
	f.Add("if a {\n-\told()\n+\tfresh(a, b)\n}", "2 + fresh(a, b)", "fresh(b, a)", 1)
	f.Add("-check()", "- check()", "x", -1)
	f.Add("+a = 1\r\n+\n+b = 'é'\r", "```py\na = 1\nb = \"é\"\n```", "a = 2\nb = (", 99)
	f.Add("+total := price - tax", "price - tax", "`price + tax`", 0)
	f.Fuzz(func(t *testing.T, diff, quoted, suggestion string, hint int) {
		if len(diff)+len(quoted) > 500 {
			t.Skip("slow to try")
		}
		hunk, newSide := numbered(diff)
		hunks := []models.Hunk{hunk}
		if i := slices.IndexFunc(hunk.Lines, func(l models.Line) bool {
			return l.Kind == models.LineAdded && isDistinctive(tokenise(l.Text))
		}); i >= 0 {
			// A carriage return inside a line parts words there, but not in a quote.
			if _, ok := Locate(hunks, hunk.Lines[i].Text, hint); !ok &&
				!strings.Contains(strings.TrimSuffix(hunk.Lines[i].Text, "\r"), "\r") {
				t.Fatalf("did not find %q", hunk.Lines[i].Text)
			}
		}
		place, ok := Locate(hunks, quoted, hint)
		if !ok {
			return
		}
		if place.Start < 1 || place.End < place.Start || place.End > max(1, len(newSide)) ||
			len(newSide) > 0 && !slices.Equal(place.Code, newSide[place.Start-1:place.End]) {
			t.Fatalf("got %+v in %q", place, newSide)
		}
		code, got := strings.Join(place.Code, "\n"), place.Replacement(quoted, suggestion)
		if got != "" && (place.Beside || got == code || openBrackets(got) != openBrackets(code)) {
			t.Fatalf("%q would replace %+v", got, place)
		}
	})
}
