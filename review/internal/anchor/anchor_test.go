package anchor_test

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"sotto/models"
	"sotto/review/internal/anchor"
)

// hunk numbers the signed lines of a diff from first.
func hunk(first int, lines ...string) models.Hunk {
	var h models.Hunk
	for _, line := range lines {
		h.Lines = append(h.Lines, models.Line{Kind: models.LineKind(line[0]), Number: first, Text: line[1:]})
		if line[0] != '-' {
			first++
		}
	}
	return h
}

func TestLocate(t *testing.T) {
	hunks := []models.Hunk{hunk(10,
		" func total(items []Item) int {",
		" \tsum := 0",
		" \tlog(\"adding up\")\r",
		"-\tfor i := 0; i < len(items); i++ {",
		"+\tfor i := 0; i <= len(items); i++ {",
		"+\t\tsum += price(items[i],",
		"+\t\t\t\"EUR\")",
		" \t}",
	), hunk(40,
		" \tcheck(sum)",
		"-\tmu.Unlock()",
		" \treturn sum",
		"+\tflush(queue)",
		"+\twait()",
		"+\tflush(queue)",
		"+\tsum := 0",
	)}
	const loop = "for i := 0; i <= len(items); i++ {"
	for name, c := range map[string]struct {
		quote            string
		hint, start, end int
	}{
		"exact":                       {loop, -1, 13, 13},
		"other spacing":               {"for i:=0;i<=len( items );i++{", -1, 13, 13},
		"with the gutter":             {"13 + " + loop, -1, 13, 13},
		"in backticks":                {"`" + loop + "`", -1, 13, 13},
		"in a fence":                  {"```go\n" + loop + "\n```", -1, 13, 13},
		"a fragment":                  {"i <= len(items)", -1, 13, 13},
		"cut short":                   {"for i := 0; i <= len...", -1, 13, 13},
		"with the bug mended":         {"for i := 0; i < len(items); i++ {", -1, 13, 13},
		"as a diff":                   {"- for i := 0; i < len(items); i++ {\n13 + " + loop, -1, 13, 13},
		"a wrong hint":                {loop, 9, 13, 13},
		"other quote marks":           {"log(‘adding up’)", -1, 12, 12},
		"two lines":                   {"sum += price(items[i],\n\"EUR\")", -1, 14, 15},
		"two lines joined":            {"sum += price(items[i], 'EUR')", -1, 14, 15},
		"a removed line":              {"mu.Unlock()", -1, 41, 41},
		"the first of two":            {"flush(queue)", -1, 42, 42},
		"the hinted of two":           {"flush(queue)", 11, 44, 44},
		"a changed line before other": {"sum := 0", -1, 45, 45},
		"invented, on an added line":  {"db.Exec(query, user)", 3, 13, 13},
		"empty, on an added line":     {" \n", 3, 13, 13},
		"like an unchanged line":      {"log(\"adding on\")", 3, 13, 13},
		"of an unchanged line":        {"log(\"adding up\")", 3, 12, 12},
		"invented":                    {"db.Exec(query, user)", 2, 0, 0},
		"prose":                       {"the loop runs too far", 2, 0, 0},
		"one letter":                  {"i", -1, 0, 0},
		"empty":                       {" \n", 99, 0, 0},
	} {
		if p, ok := anchor.Locate(hunks, c.quote, c.hint); p.Start != c.start || p.End != c.end || ok != (c.start > 0) {
			t.Errorf("%s: lines %d-%d (%v), want %d-%d", name, p.Start, p.End, ok, c.start, c.end)
		}
	}
	for quote, touched := range map[string]bool{loop: true, "check(sum)": true, "func total(items []Item) int {": false} {
		if p, _ := anchor.Locate(hunks, quote, -1); p.Touched != touched {
			t.Errorf("%s: Touched is %v", quote, p.Touched)
		}
	}
}

