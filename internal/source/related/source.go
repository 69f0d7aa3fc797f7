package related

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"sotto/models"
)

const (
	// maxCodeBytes is the longest line that is matched against patterns.
	maxCodeBytes = 1000
	// maxKeptBytes limits the files that an Index holds in memory.
	maxKeptBytes = 16 << 20
	// maxSourceLines is needed too, because a file of short lines takes many times its size in memory.
	maxSourceLines = 200_000
	// inString takes the place of each byte between quotes.
	inString = '\x01'
)

// A source is a file's lines, as written and as code. In code, comments are
// blank and strings masked, and every byte keeps its offset.
type source struct {
	path        string
	lang        *language
	lines, code []string
	imports     []string
	// tooLarge is true of a file that was not read, and so only seems empty.
	tooLarge bool
}

var importLine = regexp.MustCompile(
	`^\s*(?:(?:import|from|(?:pub )?use|using|require\w*|#\s*include|export .* from)\b|` +
		`(?:\} from |\w+ )?["'][^"']+["'];?$)|\brequire\(`,
)

func newSource(path string, lang *language, text string) *source {
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r", "")
	return &source{path: path, lang: lang, lines: strings.Split(text, "\n"), code: strings.Split(lang.mask(text), "\n")}
}

// read returns a file of the new side, which is empty if it is gone or too large.
func (x *Index) read(ctx context.Context, path string, lang *language) (*source, error) {
	if s, ok := x.sources[path]; ok {
		return s, nil
	}
	content, err := x.diff.ReadFile(ctx, path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, models.ErrTooLarge) {
		return nil, err
	}
	tooLarge := errors.Is(err, models.ErrTooLarge) || bytes.Count(content, []byte("\n")) > maxSourceLines
	if tooLarge {
		content = nil
	}
	x.keptBytes += len(content)
	if x.keptBytes > maxKeptBytes {
		clear(x.sources)
		x.keptBytes = len(content)
	}
	s := newSource(path, lang, string(content))
	s.tooLarge = tooLarge
	x.sources[path] = s
	return s, nil
}

// sameUnit reports whether two sources are one file, or a C file and its header.
func (s *source) sameUnit(other *source) bool {
	return s.path == other.path || s.lang.name == "c" && stemOf(s.path) == stemOf(other.path)
}

// samePackage reports whether two sources see each other's names without an import.
func (s *source) samePackage(other *source) bool {
	return s.path == other.path || s.lang.packaged && path.Dir(s.path) == path.Dir(other.path)
}

// importLines returns the lines that name other modules.
func (s *source) importLines() []string {
	if s.imports == nil {
		s.imports = []string{}
		for i, line := range s.lines {
			if strings.TrimSpace(s.code[i]) != "" && s.isImport(i) {
				s.imports = append(s.imports, line)
			}
		}
	}
	return s.imports
}

func (s *source) isImport(i int) bool {
	line := s.lines[i]
	first := wordAt(strings.TrimLeft(line, " \t#}"), 0)
	likely := oneOf(first, "import", "export", "from", "pub", "use", "using", "include") ||
		strings.Contains(line, "require") ||
		s.lang.name == "go" && strings.HasSuffix(line, `"`)
	return likely && importLine.MatchString(line)
}

// mask returns text with its comments blanked and its strings filled with inString. Line breaks stay.
func (l *language) mask(text string) string {
	code := []byte(text)
	fill := func(from, to int, with byte) {
		for i := from; i < to; i++ {
			if code[i] != '\n' {
				code[i] = with
			}
		}
	}
	upTo := func(from int, end string) int {
		if n := strings.Index(text[from:], end); n >= 0 {
			return from + n + len(end)
		}
		return len(text)
	}
	for i := 0; i < len(text); {
		end := i + 1
		switch c := text[i]; {
		case c == l.comment[0] && strings.HasPrefix(text[i:], l.comment):
			end = upTo(i, "\n")
			fill(i, end, ' ')
		case c == '/' && l.comment == "//" && strings.HasPrefix(text[i:], "/*"):
			end = upTo(i+2, "*/")
			fill(i, end, ' ')
		case c == '\\':
			end++ // An escaped quote or slash in a regular expression starts nothing.
		case (c == '"' || c == '\'' || c == '`') && strings.IndexByte(l.quotes, c) >= 0:
			end = l.endOfString(text, i)
			fill(i, end, inString)
		}
		i = end
	}
	return string(code)
}

// endOfString returns the offset after the string that starts at start. An
// ordinary one ends with its line, so that a stray quote hides little.
func (l *language) endOfString(text string, start int) int {
	quote := text[start : start+1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(text[start:], triple) && quote != "`" {
		quote = triple
	}
	raw := quote == "`" && l.name == "go"
	multiline := quote == "`" || len(quote) > 1
	for i := start + len(quote); i < len(text); i++ {
		switch {
		case text[i] == '\\' && !raw:
			i++
		case text[i] == '\n' && !multiline:
			return i
		case strings.HasPrefix(text[i:], quote):
			return i + len(quote)
		}
	}
	return len(text)
}
