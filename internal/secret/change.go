package secret

import (
	"regexp"
	"slices"
	"strings"

	"sotto/models"
)

// LearnHunks learns the secrets on both sides of a file's hunks. It returns those
// on the new side, with the new file's line numbers, and all the text of the old side.
func (m *Masker) LearnHunks(f models.File) (found []Secret, old string) {
	var oldSides strings.Builder
	for _, h := range f.Hunks {
		var before, after strings.Builder
		first := 0
		for _, l := range h.Lines {
			if l.Kind != models.LineAdded {
				before.WriteString(l.Text + "\n")
			}
			if l.Kind != models.LineRemoved {
				after.WriteString(l.Text + "\n")
			}
			if first == 0 {
				first = l.Number
			}
		}
		m.Learn(f.Path, h.Section)
		m.Learn(f.Path, before.String())
		oldSides.WriteString(before.String())
		for _, s := range m.Learn(f.Path, after.String()) {
			s.Line += first - 1
			s.Parts = slices.Clone(s.Parts)
			for i := range s.Parts {
				s.Parts[i].Line += first - 1
			}
			found = append(found, s)
		}
	}
	return found, oldSides.String()
}

// MaskFiles returns a masked copy of a change's files, whose secrets must have been learned. If they were
// learned from the whole files, each line comes out as it does from MaskFile.
func (m *Masker) MaskFiles(files []models.File) []models.File {
	files = slices.Clone(files)
	for i := range files {
		maskOf := m.namer(files[i].Path)
		files[i].Hunks = slices.Clone(files[i].Hunks)
		for k, h := range files[i].Hunks {
			h.Section = m.maskHeading(h.Section, maskOf)
			shared := true // Few hunks have a secret, so the lines are copied only then.
			for n, l := range h.Lines {
				if text := m.maskLearned(l.Text, maskOf); text != l.Text {
					if shared {
						h.Lines, shared = slices.Clone(h.Lines), false
					}
					h.Lines[n].Text = text
				}
			}
			files[i].Hunks[k] = h
		}
	}
	return files
}

// MaskPatch masks the text of a patch, whose secrets must have been learned.
func (m *Masker) MaskPatch(patch string) string {
	var masked strings.Builder
	maskOf := m.namer("")
	for line := range strings.Lines(patch) {
		text := strings.TrimSuffix(line, "\n")
		if numbers, heading, ok := strings.Cut(text, " @@ "); ok && strings.HasPrefix(numbers, "@@ ") {
			masked.WriteString(numbers + " @@ " + m.maskHeading(heading, maskOf) + line[len(text):])
		} else {
			masked.WriteString(line[:1] + m.maskLearned(line[1:], maskOf))
		}
	}
	if masked.String() == patch {
		return patch
	}
	return blobNames.ReplaceAllString(masked.String(), "index 1111111..2222222")
}

// blobNames matches git's digests of a file's two versions, against which a guess at a masked value could be tested.
var blobNames = regexp.MustCompile(`(?m)^index [0-9a-f]+\.\.[0-9a-f]+`)

// maskHeading masks the heading of a hunk.
func (m *Masker) maskHeading(heading string, maskOf namer) string {
	spans := slices.Concat(m.learnedSpans(heading), keyLines(heading))
	if !slices.ContainsFunc(spans, func(s span) bool { return s.to == len(heading) }) {
		spans = append(spans, cutKey(heading, 0)...)
	}
	return replace(heading, merge(spans), maskOf)
}

// cutKey returns the end of a text if that could be the start of a key, since no rule matches half of one.
// The text's last line starts at from. Git cuts a heading at 80 bytes, so a shorter line is whole.
func cutKey(text string, from int) []span {
	const cutAt, sample = 80, 12
	start := len(text)
	for start > from && isTokenByte(text[start-1]) {
		start--
	}
	tail := text[start:]
	if len(text)-from < cutAt || len(tail) < minSpread || strings.Contains(tail, maskPrefix) ||
		!looksRandom(tail) && !looksRandom(tail[max(0, len(tail)-sample):]) {
		return nil
	}
	return []span{{start, len(text)}}
}
