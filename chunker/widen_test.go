package chunker_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"sotto/chunker"
)

// shownRanges returns the first and last line of each hunk.
func shownRanges(chunks []chunker.Chunk) [][2]int {
	var ranges [][2]int
	for _, c := range chunks {
		for _, h := range c.Hunks {
			ranges = append(ranges, [2]int{h.Lines[0].Number, h.Lines[len(h.Lines)-1].Number})
		}
	}
	return ranges
}

func TestWidening(t *testing.T) {
	content := textOf(series(" %d", 1, 200)...)
	files := map[string]string{"f.py": content}
	file := edited("f.py", hunkAt(49, "  49", "- old", "+ 50", "  51"), hunkAt(150, "+ 150"))
	extents := [][2]int{{20, 90}, {148, 165}}
	patchOnly, tenLines := [][2]int{{49, 51}, {150, 150}}, [][2]int{{40, 60}, {140, 160}}
	tests := map[string]struct {
		src    mapSource
		budget int
		want   [][2]int
	}{
		"functions":         {mapSource{files: files, extents: extents}, 5000, extents},
		"the one that fits": {mapSource{files: files, extents: extents}, 500, [][2]int{{40, 60}, {148, 165}}},
		"no functions":      {mapSource{files: files}, 5000, tenLines},
		"git fails":         {mapSource{files: files, extentsErr: errors.New("broken")}, 5000, tenLines},
		"wild extents":      {mapSource{files: files, extents: [][2]int{{90, 20}, {-4, 0}, {300, 400}}}, 5000, tenLines},
		"CRLF checkout": {mapSource{
			files: map[string]string{"f.py": strings.ReplaceAll(content, "\n", "\r\n")},
		}, 5000, tenLines},
		"no such file": {mapSource{}, 5000, patchOnly},
		"another version": {
			mapSource{files: map[string]string{"f.py": "top\n" + content}, extents: extents},
			5000,
			patchOnly,
		},
		"a very long file": {mapSource{
			files: map[string]string{"f.py": content + strings.Repeat("\n", 200_000)},
		}, 5000, patchOnly},
		"a shorter version": {mapSource{files: map[string]string{"f.py": textOf(series(" %d", 1, 149)...)}}, 5000, patchOnly},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			if got := shownRanges(splitFile(t, file, tt.budget, tt.src)); !slices.Equal(got, tt.want) {
				t.Errorf("shows %v, want %v", got, tt.want)
			}
		})
	}
}

func TestNestedFunctions(t *testing.T) {
	lines := series("    step(%d)", 1, 100)
	lines[9], lines[19], lines[20], lines[29] = "@route(", "path,", "  #inner() {", "at the margin"
	src := mapSource{files: map[string]string{"f.ts": textOf(lines...)}, extents: [][2]int{{10, 90}, {21, 80}}}
	file := edited("f.ts", hunkAt(50, "+    step(50)"))
	if got, want := shownRanges(splitFile(t, file, 5000, src)), [][2]int{{10, 90}}; !slices.Equal(got, want) {
		t.Errorf("shows %v, want %v", got, want)
	}
	if text := splitFile(t, file, 300, src)[0].Text(); !strings.Contains(text, "#inner() {\n") {
		t.Errorf("the heading is not the inner function's:\n%s", text)
	}
}

func TestGoFunctions(t *testing.T) {
	content := textOf(slices.Concat(
		[]string{"package p", "//line other.go:900", "func a() {}", "", "// b is long.", "func (T) b() {"},
		series("\tstep(%d)", 7, 60), []string{"}", "func c() {}"})...)
	src := mapSource{files: map[string]string{"p.go": content}}
	file := edited("p.go", hunkAt(40, " \tstep(40)", "-\tgone()", " \tstep(41)"))

	whole := splitFile(t, file, 5000, src)
	if got, want := shownRanges(whole), [][2]int{{5, 61}}; !slices.Equal(got, want) ||
		strings.Contains(whole[0].Text(), "@@") {
		t.Errorf("shows %v, want %v and no section:\n%s", got, want, whole[0].Text())
	}
	tight := splitFile(t, file, 400, src)
	if got, want := shownRanges(tight), [][2]int{{31, 50}}; !slices.Equal(got, want) ||
		!strings.HasPrefix(tight[0].Text(), "@@ func (T) b() {\n") {
		t.Errorf("shows %v, want %v under the function's name:\n%s", got, want, tight[0].Text())
	}
}
