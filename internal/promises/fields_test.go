package promises

import (
	"cmp"
	"go/types"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// documents says where the type of each JSON document is declared. The names are pinned, and the places are not.
func documents() map[string]string {
	return map[string]string{
		"report": "models Report", "plan": "models Plan", "sarif": "internal/render sarifLog",
		"fix": "internal/fixrecord Record", "walk": "internal/walk Walkthrough", "walk-answer": "internal/walk Answer",
		"doctor": "internal/doctor Report", "eval": "internal/eval Report", "case": "internal/eval Case",
		"stats": "internal/cli statsReport", "learned": "internal/cli lessonList", "reports": "internal/store ReportInfo",
		"training-message": "internal/eval/export message",

		"http-review-request": "internal/serve/server parseRequest req",
		"http-review":         "internal/serve/server reviewResponse",
		"http-result":         "internal/serve/server statusResponse", "http-readyz": "internal/serve/server readyz answer",
		"http-probe": "internal/serve/connect Probe",

		"stored-marker": "internal/publish/marker Marker", "stored-calibration": "internal/calibration Calibration",
		"stored-lesson": "internal/feedback/learned Lesson", "stored-outcome": "internal/feedback/outcome Pull",
		"stored-diff": "internal/store Diff",
		"stored-job":  "internal/serve/queue args", "stored-progress": "internal/serve/queue Progress",
	}
}

func (p *program) jsonFields(t *testing.T) (lines []string) {
	for name, place := range documents() {
		lines = append(lines, walk{tag: "json"}.fields(name, p.declared(t, place))...)
	}
	return lines
}

// A walk lists the fields that a type has when it is encoded, under the names in one kind of struct tag.
type walk struct {
	tag string
	// inside holds the structs that enclose the one at hand, since a type may hold itself.
	inside []*types.Struct
}

func (w walk) fields(path string, t types.Type) []string {
	if named, ok := t.(*types.Named); ok && named.Obj().Pkg() != nil &&
		!strings.HasPrefix(named.Obj().Pkg().Path(), "sotto/") {
		return []string{path + " " + spell(t)}
	}
	switch inner := t.Underlying().(type) {
	case *types.Pointer:
		return append(w.fields(path, inner.Elem()), path+" nullable")
	case *types.Slice:
		return w.fields(path+"[]", inner.Elem())
	case *types.Array:
		return w.fields(path+"[]", inner.Elem())
	case *types.Map:
		return w.fields(path+".*", inner.Elem())
	case *types.Struct:
		if slices.Contains(w.inside, inner) {
			return []string{path + " as its parent"}
		}
		w.inside = append(slices.Clone(w.inside), inner)
		return w.object(path, inner)
	default:
		return append(values(path, t), path+" "+spell(inner))
	}
}

func (w walk) object(path string, s *types.Struct) (lines []string) {
	for i, field := range slices.Collect(s.Fields()) {
		name, options, _ := strings.Cut(reflect.StructTag(s.Tag(i)).Get(w.tag), ",")
		below := path + "." + cmp.Or(name, field.Name())
		switch {
		case name == "-":
		case field.Embedded() && name == "":
			lines = append(lines, w.fields(path, field.Type())...)
		case !field.Exported():
		case options != "":
			lines = append(lines, w.fields(below+"("+options+")", field.Type())...)
		default:
			lines = append(lines, w.fields(below, field.Type())...)
		}
	}
	return lines
}

// values lists the constants of a type. Those of an importable type, which many documents share, are listed only
// for the report and the settings.
func values(path string, t types.Type) (lines []string) {
	listsAll := strings.HasPrefix(path, "report.") || strings.HasPrefix(path, "type ")
	if named, ok := t.(*types.Named); ok && named.Obj().Pkg() != nil && (listsAll || isInternal(named.Obj().Pkg())) {
		for _, c := range constants(named.Obj().Pkg()) {
			if c.Type() == t {
				lines = append(lines, path+" = "+c.Val().ExactString())
			}
		}
	}
	return lines
}
