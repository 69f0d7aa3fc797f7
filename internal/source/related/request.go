package related

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sotto/internal/source/pathkind"
)

// maxRequestBytes is how much of a model's text is read for names.
const maxRequestBytes = 500

// A request is one name or file in a model's text.
type request struct {
	// text is as it was written, such as Store.Close. Its last part is name, and the one before that is owner.
	text, owner, name string
	wantsUses         bool
	// file is the path of the file that it turned out to name, and line the number after that, or 0.
	file string
	line int
}

var (
	clauseEnd   = regexp.MustCompile(`[,;\n]| and `)
	asksForUses = regexp.MustCompile(`(?i)\b(?:call(?:ers?|s|ed|[ -]sites?)|use[sd]|usages?|references|users of)\b`)
	// term matches a name with its qualifiers or a path, and then a line number.
	term = regexp.MustCompile(`([.$@/-]*[\pL_][\pL\w]*(?:(?:[./#-]+|::|->)[\pL\w]+)*)(?::(\d+))?`)
	// prose holds the words that a model puts around names.
	prose = strings.Fields(`
		a an the of in on at to for from by is it its and or how what where whether which none nothing n/a na no
		definition definitions defined function method class type file variable constant field implementation
		call calls called caller callers site sites call-sites use uses used usage usages users references`)
)

// parseRequests returns the names in a model's text. An ordinary word counts only if the finding's file has it, or
// if there is no other in its clause.
func parseRequests(text string, from *source) (requests []request) {
	text = strings.ReplaceAll(text[:min(len(text), maxRequestBytes)], `\`, "/")
	for _, clause := range clauseEnd.Split(text, -1) {
		terms := slices.DeleteFunc(term.FindAllStringSubmatch(clause, -1), func(m []string) bool {
			return slices.Contains(prose, strings.ToLower(m[1])) && !strings.Contains(clause, "`"+m[1]+"`")
		})
		for _, m := range terms {
			r := newRequest(m[1], asksForUses.MatchString(clause))
			r.line, _ = strconv.Atoi(m[2]) // It is 0 if there is none.
			isPlain := isCommonName(r.name) && r.name == strings.ToLower(r.name)
			isCode := isCompound(r.text) || r.mayBeFile() || from.mentions(r.name) && !isPlain ||
				len(terms) == 1 ||
				strings.Contains(clause, "`"+m[1]) || strings.Contains(clause, m[1]+"(")
			if isCode && !slices.Contains(requests, r) && len(requests) < maxLookups+2 {
				requests = append(requests, r)
			}
		}
	}
	return requests
}

func newRequest(text string, wantsUses bool) request {
	r := request{text: strings.TrimPrefix(text, "./"), wantsUses: wantsUses}
	r.name = strings.TrimLeft(r.text, "$@")
	isPath := strings.Contains(r.name, "/") || pathkind.IsText(r.name)
	if words := splitWords(r.name); !isPath && !strings.Contains(strings.ReplaceAll(r.name, "->", ""), "-") {
		if r.name = words[len(words)-1]; len(words) > 1 {
			r.owner = words[len(words)-2]
		}
	}
	return r
}

func (r request) mayBeFile() bool {
	return strings.Contains(r.text, "/") || path.Ext(r.text) != "" || pathkind.IsCode(r.text)
}
