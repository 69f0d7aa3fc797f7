// Package eval measures a review set-up on labelled changes: what it finds,
// what it flags wrongly, and what that costs. It runs the real pipeline, and
// keeps every answer, so that a run can be resumed or scored again without asking the model.
package eval

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"sotto/chunker"
	"sotto/internal/secret"
	"sotto/internal/source/pathkind"
	"sotto/models"
)

const maxCasesBytes = 200 << 20

//go:embed textbook.jsonl
var textbook string

// A Case is a change whose defects are known.
type Case struct {
	ID string `json:"id"`
	// Pair is shared by twins, which differ only in the defect.
	Pair     string `json:"pair,omitempty"`
	Language string `json:"language"`
	Title    string `json:"title"`
	// URL is where the change came from, for whoever labels it.
	URL string `json:"url,omitempty"`
	// Diff may be left out if GitDir, Base and Head are given.
	Diff string `json:"diff,omitempty"`
	// Expected is empty for a clean change. It is nil in an unlabelled case, which Read refuses.
	Expected []Defect `json:"expected"`
	GitDir   string   `json:"git_dir,omitempty"`
	Base     string   `json:"base,omitempty"`
	Head     string   `json:"head,omitempty"`
	// Fix names the commits that later fixed the defects, in their order and with spaces between, for whoever checks
	// the labels.
	Fix string `json:"fix,omitempty"`
}

// change parses the diff anew each time, as parsed lines take many times the room of their text.
func (c Case) change() (models.Change, error) { return chunker.Parse(strings.NewReader(c.Diff)) }

// A Defect is a known bug, on a range of the new file's lines that includes both ends.
// The reviewer never sees its Note.
type Defect struct {
	Path      string `json:"path"`
	StartLine int    `json:"start_line"`
	EndLine   int    `json:"end_line"`
	Note      string `json:"note"`
	// Needs, unless empty, says what a reviewer has to read to see it: "hunk", "file" or "repo".
	Needs string `json:"needs,omitempty"`
}

// Unlabelled returns a case of a change that nobody has read for defects yet.
func Unlabelled(id, title, diff string) (Case, error) {
	c, lines := Case{ID: id, Title: title, Diff: diff}, map[string]int{}
	change, err := c.change()
	for _, f := range change.Files {
		if language := pathkind.Language(f.Path); language != "" {
			if lines[language] += f.ChangedLines(); lines[language] > lines[c.Language] {
				c.Language = language
			}
		}
	}
	return c, err
}

// Textbook returns the cases that are built in.
func Textbook() ([]Case, error) { return Read(strings.NewReader(textbook), "") }

// Read reads cases, one JSON object after another. A relative git_dir is taken from dir.
func Read(r io.Reader, dir string) ([]Case, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxCasesBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxCasesBytes {
		return nil, fmt.Errorf("the file is larger than %d MB", maxCasesBytes>>20)
	}
	if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil {
		return nil, err
	}
	data = bytes.ReplaceAll(data, []byte("\n\ufeff"), []byte("\n")) // Concatenated files keep their byte-order marks.
	var cases []Case
	lines := map[string]int{} // The line of each ID.
	line, counted := 1, 0
	for decoder := json.NewDecoder(bytes.NewReader(data)); ; {
		start := len(data) - len(bytes.TrimLeft(data[decoder.InputOffset():], " \t\r\n"))
		if start == len(data) {
			break
		}
		line += bytes.Count(data[counted:start], []byte("\n"))
		counted = start
		c, err := decodeCase(decoder, data, start)
		if err == nil {
			err = c.check(dir)
		}
		if first, ok := lines[c.ID]; ok && err == nil {
			err = fmt.Errorf("the id %q is already on line %d", c.ID, first)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", line, err)
		}
		lines[c.ID] = line
		cases = append(cases, c)
	}
	if len(cases) == 0 {
		return nil, errors.New("there are no cases in it")
	}
	return cases, nil
}

// decodeCase decodes the next case, which starts at an offset in the decoder's data.
func decodeCase(decoder *json.Decoder, data []byte, start int) (c Case, err error) {
	switch data[start] {
	case '[':
		return c, errors.New("this is a JSON list; write one case a line, as jq -c '.[]' does")
	case '`':
		return c, errors.New("remove the ``` lines")
	}
	if err := decoder.Decode(&c); err != nil {
		return c, explainJSON(err)
	}
	if !utf8.Valid(data[start:decoder.InputOffset()]) { // The decoder silently replaces invalid bytes.
		return c, errors.New("this is not UTF-8; save the file as UTF-8")
	}
	return c, nil
}

// explainJSON puts a decoder's error in the file's terms, and not Go's.
func explainJSON(err error) error {
	wrong, ok := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the case is cut off")
	case !ok:
		return fmt.Errorf("this is not JSON: %w", err)
	}
	wanted := map[reflect.Kind]string{
		reflect.Int: "a whole number, with no quotes or point", reflect.String: "text in quotes", reflect.Slice: "a list",
	}[wrong.Type.Kind()]
	return fmt.Errorf("%s must be %s (found: %s)", cmp.Or(wrong.Field, "a case"), cmp.Or(wanted, "an object"), wrong.Value)
}

func (c *Case) check(dir string) (err error) {
	switch {
	case c.ID == "":
		return errors.New("the case has no id")
	case c.Expected == nil:
		return errors.New(`the case has no "expected" list; ` +
			"give [] for a clean change, or list its defects, once it has been read")
	case c.GitDir != "" && (c.Base == "" || c.Head == ""):
		return errors.New("git_dir needs base and head")
	case c.GitDir == "" && strings.TrimSpace(c.Diff) == "":
		return errors.New("the case has no diff")
	case c.GitDir != "" && !filepath.IsAbs(c.GitDir):
		// An absolute path stays valid if the case is saved in another folder.
		if c.GitDir, err = filepath.Abs(filepath.Join(dir, c.GitDir)); err != nil {
			return fmt.Errorf("its git_dir: %w", err)
		}
	}
	change, err := c.change()
	if err != nil {
		return fmt.Errorf("its diff: %w", err)
	}
	for i, d := range c.Expected {
		if d.EndLine == 0 {
			c.Expected[i].EndLine = d.StartLine
		}
		if d.Path == "" || d.StartLine < 1 || c.Expected[i].EndLine < d.StartLine {
			return errors.New("an expected defect needs a path, a start_line from 1, and an end_line no lower")
		}
		c.Expected[i].Path = pathInDiff(change, d.Path)
	}
	return nil
}

// pathInDiff spells a typed path as the diff does, so that a finding can match it.
func pathInDiff(change models.Change, typed string) string {
	clean := path.Clean(strings.ReplaceAll(strings.TrimSpace(typed), `\`, "/"))
	for _, reading := range []string{typed, clean, strings.TrimPrefix(clean, "b/"), strings.TrimPrefix(clean, "/")} {
		if slices.ContainsFunc(change.Files, func(f models.File) bool { return f.Path == reading }) {
			return reading
		}
	}
	return clean
}

// Write writes cases as Read takes them.
func Write(w io.Writer, cases []Case) error {
	var line strings.Builder
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false) // People read the diffs to label them.
	for _, c := range cases {
		line.Reset()
		if err := encoder.Encode(c); err != nil {
			return err
		} else if _, err := io.WriteString(w, secret.MaskNames(line.String())); err != nil {
			return err
		}
	}
	return nil
}

func (c Case) buggy() bool { return len(c.Expected) > 0 }
