package packing_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"sotto/models"
	"sotto/review/internal/packing"
)

// item makes an item from lines that start with their signs.
func item(path string, lines ...string) packing.Item {
	var h models.Hunk
	for _, line := range lines {
		h.Lines = append(h.Lines, models.Line{Kind: models.LineKind(line[0]), Text: line[1:]})
	}
	return packing.Item{Path: path, Hunks: []models.Hunk{h}, Tokens: 1}
}

func TestWhatLinksTwoChunks(t *testing.T) {
	for name, c := range map[string]struct {
		a, b   packing.Item
		linked bool
	}{
		"a definition and a use": {item("a.py", "+def total(x):"), item("b.py", "+total(1)"), true},
		"a method's body and a call": {
			item("a.go", " func (s *Store) Flush() error {", "+\treturn nil"), item("b.go", "-s.Flush()"), true,
		},
		"a migration and a query": {
			item("002.sql", "+ALTER TABLE pay DROP COLUMN tail;"), item("b.py", `+q("SELECT tail")`), true,
		},
		"a name in two cases":      {item("a.yaml", "-retry_limit: 3"), item("b.go", "+c.RetryLimit"), true},
		"code and its test":        {item("src/Pay.java", "+a"), item("src/test/PayTest.java", "+b"), true},
		"two parts of a file":      {item("a.go", "+a"), item("a.go", "+b"), true},
		"an ordinary word":         {item("a.go", "+return value"), item("b.go", "+return value"), false},
		"a local variable":         {item("a.js", "+  const result = 1"), item("b.js", "+use(result)"), false},
		"a comment":                {item("a.go", "+// This function returns"), item("b.go", "+returns"), false},
		"a use that is not edited": {item("a.py", "+def total(x):"), item("b.py", " total(1)", "+a"), false},
	} {
		links := packing.Links([]packing.Item{c.a, c.b})
		if got := len(links[0]) == 1 && len(links[1]) == 1; got != c.linked {
			t.Errorf("%s: linked is %t", name, got)
		}
	}
}

func TestEveryChosenItemIsInOnePackThatFits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	capacity := map[string]int{"0": 100, "1": 60}
	for range 200 {
		items := make([]packing.Item, 1+random.IntN(40))
		var chosen []int
		for i := range items {
			items[i] = item(fmt.Sprint(i, ".py"), fmt.Sprintf("+def name%d(): name%d()", i, random.IntN(40)))
			items[i].Tokens, items[i].Group = 1+random.IntN(60), fmt.Sprint(random.IntN(2))
			if random.IntN(5) > 0 {
				chosen = append(chosen, i)
			}
		}
		packs := packing.Pack(items, packing.Links(items), chosen, capacity)
		if got := slices.Sorted(slices.Values(slices.Concat(packs...))); !slices.Equal(got, chosen) {
			t.Fatalf("packed %v, want %v", got, chosen)
		}
		for _, pack := range packs {
			group, tokens := items[pack[0]].Group, 0
			for _, i := range pack {
				if tokens += items[i].Tokens; items[i].Group != group || tokens > capacity[group] {
					t.Fatalf("the pack %v mixes groups or is too large", pack)
				}
			}
		}
	}
}
