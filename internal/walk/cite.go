package walk

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	pathPattern  = `[\w./@+-]+`
	rangePattern = `L?(\d+)(?:[-–]L?(\d+))?`
)

var (
	plainPath = regexp.MustCompile(`^` + pathPattern + `$`)
	// citation matches a name and its lines, with any column.
	citation = regexp.MustCompile(`(` + pathPattern + `)(?::|#L)(` + rangePattern + `(?:,` + rangePattern +
		`)*)(?::\d+)?`)
	lineRange = regexp.MustCompile(rangePattern)
	// fileLike matches a name that is meant for a file's, and hostLike one of those that is not.
	fileLike = regexp.MustCompile(`(?:\.[A-Za-z]\w*|[a-z]file|/[A-Za-z][\w-]*)$`)
	hostLike = regexp.MustCompile(`^//[^/]*$|^[^/]*\.(?:com|org|net|io|local|internal)$`)
	// danglingWords matches the words that are left dangling when a citation goes.
	danglingWords = regexp.MustCompile(`(?:,? (?:at|in|on|see|and)|,)? ?$`)
)

// withoutLastWord holds back what may be the start of a citation, until it can be checked.
func withoutLastWord(text string) string {
	return strings.TrimRightFunc(text, func(r rune) bool { return r > ' ' && r <= '~' || r == '–' })
}

// checkCitations returns a text without the citations that do not exist, and with the full path in the others.
func (r *repository) checkCitations(ctx context.Context, text string) Answer {
	for removed := 0; ; { // Taking one out may bring together the halves of another.
		a := r.checkOnce(ctx, text)
		if a.Removed == 0 {
			return Answer{Text: strings.TrimSpace(a.Text), Citations: a.Citations, Removed: removed}
		}
		text = a.Text
		removed += a.Removed
	}
}

func (r *repository) checkOnce(ctx context.Context, rest string) Answer {
	a := Answer{Citations: []Citation{}}
	for {
		at := citation.FindStringSubmatchIndex(rest)
		if at == nil {
			a.Text += rest
			return a
		}
		start := r.startOfName(rest[:at[3]], at[0])
		name, lines, tail := rest[start:at[3]], rest[at[4]:at[5]], rest[at[3]:at[1]]
		a.Text += rest[:start]
		rest = rest[at[1]:]
		path := r.resolve(name)
		switch places := citationsIn(path, lines); {
		case path == "" && !meantForFile(a.Text, name, rest):
			a.Text += name + tail
		case slices.ContainsFunc(places, func(c Citation) bool { return !r.has(ctx, c) }):
			a.Text, rest = closeGap(a.Text, rest)
			a.Removed++
		default:
			a.Text += path + tail
			a.Citations = append(a.Citations, slices.DeleteFunc(places, func(c Citation) bool {
				return slices.Contains(a.Citations, c)
			})...)
		}
	}
}

// startOfName returns where the file name that ends a text starts. That is before start if it is a path with
// characters that the pattern does not match, such as a space.
func (r *repository) startOfName(text string, start int) int {
	for _, path := range r.unusualPaths {
		if strings.HasSuffix(text, path) {
			start = min(start, len(text)-len(path))
		}
	}
	return start
}

// meantForFile tells a file that does not exist from a time, an address, an image's version or a slice of an array.
func meantForFile(before, name, after string) bool {
	index := strings.HasSuffix(before, "[") && plainPath.MatchString(before[max(0, len(before)-2):len(before)-1])
	version := len(after) > 1 && after[0] == '.' && after[1] >= '0' && after[1] <= '9'
	return fileLike.MatchString(name) && !hostLike.MatchString(name) && !index && !version
}

func citationsIn(path, lines string) (places []Citation) {
	for _, m := range lineRange.FindAllStringSubmatch(lines, -1) {
		c := Citation{Path: path}
		c.Line, _ = strconv.Atoi(m[1]) // One that is too large becomes the largest, which no file has.
		c.EndLine, _ = strconv.Atoi(cmp.Or(m[2], m[1]))
		places = append(places, c)
	}
	return places
}

// closeGap removes the brackets and words that only served a citation that has been removed.
func closeGap(before, after string) (string, string) {
	for _, pair := range [][2]string{{"`", "`"}, {"**", "**"}, {"[", "]"}, {"(see ", ")"}, {"(", ")"}} {
		if strings.HasSuffix(before, pair[0]) && strings.HasPrefix(after, pair[1]) {
			before, after = strings.TrimSuffix(before, pair[0]), strings.TrimPrefix(after, pair[1])
		}
	}
	if strings.HasSuffix(before, "(") {
		return before, strings.TrimLeft(after, ", ")
	}
	return danglingWords.ReplaceAllString(before, ""), after
}
