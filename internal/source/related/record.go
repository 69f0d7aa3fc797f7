package related

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
)

const maxDecisionLines = 8

// A record is an architecture decision record that is in force.
type record struct {
	path, title string
	decision    []string
	// paths and names are the files and identifiers that it mentions, and topics
	// the distinctive words of its title.
	paths, names, topics []string
}

var (
	titleLine = regexp.MustCompile(`(?mi)^(?:[#=] +|title: *)(.+)$|^(\pL.*|\d.*)\n===+$`)
	section   = regexp.MustCompile(
		`(?m)^(?:#{1,6}|={2,6}) +(.+)$|^(\pL[^:\n]*)\n(?:---+|===+|~~~+)$|^\*\*([^*\n]+)\*\*:?$`,
	)
	statusLine = regexp.MustCompile(`(?mi)^[\W_]*status\b[\W_]*(.*)`)
	notInForce = regexp.MustCompile(
		`(?i)^(?:super[sc]eded|deprecated|rejected|obsolete|withdrawn|replaced|proposed|draft)\b|` +
			`\b(?:super[sc]eded|replaced) by\b`,
	)
	replacedBy = regexp.MustCompile(`(?mi)^[\W_]*super[sc]eded[ _-]by\b[^\w\n]*\w`)
	webAddress = regexp.MustCompile(`\w+://\S+`)
	mention    = regexp.MustCompile("`[^`\n]+`|[\\w*./-]*[\\w*/]")
	identifier = regexp.MustCompile(`^[\pL_][\pL\w]*(?:\.[\pL_][\pL\w]*)*$`)
)

// parseRecord reports false for an index, a template or a decision that does not hold.
func parseRecord(file, text string) (record, bool) {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	words := wordsOf(stemOf(file))
	isTemplate := slices.Contains(words, "template") && len(words) <= 3
	if isTemplate || oneOf(strings.ToLower(stemOf(file)), "readme", "index", "toc") || replacedBy.MatchString(text) {
		return record{}, false
	}
	if m := statusLine.FindStringSubmatch(text); m != nil && notInForce.MatchString(m[1]) {
		return record{}, false
	}
	r := record{path: file, title: stemOf(file)}
	if m := titleLine.FindStringSubmatchIndex(text); m != nil {
		r.title = strings.Trim(text[max(m[2], m[4]):max(m[3], m[5])], ` "'`)
		text = text[m[1]:]
	}
	decision := cmp.Or(
		sectionOf(text, "decision outcome"),
		sectionOf(text, "decision"),
		sectionOf(text, "decisions"),
		text,
	)
	r.decision = strings.Split(decision, "\n")
	r.topics = topicsOf(r.title)
	// The rest of a record may name anything in passing, so only its paths count.
	r.paths, _ = mentions(text)
	_, r.names = mentions(r.title + "\n" + decision)
	return r, true
}

// sectionOf returns the text below the heading with this name, up to the next heading. Subheadings that come before
// any text are included.
func sectionOf(text, name string) string {
	start := -1
	for _, m := range section.FindAllStringIndex(text, -1) {
		if start >= 0 && strings.TrimSpace(text[start:m[0]]) != "" {
			return text[start:m[0]]
		}
		if strings.TrimLeft(strings.Join(wordsOf(text[m[0]:m[1]]), " "), "0123456789 ") == name {
			start = m[1]
		}
	}
	if start < 0 {
		return ""
	}
	return text[start:]
}

// mentions returns what text has that looks like a path or an identifier.
func mentions(text string) (paths, names []string) {
	for _, m := range mention.FindAllString(webAddress.ReplaceAllString(text, ""), -1) {
		quoted := m[0] == '`'
		m = strings.TrimSuffix(strings.Trim(m, "`"), "()")
		if !quoted && strings.HasPrefix(m, "*") && strings.HasSuffix(m, "*") {
			m = strings.Trim(m, "*") // Emphasis.
		}
		if strings.Contains(m, "/") || path.Ext(m) != "" {
			paths = append(paths, strings.TrimPrefix(strings.TrimPrefix(m, "./"), "/"))
		}
		// Outside backticks, a capital may just start a product's name.
		inCode := quoted || strings.Contains(m, "_") || m != "" && m[0] >= 'a' && !strings.Contains(m, ".")
		distinctive := isCompound(m) || quoted && !isCommonName(m) && !isKeyword(m) && !isFiller(strings.ToLower(m))
		if inCode && identifier.MatchString(m) && distinctive {
			names = append(names, m)
		}
	}
	slices.Sort(paths)
	slices.Sort(names)
	return slices.Compact(paths), slices.Compact(names)
}

// topicsOf returns the distinctive words of text, in the singular.
func topicsOf(text string) []string {
	var topics []string
	for _, word := range wordsOf(text) {
		if len(word) >= 3 && word[0] > '9' && !isFiller(word) && !isCommonName(word) && !isKeyword(word) {
			topics = append(topics, strings.TrimSuffix(word, "s"))
		}
	}
	slices.Sort(topics)
	return slices.Compact(topics)
}
