package secret

import (
	"regexp"
	"strings"
)

// A private key's body is base64, in lines of 64 characters (PEM), 70 (OpenSSH) or 76 (MIME).
const minKeyLine, maxKeyLine = 60, 76

// base64Run leaves out a leading "+", which in a patch is the line's sign, and it matches an escape such as \n apart.
var base64Run = regexp.MustCompile(`\\+(u[[:xdigit:]]{4}|.)|[A-Za-z0-9/][A-Za-z0-9+/]*=*`)

// privateKeyParts returns the base64 between a private key's first and last lines, however it is quoted. There is
// none in code that only names those lines, or in a sample that leaves the body out.
func privateKeyParts(text string, match span) (parts []span) {
	const dashes, minRun = "-----", 12
	key := text[match.from+len(dashes) : match.to-len(dashes)]
	from, to := strings.Index(key, dashes)+len(dashes), strings.LastIndex(key, dashes)
	if to < from {
		return nil
	}
	body, offset := key[from:to], match.from+len(dashes)+from
	var all strings.Builder
	afterLine := false
	for _, at := range base64Run.FindAllStringIndex(body, -1) {
		run := body[at[0]:at[1]]
		if run[0] == '\\' || strings.HasPrefix(body[at[0]:], maskPrefix) {
			continue
		}
		isTail := afterLine && len(run) >= 3 && (strings.HasSuffix(run, "=") || run != strings.ToLower(run))
		if afterLine = len(run) >= minRun; afterLine || isTail {
			parts = append(parts, span{offset + at[0], offset + at[1]})
			all.WriteString(run)
		}
	}
	written := len(strings.Join(strings.Fields(body), ""))
	if all.Len() < minKeyLine || all.Len()*2 < written || !looksRandom(all.String()) {
		return nil
	}
	return parts
}

// keyLines returns the lines that could be from the middle of a private key. A hunk or a search may show
// those without the key's first line, so they are masked wherever they stand, though never reported.
func keyLines(text string) (lines []span) {
	const quoting = " \t\r\n\"'`,;+-#\\"
	at := 0
	for line := range strings.Lines(text) {
		if len(line) >= minKeyLine {
			from := len(line) - len(strings.TrimLeft(line, quoting))
			to := from
			for to < len(line) && (isAlphanumeric(line[to]) || strings.IndexByte("+/=", line[to]) >= 0) {
				to++
			}
			if isKeyLine(line[from:to]) && strings.Trim(strings.TrimPrefix(line[to:], `\n`), quoting) == "" {
				lines = append(lines, span{at + from, at + to})
			}
		}
		at += len(line)
	}
	return lines
}

func isKeyLine(text string) bool {
	return minKeyLine <= len(text) && len(text) <= maxKeyLine &&
		text != strings.ToLower(text) && text != strings.ToUpper(text) && looksRandom(text)
}
