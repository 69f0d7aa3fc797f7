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
	// maxSteps limits the steps that take a call to the model.
	maxSteps = 60
	// maxStepTokens keeps a step to what three sentences can cover, however large the window.
	maxStepTokens = 1500
)

// A fileHunk is one hunk of a file, with that file's other hunks left out.
type fileHunk struct {
	file     models.File
	outliner related.Outliner
	outline  related.Outline
	role     Role
}

// plan splits the change into steps.
func (g *Guide) plan(ctx context.Context) error {
	hunks, groups := g.separateTrivial(ctx)
	var leftOut []string
	for _, fh := range inReadingOrder(hunks) {
		if len(g.inputs) == maxSteps {
			leftOut = append(leftOut, fh.file.Path)
			continue
		}
		chunks, err := chunker.Split(ctx, fh.file, chunker.Options{
			Budget: min(g.window/3, maxStepTokens), Counter: g.config.Model,
		})
		if err != nil {
			return err
		}
		if room := maxSteps - len(g.inputs); len(chunks) > room {
			chunks = chunks[:room]
			leftOut = append(leftOut, fh.file.Path)
		}
		for _, c := range chunks {
			g.addChunk(ctx, fh, c)
		}
	}
	if len(leftOut) > 0 {
		slices.Sort(leftOut)
		g.WarnIncomplete(fmt.Sprintf(
			"A walkthrough explains at most %d steps, so changes are left out of: %s. sotto walk --path shows them.",
			maxSteps, firstFew(slices.Compact(leftOut))))
	}
	for _, s := range groups {
		g.add(s, stepInput{text: numberedHunks(s.Hunks)})
	}
	return ctx.Err()
}

// separateTrivial returns the hunks that are worth explaining, and the others grouped into trivial steps.
func (g *Guide) separateTrivial(ctx context.Context) (hunks []fileHunk, groups []Step) {
	in := g.config.Input
	group := func(title, purpose string, h Hunk) {
		i := slices.IndexFunc(groups, func(s Step) bool { return s.Title == title })
		if i < 0 {
			i = len(groups)
			groups = append(groups, Step{Title: title, Role: Trivial, Explanation: Explanation{Purpose: purpose}})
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
			title, purpose := "Skipped files", "A review skips these files, and so does a walkthrough."
			if s.Reason == models.ReasonRenamed {
				title, purpose = "Renames", "These files were renamed or copied, with no edits."
			}
			group(title, purpose, Hunk{Path: file.Path, Note: s.Detail})
			continue
		}
		outliner := related.NewOutliner(ctx, g.config.Syntax, in.Source, file)
		for _, h := range file.Hunks {
			fh := fileHunk{file: file, outliner: outliner, outline: outliner.Outline(ctx, h)}
			h.Section = fh.outline.Section
			fh.file.Hunks = []models.Hunk{h}
			if only := string(fh.outline.Only); only != "" {
				group(strings.ToUpper(only[:1])+only[1:], "Nothing but "+only+" changed here.", hunkOf(file.Path, h))
			} else {
				hunks = append(hunks, fh)
			}
		}
	}
	if len(withheld) > 0 {
		g.WarnIncomplete("The patch leaves out the lines of: " + firstFew(withheld) + ".")
	}
	return hunks, groups
}

func (g *Guide) addChunk(ctx context.Context, fh fileHunk, c chunker.Chunk) {
	s := Step{Title: c.Path, Role: fh.role}
	var names []string
	for _, h := range c.Hunks {
		s.Hunks = append(s.Hunks, hunkOf(c.Path, h))
		outline := fh.outline
		if c.Parts > 1 {
			outline = fh.outliner.Outline(ctx, h)
		}
		names = slices.Concat(names, outline.Defines, outline.Within)
	}
	if len(names) > 0 {
		s.Title += ": " + firstFew(names)
	} else if len(s.Hunks) > 0 {
		s.Title += fmt.Sprint(":", s.Hunks[0].StartLine)
	}
	if c.Parts > 1 {
		s.Title += fmt.Sprintf(" (part %d of %d)", c.Part, c.Parts)
	}
	if c.Shortened {
		g.WarnIncomplete("A line of " + c.Path + " is too long for the model, which is shown only its start.")
	}
	fh.file.Hunks = c.Hunks
	unnumbered := []string{c.Path}
	for _, row := range c.Rows() {
		unnumbered = append(unnumbered, row.Signed())
	}
	g.add(s, stepInput{part: fh.file, text: c.Path + "\n" + c.Text(), unnumbered: strings.Join(unnumbered, "\n")})
}

func (g *Guide) add(s Step, input stepInput) {
	s.Findings, s.Answers = []models.Finding{}, []Fix{}
	g.walkthrough.Steps = append(g.walkthrough.Steps, s)
	input.lock = make(chan struct{}, 1)
	g.inputs = append(g.inputs, input)
}

func hunkOf(path string, h models.Hunk) Hunk {
	hunk := Hunk{Path: path, Lines: h.Lines}
	lines := make([]string, len(h.Lines))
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
