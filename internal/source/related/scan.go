package related

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sotto/internal/git"
	"sotto/internal/source/pathkind"
	"sotto/models"
)

const (
	// maxMatches is how many lines are kept that may use a name, and how many that may define it. Many names share
	// maxAllMatches.
	maxMatches, maxAllMatches = 2000, 100_000
	// maxMatchBytes is the longest line that counts. A longer one is unlikely to be written by hand.
	maxMatchBytes = 1000
)

// A query is a text to look for in the files of a language, or in all files if that is nil.
type query struct {
	lang *language
	name string
}

// The occurrences of a name are the lines that may define it, those that the change adds, and those that it does
// not add. Their text is not masked: it serves to choose lines, which are then read from the masked file.
type occurrences struct {
	definitions, added, uses []git.Match
}

// secretFile matches the files that are kept for credentials, and exampleFile the samples of those.
var (
	secretFile = regexp.MustCompile(`(?i)^(?:\.env(?:rc|\..*)?|.*\.(?:env|pem|key|tfvars|tfstate)|id_[a-z0-9]+|` +
		`\.(?:netrc|npmrc|pypirc|pgpass|htpasswd|git-credentials)|\.?(?:credentials|secrets?)(?:\.(?:json|ya?ml|toml))?)$`)
	exampleFile = regexp.MustCompile(`(?i)example|sample|template|\.dist$`)
)

// isSearchable reports whether a file may be shown as context.
func isSearchable(file string) bool {
	name := path.Base(file)
	return !pathkind.IsBinary(name) && !pathkind.IsKnownLockfile(name) && len(pathkind.ToolFolders(file)) == 0 &&
		(languageOf(name) != nil || !secretFile.MatchString(name) || exampleFile.MatchString(name))
}

// scan finds the occurrences of all the queries, as whole words, in one pass over the repository.
func (s *search) scan(ctx context.Context, queries []query) error {
	if len(queries) == 0 {
		return nil
	}
	m, languages := matcher{byWord: map[string][]query{}}, map[*language]bool{}
	for _, q := range queries {
		if s.found[q] == nil {
			s.found[q], languages[q.lang] = &occurrences{}, true
			m.add(q)
		}
	}
	limit := min(maxMatches, maxAllMatches/len(s.found))
	want := func(file string) bool { return (languages[nil] || languages[languageOf(file)]) && isSearchable(file) }
	return s.repo.ScanUnmasked(ctx, want, func(file, text string) {
		lang, isForeign := languageOf(file), sync.OnceValue(func() bool { return pathkind.IsForeign(file) })
		m.each(text, func(q query, number int, line string) {
			if (q.lang == nil || q.lang == lang) && !isForeign() {
				isAdded := s.edits[file][lineID{models.LineAdded, number}]
				s.found[q].add(git.Match{Path: file, Line: number, Text: line}, q.name, isAdded, limit)
			}
		})
	})
}

// add records a line if it has the name, unless there are too many of its kind.
func (o *occurrences) add(m git.Match, name string, isAdded bool, limit int) {
	at := indexWord(m.Text, name)
	if at < 0 {
		return
	}
	keep := func(list *[]git.Match) {
		if n := len(*list); n < limit && (n == 0 || (*list)[n-1].Line != m.Line || (*list)[n-1].Path != m.Path) {
			m.Text = strings.Clone(m.Text) // Or else the whole file stays in memory.
			*list = append(*list, m)
		}
	}
	if mayDefine(m.Text[:at], m.Text[at+len(name):]) {
		keep(&o.definitions)
	}
	if isAdded {
		keep(&o.added)
	} else {
		keep(&o.uses)
	}
}

// A matcher finds the lines that have the longest word of any of its queries.
type matcher struct {
	byWord map[string][]query
	// lengths has a bit for the length of each word, by its first byte. That spares most words a look in the map.
	lengths [256]uint64
}

func (m *matcher) add(q query) {
	words := splitWords(q.name)
	if len(words) > 0 {
		word := slices.MaxFunc(words, func(a, b string) int { return len(a) - len(b) })
		m.byWord[word] = append(m.byWord[word], q)
		m.lengths[word[0]] |= 1 << (len(word) % 64)
	}
}

func (m *matcher) each(text string, found func(q query, number int, line string)) {
	number := 0
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		number++
		for at := 0; at < len(line) && len(line) <= maxMatchBytes; at++ {
			word := wordAt(line, at)
			if word != "" && m.lengths[word[0]]&(1<<(len(word)%64)) != 0 {
				for _, q := range m.byWord[word] {
					found(q, number, strings.TrimRight(line, "\r\n"))
				}
			}
			at += len(word)
		}
	}
}

// mayDefine rules out a line on which the text around a name shows it to be a use, so that its file need not be parsed.
func mayDefine(before, after string) bool {
	before = strings.TrimSpace(before)
	switch first := wordAt(before, 0); {
	case strings.HasSuffix(before, "."): // As in exports.name = f, def self.name and fun Type.name.
		return strings.HasPrefix(strings.TrimSpace(after), "=") || first == "def" || indexWord(before, "fun") >= 0
	case before == "":
		return strings.TrimSpace(after) != "," // As in a long import.
	case strings.ContainsAny(before[len(before)-1:], "=([!,:") && !strings.HasSuffix(before, "::"),
		strings.HasSuffix(before, "=>"):
		return false
	default:
		return !isKeyword(first) || first == "using"
	}
}
