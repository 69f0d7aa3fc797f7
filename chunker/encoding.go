package chunker

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"sotto/internal/source/pathkind"
	"sotto/models"
)

const encodingAdvice = "save it as UTF-8, or add it to ignore"

// DecodeText returns UTF-16 that has a byte order mark as UTF-8 without one.
// Any other content, damaged UTF-16 included, comes back as it is.
func DecodeText(content []byte) []byte {
	text, err := unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().Bytes(content)
	if err != nil || bytes.Contains(text, []byte("\ufffd")) {
		return content
	}
	return text
}

// IsText reports whether a file that git calls binary is text all the same, such
// as code with a few NULs in a comment. UTF-16 must be decoded first.
func IsText(name string, content []byte) bool {
	odd := len(content) - len(bytes.ToValidUTF8(content, nil))
	for _, b := range content {
		if isControl(rune(b)) {
			odd++
		}
	}
	switch {
	case pathkind.IsBinary(name):
		return odd == 0
	case pathkind.IsText(name), isScript(content):
		return odd*3 <= len(content) // UTF-16 with no byte order mark has more, and is not guessed at.
	default:
		return odd*20 <= len(content)
	}
}

func isControl(r rune) bool { return r < '\t' || r > '\r' && r < ' ' && r != '\x1b' }

func isScript(content []byte) bool { return bytes.HasPrefix(content, []byte("#!")) }

func isPlainText(content []byte) bool {
	return len(content) > 0 && bytes.IndexByte(content, 0) < 0 && utf8.Valid(content)
}

// firstUnreadableLine returns the first added line that is not UTF-8. Other lines
// do not count, so that a change which converts a file to UTF-8 can pass.
func firstUnreadableLine(file models.File) (number int, found bool) {
	for l := range models.Lines(file.Hunks) {
		if l.Kind == models.LineAdded && !utf8.ValidString(l.Text) {
			return l.Number, true
		}
	}
	return 0, false
}
