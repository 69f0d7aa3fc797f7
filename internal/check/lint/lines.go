package lint

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"sotto/internal/secret"
	"sotto/models"
)

const maxLine = 4 << 10

var (
	// placedResult matches file:1:2: as most tools print it, file(1,2): as tsc and
	// MSBuild do, and Maven's file:[1,2].
	placedResult = regexp.MustCompile(
		`^(.+?)(?::(\d+)(?:[:.]\d+(?:-[\d.]+)?)?(?::|\s+-\s|\s|$)|` +
			`\((\d+)(?:,\s?\d+)*\)\s?:|:\[(\d+)(?:,\d+)?\])\s*(.*)$`,
	)
	// logPrefix matches what a log puts before a path: a time, "[ERROR]" or "vet:".
	logPrefix = regexp.MustCompile(`^(?:\d{4}-\d\d-\d\dT\S+\s+|##\[\w+\]|\[[\w: -]+\]\s+|\w+:\s+)+`)
	// listedResult matches a result below the name of its file, as ESLint, yamllint and Stylelint print it.
	listedResult = regexp.MustCompile(
		`^(\d+):\d+\s+((?i:error|warning|warn|notice|note|info|hint|style|[✖⚠ℹ×‼])\s.*)$`)
	// shellCheckPlace and shellCheckResult match the lines above and below the code that ShellCheck quotes.
	shellCheckPlace  = regexp.MustCompile(`^In (.+) line (\d+):$`)
	shellCheckResult = regexp.MustCompile(`^\^-*\^? (SC\d+.*)$`)
)

// parseLines returns the results in a tool's output, with the tool's own paths.
func parseLines(text string) []models.Diagnostic {
	var found []models.Diagnostic
	add := func(file, number, message string) {
		if line, err := strconv.Atoi(number); err == nil && file != "" && message != "" {
			found = append(found, models.Diagnostic{Path: file, Line: line, Message: message})
		}
	}
	var heading, quotedFile, quotedLine string
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		line = strings.TrimSpace(ansi.Strip(secret.Cut(line, maxLine)))
		bare := logPrefix.ReplaceAllString(line, "")
		if m := annotation.FindStringSubmatch(bare); m != nil {
			add(parseAnnotation(m[1], m[2]))
		} else if m := shellCheckPlace.FindStringSubmatch(bare); m != nil {
			quotedFile, quotedLine = m[1], m[2]
		} else if m := shellCheckResult.FindStringSubmatch(bare); m != nil {
			add(quotedFile, quotedLine, m[1])
		} else if m := listedResult.FindStringSubmatch(bare); m != nil {
			add(heading, m[1], m[2])
		} else if m := placedResult.FindStringSubmatch(bare); m == nil {
			heading = line
		} else if file, ok := strings.CutPrefix(m[1], "--> "); ok {
			add(file, m[2], heading) // rustc and Ruff put the message first.
		} else {
			add(m[1], m[2]+m[3]+m[4], m[5])
		}
	}
	return found
}
