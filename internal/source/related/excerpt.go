package related

import (
	"slices"
	"strings"

	"sotto/models"
)

const maxLineBytes = 200

// excerpt joins the first lines, up to limit, without their shared indentation.
func excerpt(lines []string, limit int) string {
	var kept []string
	margin := maxLineBytes
	for _, line := range lines {
		line = strings.TrimRight(line, " \t\r")
		if line != "" {
			kept = append(kept, line)
			margin = min(margin, indent(line))
		}
	}
	cut := len(kept) > limit
	kept = kept[:min(len(kept), limit)]
	for i, line := range kept {
		kept[i] = line[margin:]
		if len(kept[i]) > maxLineBytes {
			kept[i] = kept[i][:maxLineBytes] + "…"
		}
	}
	if cut {
		kept = append(kept, "…")
	}
	return strings.ToValidUTF8(strings.Join(kept, "\n"), "")
}

func indent(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

type ranked struct {
	models.Snippet
	rank int
}

// best returns the highest-ranking snippets, without repeats.
func best(all []ranked, limit int) []ranked {
	slices.SortStableFunc(all, func(a, b ranked) int { return b.rank - a.rank })
	var kept []ranked
	for _, r := range all {
		if len(kept) < limit && !slices.ContainsFunc(kept, func(k ranked) bool { return k.Text == r.Text }) {
			kept = append(kept, r)
		}
	}
	return kept
}

func snippetsOf(all []ranked) []models.Snippet {
	var snippets []models.Snippet
	for _, r := range all {
		snippets = append(snippets, r.Snippet)
	}
	return snippets
}
