package secret

import (
	"reflect"
	"slices"
	"strings"

	"sotto/models"
)

// MaskAll masks every string in the data that pointer leads to, in place. A value that a rule
// matches in one string is masked in the others too. Fields that identify something are left as they are.
// A finding loses its suggestion if that would write a mask into the code.
func (m *Masker) MaskAll(pointer any) {
	var texts []string
	walk(reflect.ValueOf(pointer), func(text string) string {
		texts = append(texts, text)
		return text
	})
	local, maskOf := &Masker{}, m.namer("")
	all := strings.Join(texts, "\n\x00\n") // No rule takes one string for the name of the next.
	local.remember(all, m.scan("", all))
	walk(reflect.ValueOf(pointer), func(text string) string {
		return replace(text, merge(slices.Concat(local.learnedSpans(text), m.learnedSpans(text), keyLines(text))), maskOf)
	})
}

// MaskAll is [Masker.MaskAll] with the built-in rules alone.
func MaskAll(pointer any) { new(Masker).MaskAll(pointer) }

func identifies(field string) bool {
	switch field {
	case "ID", "Path", "OldPath", "URL", "Fingerprint", "Commit", "Head", "Base", "Branch", "Pull", "Repository":
		return true
	}
	return false
}

// walk replaces each string in v with what edit makes of it. It writes only those that change.
func walk(v reflect.Value, edit func(string) string) {
	switch v.Kind() {
	case reflect.String:
		if edited := edit(v.String()); edited != v.String() && v.CanSet() {
			v.SetString(edited)
		}
	case reflect.Pointer:
		walk(v.Elem(), edit)
	case reflect.Struct:
		walkStruct(v, edit)
	case reflect.Slice:
		for i := 0; i < v.Len() && v.Type().Elem().Kind() != reflect.Uint8; i++ {
			walk(v.Index(i), edit)
		}
	case reflect.Map:
		for key, value := range v.Seq2() {
			if value.Kind() != reflect.String {
				walk(value, edit)
			} else if edited := edit(value.String()); edited != value.String() {
				v.SetMapIndex(key, reflect.ValueOf(edited).Convert(value.Type()))
			}
		}
	default:
	}
}

func walkStruct(v reflect.Value, edit func(string) string) {
	for i := range v.NumField() {
		if field := v.Type().Field(i); field.IsExported() && !identifies(field.Name) {
			walk(v.Field(i), edit)
		}
	}
	if v.CanSet() && v.Type() == reflect.TypeFor[models.Finding]() {
		if f := v.Addr().Interface().(*models.Finding); writesMask(f.Code, f.Suggestion) {
			f.Suggestion = ""
		}
	}
}
