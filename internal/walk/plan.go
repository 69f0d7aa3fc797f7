package walk

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"sotto/chunker"
	"sotto/internal/source/related"
	"sotto/models"
)

const (
	// mostSteps limits the steps that take a call to the model.
	mostSteps = 60
	// mostStepTokens keeps a step to what three sentences can cover, however large the window.
	mostStepTokens = 1500
)

// A piece is one hunk of a file, with that file's other hunks left out.
type piece struct {
	file    models.File
	outline related.Outline
	role    Role
}

// plan makes the steps.
func (g *Guide) plan(ctx context.Context) error {
	outliner := related.NewOutliner()
	pieces, groups := g.sift(ctx, outliner)
	var left []string
	for _, p := range inReadingOrder(pieces) {
		if len(g.stops) == mostSteps {
			left = append(left, p.file.Path)
			continue
		}
		chunks, err := chunker.Split(ctx, p.file, chunker.Options{
			Budget: min(g.window/3, mostStepTokens), Counter: g.config.Model,
		})
		if err != nil {
			return err
		}
		if room := mostSteps - len(g.stops); len(chunks) > room {
			chunks, left = chunks[:room], append(left, p.file.Path)
		}
		for _, c := range chunks {
			g.addChunk(p, c, outliner)
		}
	}
	if len(left) > 0 {
		slices.Sort(left)
		g.WarnIncomplete(fmt.Sprintf(
			"A walkthrough explains at most %d steps, so changes are left out of: %s. sotto walk --path shows them.",
			mostSteps, some(slices.Compact(left))))
	}
	for _, s := range groups {
		g.add(s, stop{text: numberedHunks(s.Hunks)})
	}
	return ctx.Err()
}

// sift parts the hunks that are worth explaining from the groups of those that are not.
func (g *Guide) sift(ctx context.Context, outliner related.Outliner) (pieces []piece, groups []Step) {
	in := g.config.Input
	group := func(title, purpose string, h Hunk) {
		i := slices.IndexFunc(groups, func(s Step) bool { return s.Title == title })
		if i < 0 {
			i, groups = len(groups), append(groups,
				Step{Title: title, Role: Trivial, Explanation: Explanation{Purpose: purpose}})
		}
		groups[i].Hunks = append(groups[i].Hunks, h)
	}
	var withheld []string
	for _, s := range in.Selections(ctx) {
		file := s.File
		if len(in.Only) > 0 && !chunker.Match(in.Only, file.Path) {
			continue
		}
		if file.Status == models.StatusDeleted {
			group("Deleted files", "These files were deleted.", Hunk{Path: file.Path, Note: "the file was deleted"})
			continue
		}
		if s.Reason == models.ReasonNotInPatch {
			withheld = append(withheld, file.Path)
		} else if s.Reason.LeavesUnread() {
			g.WarnIncomplete(file.Path + ": " + s.Detail + ".")
		}
		if s.Coverage == models.CoverageSkipped {
			title, purpose := skipped(s.Reason)
			group(title, purpose, Hunk{Path: file.Path, Note: s.Detail})
			continue
		}
		for i, h := range file.Hunks {
			p := piece{file: file, outline: outliner.Outline(file.Path, h)}
			p.file.Hunks = file.Hunks[i : i+1]
			if only := string(p.outline.Only); only != "" {
				group(strings.ToUpper(only[:1])+only[1:], "Nothing but "+only+" changed here.", hunkOf(file.Path, h))
			} else {
				pieces = append(pieces, p)
			}
		}
	}
	if len(withheld) > 0 {
		g.WarnIncomplete("The patch leaves out the lines of: " + some(withheld) + ".")
	}
	return pieces, groups
}

func skipped(reason models.Reason) (title, purpose string) {
	if reason == models.ReasonRenamed {
		return "Renames", "These files were renamed or copied, with no edits."
	}
	return "Skipped files", "A review skips these files, and so does a walkthrough."
}

func (g *Guide) addChunk(p piece, c chunker.Chunk, outliner related.Outliner) {
	s, names := Step{Title: c.Path, Role: p.role}, []string{}
	for _, h := range c.Hunks {
		s.Hunks = append(s.Hunks, hunkOf(c.Path, h))
		outline := p.outline
		if c.Parts > 1 {
			outline = outliner.Outline(c.Path, h)
		}
		names = slices.Concat(names, outline.Defines, outline.Within)
	}
	if len(names) > 0 {
		s.Title += ": " + some(names)
	} else if len(s.Hunks) > 0 {
		s.Title += fmt.Sprint(":", s.Hunks[0].StartLine)
	}
	if c.Parts > 1 {
		s.Title += fmt.Sprintf(" (part %d of %d)", c.Part, c.Parts)
	}
	if c.Shortened {
		g.WarnIncomplete("A line of " + c.Path + " is too long for the model, which is shown only its start.")
	}
	p.file.Hunks = c.Hunks
	g.add(s, stop{part: p.file, text: c.Path + "\n" + c.Text()})
}

func (g *Guide) add(s Step, at stop) {
	s.Findings, s.Answers, at.turn = []models.Finding{}, []Fix{}, make(chan struct{}, 1)
	g.walk.Steps, g.stops = append(g.walk.Steps, s), append(g.stops, at)
}

func hunkOf(path string, h models.Hunk) Hunk {
	hunk, lines := Hunk{Path: path, Lines: h.Lines}, make([]string, len(h.Lines))
	for i, l := range h.Lines {
		lines[i] = string(l.Kind) + l.Text
		if l.Kind != models.LineRemoved {
			hunk.StartLine, hunk.EndLine = cmp.Or(hunk.StartLine, l.Number), l.Number
		}
	}
	if hunk.StartLine == 0 && len(h.Lines) > 0 {
		hunk.StartLine, hunk.EndLine = h.Lines[0].Number, h.Lines[0].Number
	}
	hunk.Diff = strings.Join(lines, "\n")
	return hunk
}

// numberedHunks writes hunks in the manner of a chunk's text.
func numberedHunks(hunks []Hunk) string {
	var b strings.Builder
	for _, h := range hunks {
		b.WriteString(strings.TrimSpace(h.Path+" "+h.Note) + "\n")
		for _, l := range h.Lines {
			if l.Kind != models.LineRemoved {
				fmt.Fprintf(&b, "%d ", l.Number)
			}
			fmt.Fprintf(&b, "%c %.300s\n", l.Kind, l.Text)
		}
	}
	return strings.ToValidUTF8(b.String(), "\ufffd")
}