func TestARemovalAnchorsOnALineThatExists(t *testing.T) {
	for name, c := range map[string]struct {
		hunk models.Hunk
		line int
	}{
		"the line after":       {hunk(5, " open()", "-lock(door)", " leave()"), 6},
		"at the end of a file": {hunk(5, " open()", "-lock(door)"), 5},
		"with no context":      {hunk(6, "-lock(door)"), 5},
		"at the start":         {hunk(1, "-lock(door)"), 1},
	} {
		p, _ := anchor.Locate([]models.Hunk{c.hunk}, "lock(door)", -1)
		if p.Start != c.line || p.End != c.line || !p.Beside || !p.Touched ||
			!slices.Equal(p.Before, []string{"lock(door)"}) {
			t.Errorf("%s: %+v, want beside line %d", name, p, c.line)
		}
		if got := p.Replacement("lock(door)", "lock(gate)"); got != "" {
			t.Errorf("%s: %q would overwrite the neighbour", name, got)
		}
	}
}

func TestReplacement(t *testing.T) {
	long := "x = " + strings.Repeat("1+", 160)
	for name, c := range map[string]struct{ code, quote, suggestion, want string }{
		"keeps the margin":      {"\t\treturn a - b", "return a - b", "return a + b", "\t\treturn a + b"},
		"a fragment":            {"  if n > max {", "n > max", "n >= max", "  if n >= max {"},
		"in a fence":            {"\tx = 1", "x = 1", "```go\nx = 2\n```", "\tx = 2"},
		"in backticks":          {"\tx = 1", "x = 1", "`x = 2`", "\tx = 2"},
		"from the left edge":    {"\tuse(p)", "use(p)", "if p != nil {\n\tuse(p)\n}", "\tif p != nil {\n\t\tuse(p)\n\t}"},
		"as in the file":        {"\tuse(p)", "use(p)", "if p != nil {\n\t\tuse(p)\n\t}", "\tif p != nil {\n\t\tuse(p)\n\t}"},
		"Python from the edge":  {"    use(p)", "use(p)", "if p:\n    use(p)", "    if p:\n        use(p)"},
		"Python as in the file": {"    use(p)", "use(p)", "if p:\n        use(p)", "    if p:\n        use(p)"},
		"spaces for tabs":       {"\tuse(p)", "use(p)", "if p != nil {\n    use(p)\n}", "\tif p != nil {\n\t\tuse(p)\n\t}"},
		"tabs for spaces":       {"  use(p)", "use(p)", "if p:\n\tuse(p)", "  if p:\n    use(p)"},
		"a YAML item":           {"  - run: make", "- run: make", "- run: make test", "  - run: make test"},

		"no change":                 {"\tx = 1", "x = 1", "x = 1", ""},
		"with the gutter":           {"x = 1", "x = 1", "1 + x = 2", ""},
		"a YAML item with a gutter": {"- run: make", "- run: make", "1 + - run: make test", ""},
		"an inexact quote":          {"send(user, body, 3)", "send(user, text, 3)", "send(user, text, 4)", ""},
		"the line for a fragment":   {"if n > max {", "n > max", "if n >= max {", ""},
		"a new line for a fragment": {"total = price - tax", "price - tax", "total += price", ""},
		"the block for its head":    {"if n > max {", "if n > max {", "if n >= max {\n\treturn\n}", ""},
		"code left out":             {"use(p)", "use(p)", "check(p)\n// ... the rest\nuse(p)", ""},
		"an open fence":             {"x = 1", "x = 1", "```go\nx = 2", ""},
		"the start of a long line":  {long + "tail", long, "x = 2\ny = 3", ""},
	} {
		p, ok := anchor.Locate([]models.Hunk{hunk(1, "+"+c.code)}, c.quote, -1)
		if !ok {
			t.Errorf("%s: not found", name)
		} else if got := p.Replacement(c.quote, c.suggestion); got != c.want {
			t.Errorf("%s: %q, want %q", name, got, c.want)
		}
	}
}

