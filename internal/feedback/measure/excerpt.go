package measure

import (
	"fmt"
	"strconv"
	"strings"

	"sotto/models"
)

const (
	// margin is how many lines of a diff are kept on each side of a finding.
	margin = 40
	// maxExcerpt is in bytes.
	maxExcerpt = 64 << 10
)

// excerpt returns the part of a file's diff around some new-side lines, as a unified
// diff. It is empty if nothing changed there, or too much.
func excerpt(f models.File, first, last int) string {
	var hunks strings.Builder
	shift := 0 // The old side's line numbers less the new side's.
	for _, h := range f.Hunks {
		var part excerptHunk
		for _, l := range h.Lines {
			if first-margin <= l.Number && l.Number <= last+margin {
				part.add(l, shift)
			}
			switch l.Kind {
			case models.LineAdded:
				shift--
			case models.LineRemoved:
				shift++
			}
		}
		hunks.WriteString(part.String())
	}
	if hunks.Len() == 0 || hunks.Len() > maxExcerpt {
		return ""
	}
	old := quoted("a/" + f.Path)
	if f.Status == models.StatusAdded {
		old = "/dev/null"
	}
	return fmt.Sprintf("--- %s\n+++ %s\n%s", old, quoted("b/"+f.Path), &hunks)
}

type excerptHunk struct {
	oldStart, oldLines, newStart, newLines int
	changed                                bool
	text                                   strings.Builder
}

func (h *excerptHunk) add(l models.Line, shift int) {
	if h.text.Len() == 0 {
		h.oldStart, h.newStart = l.Number+shift, l.Number
	}
	if l.Kind != models.LineAdded {
		h.oldLines++
	}
	if l.Kind != models.LineRemoved {
		h.newLines++
	}
	h.changed = h.changed || l.Kind != models.LineContext
	fmt.Fprintf(&h.text, "%c%s\n", l.Kind, l.Text)
}

func (h *excerptHunk) String() string {
	if !h.changed {
		return ""
	}
	side := func(start, lines int) string { // An empty side names the line before it.
		return fmt.Sprintf("%d,%d", start-1+min(lines, 1), lines)
	}
	return fmt.Sprintf("@@ -%s +%s @@\n%s", side(h.oldStart, h.oldLines), side(h.newStart, h.newLines), &h.text)
}

func quoted(path string) string {
	if strings.ContainsAny(path, "\t\r\n\"\\") {
		return strconv.Quote(path)
	}
	return path
}
