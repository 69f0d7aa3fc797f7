package related

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"regexp"
	"strings"
	"unicode"

	"sotto/models"
)

const (
	maxCodeBytes = 1000
	// maxKeptBytes limits the files that an Index holds in memory.
	maxKeptBytes = 16 << 20
	// maxSourceLines is for a file of short lines, which takes many times its size.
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
	`^\s*(?:(?:import|from|(?:pub )?use|using|require\w*|#\s*include|export .* from)\b|(?:\} from |\w+ )?["'][^"']+["'];?$)|\brequire\(`,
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
	if x.keptBytes += len(content); x.keptBytes > maxKeptBytes {
		clear(x.sources)
		x.keptBytes = len(content)
	}
	x.sources[path] = newSource(path, lang, string(content))
	x.sources[path].tooLarge = tooLarge
	return x.sources[path], nil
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
	likely := among(first, " import export from pub use using include ") || strings.Contains(line, "require") ||
		s.lang.name == "go" && strings.HasSuffix(line, `"`)
	return likely && importLine.MatchString(line)
}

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
	raw, long := quote == "`" && l.name == "go", quote == "`" || len(quote) > 1
	for i := start + len(quote); i < len(text); i++ {
		switch {
		case text[i] == '\\' && !raw:
			i++
		case text[i] == '\n' && !long:
			return i
		case strings.HasPrefix(text[i:], quote):
			return i + len(quote)
		}
	}
	return len(text)
}

func isWordByte(c byte) bool {
	return c == '_' || c >= 0x80 || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
}

// wordAt returns the identifier that starts at an offset, if any.
func wordAt(text string, at int) string {
	end := at
	for end < len(text) && isWordByte(text[end]) {
		end++
	}
	return text[at:end]
}

// indexWord returns the first offset of word as a whole word in text, or -1.
func indexWord(text, word string) int {
	for from := 0; word != ""; {
		n := strings.Index(text[from:], word)
		if n < 0 {
			break
		}
		start, end := from+n, from+n+len(word)
		if (start == 0 || !isWordByte(text[start-1])) && (end == len(text) || !isWordByte(text[end])) {
			return start
		}
		from = start + 1
	}
	return -1
}

// together reports whether one of lines has both words.
func together(lines []string, a, b string) bool {
	for _, line := range lines {
		if indexWord(line, a) >= 0 && indexWord(line, b) >= 0 {
			return true
		}
	}
	return false
}

// wordsOf splits text, names in camel case included, into lower-case words.
func wordsOf(text string) []string {
	var spaced strings.Builder
	var last rune
	for _, r := range text {
		if unicode.IsUpper(r) && unicode.IsLower(last) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		last = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}
