package render

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"sotto/models"
)

var (
	// commandLine matches what a bot that reads a comment's source, fences and
	// all, could take for a command.
	commandLine = regexp.MustCompile(`(?im)^[\s\pZ]*/(?:sotto|[a-z][\w-]*(?:\s|$))`)
	// fencedCode matches a code block in a model's prose.
	fencedCode = regexp.MustCompile("(?ms)^[ \t]*```[^`\n]*\n(.*?)\n[ \t]*```[ \t\r]*$")
)

// fence puts content in a code block that nothing in it can close.
func fence(info, content string) string {
	ticks := strings.Repeat("`", max(3, longestBackticks(content)+1))
	return ticks + info + "\n" + content + "\n" + ticks
}

// codeBlock shows lines from codeLines in a code block, for reading only: a line
// that looks like a marker or a command gains a backslash.
func codeBlock(info string, lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	content := commandLine.ReplaceAllStringFunc(strings.Join(lines, "\n"), func(command string) string {
		return strings.Replace(command, "/", `\/`, 1)
	})
	return fence(info, breakMarkers(content))
}

// paragraphs makes untrusted prose safe, and keeps its lines and code blocks.
// The result never starts with a code block's fence on its first line.
func paragraphs(text string) string {
	var b strings.Builder
	done := 0
	for _, at := range fencedCode.FindAllStringSubmatchIndex(text, -1) {
		b.WriteString(proseLines(text[done:at[0]]))
		b.WriteString("\n\n" + codeBlock("", codeLines(text[at[2]:at[3]], "\t")) + "\n\n")
		done = at[1]
	}
	b.WriteString(proseLines(text[done:]))
	return strings.TrimRight(b.String(), "\n")
}

func proseLines(text string) string {
	var lines []string
	for line := range strings.Lines(text) {
		lines = append(lines, inline(line))
	}
	return strings.Trim(strings.Join(lines, "\n"), "\n")
}

// suggestionBlock shows a finding's suggestion: as a block that the forge can apply if
// that is wanted and safe, else as a diff. Code that cannot be shown byte for
// byte is left out, since someone would copy it.
func suggestionBlock(f models.Finding, applicable bool) string {
	if f.Suggestion == "" || !showsExactly(f.Suggestion) {
		return ""
	}
	if applicable && !commandLine.MatchString(f.Suggestion) {
		return fence("suggestion", f.Suggestion)
	}
	var lines []string
	for _, line := range codeLines(f.Code, "\t") {
		lines = append(lines, "-"+breakMarkers(Shorten(line, maxCodeLine)))
	}
	for line := range strings.SplitSeq(f.Suggestion, "\n") {
		lines = append(lines, "+"+line)
	}
	return fence("diff", strings.Join(lines, "\n"))
}

// showsExactly reports whether code is safe in a code block as it stands.
func showsExactly(code string) bool {
	code = strings.ReplaceAll(code+"\n", "\r\n", "\n")
	return utf8.ValidString(code) && !markerLike.MatchString(code) &&
		!strings.ContainsFunc(code, func(r rune) bool { return r != '\n' && r != '\t' && isControl(r) })
}