func TestAReplacementNeitherRepeatsNorDropsALine(t *testing.T) {
	python := hunk(1, " def pay(o):", "     if o.open:", "+        fee = o.total * 2",
		"+        o.charge(fee)", "     return o")
	golang := hunk(1, " func f(p *T) {", " \tif ready {", "+\t\tuse(p)", " \t}", " \tdone()", " }")
	const fee, mended, want = "fee = o.total * 2", "fee = o.total * RATE", "        fee = o.total * RATE"
	for name, c := range map[string]struct {
		hunk                    models.Hunk
		quote, suggestion, want string
	}{
		"the line alone":       {python, fee, mended, want},
		"with the next line":   {python, fee, mended + "\no.charge(fee)", want},
		"with the line before": {python, fee, "if o.open:\n    " + mended, want},
		"the whole function": {
			python, fee,
			"def pay(o):\n    if o.open:\n" + want + "\n        o.charge(fee)\n    return o\n", want,
		},
		"a line added": {python, fee, mended + "\nassert fee > 0", want + "\n        assert fee > 0"},
		"both quoted lines": {
			python, fee + "\no.charge(fee)", mended + "\no.charge(fee)",
			want + "\n        o.charge(fee)",
		},
		"flattened like its quote": {
			python, "o.charge(fee)\nreturn o", "o.charge(-fee)\nreturn o", "        o.charge(-fee)\n    return o",
		},
		"ending further out": {
			python, "o.charge(fee)\nreturn o", "        o.charge(fee)\n    done = True\n    return o",
			"        o.charge(fee)\n    done = True\n    return o",
		},
		"the enclosing block": {golang, "use(p)", "if ready {\n\tuse(*p)\n}", "\t\tuse(*p)"},
		"a block of its own": {
			golang, "use(p)", "if p != nil {\n\tuse(p)\n}",
			"\t\tif p != nil {\n\t\t\tuse(p)\n\t\t}",
		},

		"for the next line":         {python, fee, "o.charge(round(fee))", ""},
		"the next line rewritten":   {python, fee, mended + "\no.charge(round(fee))", ""},
		"the next line joined":      {python, fee, mended + "; o.charge(fee)", ""},
		"the next line moved up":    {python, fee, "o.charge(fee)\n" + mended, ""},
		"a line further on":         {python, fee, mended + "\nreturn o", ""},
		"a neighbour alone":         {python, fee, "if o.open:\n    " + fee, ""},
		"one of two quoted lines":   {python, fee + "\no.charge(fee)", mended, ""},
		"only the lines to add":     {python, "o.charge(fee)", "if not allowed(user):\n    raise Denied", ""},
		"words for code":            {python, fee, "Use the rate", ""},
		"a quote that is not there": {python, "***", mended, ""},
	} {
		p, ok := anchor.Locate([]models.Hunk{c.hunk}, c.quote, 2)
		if got := p.Replacement(c.quote, c.suggestion); !ok || got != c.want {
			t.Errorf("%s: %q (%v), want %q", name, got, ok, c.want)
		}
	}
}

func TestAnyQuoteGivesRealLinesOrNone(t *testing.T) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "1000", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			t.Fatal(err)
		}
	}
	text := rapid.StringMatching("(ab|cd|[-+ 1(`.:\t]){0,6}")
	rapid.Check(t, func(t *rapid.T) {
		var lines, after []string
		for range rapid.IntRange(1, 8).Draw(t, "lines") {
			sign, line := rapid.SampledFrom([]string{" ", "+", "-"}).Draw(t, "sign"), text.Draw(t, "line")
			lines = append(lines, sign+line)
			if sign != "-" {
				after = append(after, line)
			}
		}
		quote := strings.Join(rapid.SliceOfN(rapid.OneOf(text, rapid.SampledFrom(lines)), 1, 3).Draw(t, "quote"), "\n")
		p, ok := anchor.Locate([]models.Hunk{hunk(1, lines...)}, quote, rapid.IntRange(-1, 9).Draw(t, "hint"))
		if !ok || len(after) == 0 {
			return
		}
		if p.Start < 1 || p.End > len(after) || !slices.Equal(p.Code, after[p.Start-1:p.End]) {
			t.Fatalf("%+v is not in %q", p, after)
		}
		if got := p.Replacement(quote, text.Draw(t, "suggestion")); got != "" && got == strings.Join(p.Code, "\n") {
			t.Fatalf("%q changes nothing", got)
		}
	})
}
