package secret

import (
	"cmp"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"sotto/models"
)

// MaskAll masks every string in the data that pointer leads to, in place. That may be decoded JSON. A value that a
// rule matches in one string is masked in the others too. Fields that identify something are left as they are.
// A finding loses its suggestion if that would write a mask into the code.
func (m *Masker) MaskAll(pointer any) {
	local, maskOf := &Masker{}, m.namer("")
	m.scanAll(pointer, local)
	walk(reflect.ValueOf(pointer), field{}, func(f field, text string) string {
		spans := slices.Concat(local.learnedSpans(text), m.learnedSpans(text), keyLines(text), cutKeys(f, text))
		return replace(text, merge(spans), maskOf)
	})
}

// cutLine matches a line as far as where it was cut: a hunk's heading by git, or a long line by an earlier release.
var cutLine = regexp.MustCompile(`(?m)^(?:@@ .* @@ (.*)|(.*)… \[\d+ more bytes\])$`)

// cutKeys returns the starts of keys that were cut before they were stored.
func cutKeys(f field, text string) (spans []span) {
	if f.name == "section" {
		return cutKey(text, 0)
	} else if f.name != "patch" && f.name != "lines" {
		return nil
	}
	for _, at := range cutLine.FindAllStringSubmatchIndex(text, -1) {
		from, to := max(at[2], at[4]), max(at[3], at[5])
		spans = append(spans, cutKey(text[:to], from)...)
	}
	return spans
}

// MaskAll is [Masker.MaskAll] with the built-in rules alone.
func MaskAll(pointer any) { new(Masker).MaskAll(pointer) }

// LearnAll learns the secrets that MaskAll would find, so that they are masked in other data too.
func (m *Masker) LearnAll(pointer any) { m.scanAll(pointer, m) }

// scanAll has a masker remember the secrets in some data.
func (m *Masker) scanAll(pointer any, into *Masker) {
	var texts []string
	code := map[string][]string{} // Some rules apply only to certain paths.
	walk(reflect.ValueOf(pointer), field{}, func(f field, text string) string {
		texts = append(texts, text)
		if f.path != "" && slices.Contains([]string{"code", "suggestion", "lines", "patch"}, f.name) {
			code[f.path] = append(code[f.path], text)
		}
		return text
	})
	all := strings.Join(texts, "\n\x00\n") // No rule takes one string for the name of the next.
	into.remember(all, m.scan("", all))
	for path, lines := range code {
		text := strings.Join(lines, "\n")
		into.remember(text, m.scan(path, text))
	}
}

// A field says where a string stands in some data.
type field struct {
	// name is in lower case with no underscores, so that it is the same in Go and in JSON.
	name string
	// path is that of the file which the enclosing value is about, if any.
	path string
}

// enter returns the field with this name, and false if that identifies something.
func (f field) enter(name string) (field, bool) {
	switch f.name = strings.ReplaceAll(strings.ToLower(name), "_", ""); f.name {
	case "id", "path", "oldpath", "url", "fingerprint", "commit", "head", "base", "branch", "pull", "repository":
		return f, false
	}
	return f, true
}

// An editor returns what a string is to be replaced with.
type editor func(f field, text string) string

// walk edits each string in v. It writes only those that change.
func walk(v reflect.Value, f field, edit editor) {
	switch v.Kind() {
	case reflect.String:
		if edited := edit(f, v.String()); edited != v.String() && v.CanSet() {
			v.SetString(edited)
		}
	case reflect.Pointer:
		walk(v.Elem(), f, edit)
	case reflect.Struct:
		walkStruct(v, f, edit)
	case reflect.Slice:
		for i := 0; i < v.Len() && v.Type().Elem().Kind() != reflect.Uint8; i++ {
			walk(v.Index(i), f, edit)
		}
	case reflect.Map:
		for key, value := range v.Seq2() {
			if value.Kind() != reflect.String {
				walk(value, f, edit)
			} else if edited := edit(f, value.String()); edited != value.String() {
				v.SetMapIndex(key, reflect.ValueOf(edited).Convert(value.Type()))
			}
		}
	case reflect.Interface:
		if value, ok := v.Interface().(map[string]any); ok {
			walkJSON(value, f, edit)
		}
	default:
	}
}

func walkStruct(v reflect.Value, f field, edit editor) {
	about := v
	if finding := v.FieldByName("Finding"); finding.Kind() == reflect.Struct {
		about = finding
	}
	if path := about.FieldByName("Path"); path.Kind() == reflect.String {
		f.path = path.String()
	}
	for i := range v.NumField() {
		if inner, ok := f.enter(v.Type().Field(i).Name); ok && v.Type().Field(i).IsExported() {
			walk(v.Field(i), inner, edit)
		}
	}
	if v.CanSet() && v.Type() == reflect.TypeFor[models.Finding]() {
		if f := v.Addr().Interface().(*models.Finding); writesMask(f.Code, f.Suggestion) {
			f.Suggestion = ""
		}
	}
}

// walkJSON is walk for decoded JSON. It returns the edited value.
func walkJSON(value any, f field, edit editor) any {
	switch v := value.(type) {
	case string:
		if _, err := time.Parse(time.RFC3339, v); err != nil { // A time with a mask in it could not be read again.
			return edit(f, v)
		}
	case []any:
		for i := range v {
			v[i] = walkJSON(v[i], f, edit)
		}
	case map[string]any:
		finding, _ := v["finding"].(map[string]any)
		own, _ := v["path"].(string)
		findings, _ := finding["path"].(string)
		f.path = cmp.Or(own, findings, f.path)
		for _, name := range slices.Sorted(maps.Keys(v)) {
			if inner, ok := f.enter(name); ok {
				v[name] = walkJSON(v[name], inner, edit)
			}
		}
	}
	return value
}
