package chunker

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/go-enry/go-enry/v2"
)

var (
	// A generatedTag alone marks a file as generated. A generatedClaim also needs an
	// editWarning, because people go on to edit generated scaffolds and migrations.
	generatedTag = regexp.MustCompile(`(?i)^\W*(this file (is|was) )?(automatically )?(@generated\b|<auto-?generated)`)

	generatedClaim = regexp.MustCompile(`(?i)^\W*((warning|note|do not (edit|modify)( this file)?)\W+)*` +
		`((this (is an? )?)?((file|code|class) )?((is|was|has been) )?)(auto(matically)?[- ]?|machine[- ])?generated\b`)
	editWarning = regexp.MustCompile(`(?i)(do not|don't) (manually )?(edit|modify)|will be (overwritten|lost)`)

	commentStart = regexp.MustCompile(`^(//|#|--|;|%|\*|/\*|<!--|<\?|"""|\(\*|\{-)`)
)

// isMinified reports whether at least half of a script's or style lineTable's lines
// are long and dense with syntax. A long string in ordinary code is neither.
func isMinified(name string, lines []string) bool {
	const longLine, bytesPerMark = 500, 50
	if !isWebAsset(name) {
		return false
	}
	code, dense := 0, 0
	for _, l := range lines[len(header(name, lines)):] {
		if strings.TrimSpace(l) == "" || len(l) < longLine && commentStart.MatchString(strings.TrimSpace(l)) {
			continue
		}
		code++
		if len(l) >= longLine && (strings.Count(l, ";")+strings.Count(l, "{")+strings.Count(l, "("))*bytesPerMark >= len(l) {
			dense++
		}
	}
	return dense > 0 && dense*2 >= code
}

func isWebAsset(name string) bool {
	return slices.Contains([]string{".js", ".mjs", ".cjs", ".css"}, strings.ToLower(path.Ext(name)))
}

// hasGeneratedHeader looks only at the comments above a file's first code: a
// generator's own source has the same words further down.
func hasGeneratedHeader(name string, lines []string) bool {
	head := header(name, lines)
	if len(head) == 0 {
		return false
	}
	if slices.ContainsFunc(head, generatedTag.MatchString) ||
		slices.ContainsFunc(head, generatedClaim.MatchString) && slices.ContainsFunc(head, editWarning.MatchString) {
		return true
	}
	// enry knows many tools' headers, but takes a mere mention in Go for one, and
	// long comments in a script for minified code.
	return path.Ext(name) != ".go" && !isWebAsset(name) && enry.IsGenerated(name, []byte(strings.Join(head, "\n")+"\n\n"))
}

// isGeneratedMark reports whether one line is a whole "generated" header.
func isGeneratedMark(line string) bool {
	return generatedTag.MatchString(line) || generatedClaim.MatchString(line) && editWarning.MatchString(line)
}

// header returns the comments and blank lines that open a file.
func header(name string, lines []string) []string {
	const maxLines, maxBytes = 60, 500
	lines = slices.Clone(lines[:min(len(lines), maxLines)])
	closer := ""
	for i, l := range lines {
		l = strings.TrimSpace(strings.TrimPrefix(l, bom))
		isTitle := path.Ext(name) == ".md" && !strings.HasPrefix(l, "<!--")
		if len(l) >= maxBytes || closer == "" && l != "" && (isTitle || !commentStart.MatchString(l)) {
			return lines[:i]
		}
		lines[i] = l
		closer = openComment(l, closer)
	}
	return lines
}

// openComment returns the mark, such as "*/", that would close the block comment that is still
// open after a line, or "" if none is. closer is that mark for the comment that was open before the line.
func openComment(line, closer string) string {
	for _, marks := range [][2]string{{"/*", "*/"}, {"<!--", "-->"}, {`"""`, `"""`}} {
		if rest, ok := strings.CutPrefix(line, marks[0]); ok && closer == "" {
			line, closer = rest, marks[1]
		}
	}
	if strings.Contains(line, closer) {
		return ""
	}
	return closer
}
