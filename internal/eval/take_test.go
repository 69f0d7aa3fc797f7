package eval

import (
	"slices"
	"testing"
)

func TestTakeKeepsTwinsTogether(t *testing.T) {
	cases, err := Textbook()
	if err != nil {
		t.Fatal(err)
	}
	pairs := map[string]int{}
	for _, c := range Take(cases, 20) {
		pairs[c.Pair]++
	}
	if len(pairs) != 10 {
		t.Errorf("20 cases come from these pairs: %v", pairs)
	}
}

func TestTakeKeepsBothKinds(t *testing.T) {
	var cases []Case
	for _, id := range "ABCDEfg" {
		c := Case{ID: string(id)}
		if id < 'a' {
			c.Expected = []Defect{{}}
		}
		cases = append(cases, c)
	}
	for n, want := range map[int]string{1: "A", 2: "Af", 4: "ABfg", 6: "ABCDfg", 9: "ABCDEfg"} {
		if got := Take(cases, n); !slices.EqualFunc(got, []rune(want), func(c Case, id rune) bool {
			return c.ID == string(id)
		}) {
			t.Errorf("%d cases: got %v, want %s", n, got, want)
		}
	}
}
