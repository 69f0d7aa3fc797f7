package render

import (
	"fmt"
	"regexp"
	"strings"
)

// Forges find mentions and references after they have rendered the Markdown,
// so a backslash does not stop them. They leave code alone, so a word that
// could be one is put in a code span.
var (
	// asciiWord ends at any other script, as Chinese and Japanese have no spaces.
	asciiWord = regexp.MustCompile(`[!-~]+`)
	// activeWord matches a word on which a forge or a bot may act.
	activeWord = regexp.MustCompile(strings.Join([]string{
		"[@$`]",                        // a mention or address, mathematics, a stray backtick
		`[#!]\d|(?i:gh)-\d|[A-Z]-\d`,   // an issue, here or in an outside tracker
		`://|(?i:www\.|mailto:|xmpp:)`, // a bare link
		`\[\[|\]\]`,                    // Gitea's short links and images
		`:[\w+-]+:`,                    // an emoji, which may be an image
		`(?:^|[^[:alnum:]])[[:xdigit:]]{7,}(?:$|[^[:alnum:]])`, // a commit
		`^/[[:alpha:]]`, // a command
	}, "|"))
	backticks  = regexp.MustCompile("`+")
	listNumber = regexp.MustCompile(`^(\d+)([.)])`)
	// markerLike matches the start of the hidden comment that carries sotto's state.
	markerLike = regexp.MustCompile(`(?i)<!--(\s*sotto)`)
)

// A segment is a stretch of one line: code, or else ordinary text.
type segment struct {
	text string
	code bool
}

// inline makes untrusted text one line of Markdown that shows the text and does
// nothing else. Code spans in the text stay code spans. The result is safe at
// the start of a line, and after a space anywhere but in a table.
func inline(text string) string {
	var b strings.Builder
	segments := splitSpans(Plain(text))
	for i := 0; i < len(segments); i++ {
		p := segments[i]
		if !p.code {
			b.WriteString(escapeText(p.text))
			continue
		}
		// The backticks of two spans that touch would run together.
		for i+1 < len(segments) && segments[i+1].code {
			i++
			p.text += segments[i].text
		}
		b.WriteString(span(p.text))
	}
	line := b.String()
	if line != "" && strings.ContainsRune("-+=:/", rune(line[0])) {
		return `\` + line
	}
	return listNumber.ReplaceAllString(line, `$1\$2`)
}

// splitSpans finds a line's code spans as Markdown does: a run of backticks is
// closed by the next run of the same length. No segment is empty.
func splitSpans(line string) []segment {
	var segments []segment
	runs := backticks.FindAllStringIndex(line, -1)
	done := 0
	for i := 0; i < len(runs); i++ {
		j := i + 1
		for j < len(runs) && runs[j][1]-runs[j][0] != runs[i][1]-runs[i][0] {
			j++
		}
		if j == len(runs) {
			continue
		}
		code := line[runs[i][1]:runs[j][0]]
		if len(code) > 2 && code[0] == ' ' && code[len(code)-1] == ' ' {
			code = code[1 : len(code)-1]
		}
		segments = append(appendText(segments, line[done:runs[i][0]]), segment{code, true})
		done = runs[j][1]
		i = j
	}
	return appendText(segments, line[done:])
}

// appendText adds text from outside any span, and turns each activeWord in it into code.
func appendText(segments []segment, text string) []segment {
	done := 0
	for _, at := range asciiWord.FindAllStringIndex(text, -1) {
		word := text[at[0]:at[1]]
		if !activeWord.MatchString(word) {
			continue
		}
		before, core := trimPunctuation(word)
		start := at[0] + before
		if start > done {
			segments = append(segments, segment{text: text[done:start]})
		}
		segments = append(segments, segment{core, true})
		done = start + len(core)
	}
	if done < len(text) {
		segments = append(segments, segment{text: text[done:]})
	}
	return segments
}

// trimPunctuation takes a sentence's punctuation off a word, and says how
// many bytes went from the front.
func trimPunctuation(word string) (before int, core string) {
	core = strings.TrimLeft(word, `("'`)
	before = len(word) - len(core)
	closers := `.,;?"'`
	if !strings.Contains(core, "(") {
		closers += ")"
	}
	return before, strings.TrimRight(core, closers)
}

// escapeText puts a backslash before whatever means something within a line.
func escapeText(text string) string {
	var b strings.Builder
	for i := range len(text) {
		c := text[i]
		inWord := c == '_' && i > 0 && i+1 < len(text) && isAlnum(text[i-1]) && isAlnum(text[i+1])
		if !inWord && strings.IndexByte(`\*_~[]<>&|#`, c) >= 0 {
			b.WriteByte('\\')
		}
		b.WriteByte(c)
	}
	return breakMarkers(b.String())
}

func isAlnum(c byte) bool {
	return '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}

// span puts untrusted text in a code span.
func span(text string) string {
	text = breakMarkers(escapeControls(text))
	if text == "" {
		text = " "
	}
	if strings.Trim(text, " ") != "" && strings.Trim(text, "` ") != text {
		text = " " + text + " "
	}
	ticks := strings.Repeat("`", longestBackticks(text)+1)
	return ticks + text + ticks
}

// breakMarkers keeps the text of a marker out of a body's source. The backslash
// shows in code, and nowhere else.
func breakMarkers(text string) string {
	return markerLike.ReplaceAllString(text, `<\!--$1`)
}

func longestBackticks(text string) int {
	longest := 0
	for _, run := range backticks.FindAllString(text, -1) {
		longest = max(longest, len(run))
	}
	return longest
}

// plainURL matches an address that cannot break out of a link.
var plainURL = regexp.MustCompile(`^https?://[\w.~:/#%\[\]-]+$`)

// Link returns a space and then a link in brackets, or "" if the address is not safe in one.
func Link(text, url string) string {
	if !plainURL.MatchString(url) {
		return ""
	}
	return " ([" + text + "](" + url + "))"
}

// Commit returns the start of a commit's hash as a code span.
func Commit(hash string) string { return span(fmt.Sprintf("%.10s", hash)) }
