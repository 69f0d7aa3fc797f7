package promises

import (
	"cmp"
	"go/ast"
	"go/types"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
)

// documents says where the type of each JSON document is declared. The names are pinned, and the places are not.
func documents() map[string]string {
	return map[string]string{
		"report": "models Report", "plan": "models Plan", "sarif": "internal/render sarifLog",
		"fix": "internal/fix/record Record", "walk": "internal/walkthrough Walk", "walk-answer": "internal/walkthrough Answer",
		"doctor": "internal/doctor Report", "eval": "internal/eval Report", "case": "internal/eval Case",
		"stats": "internal/cli statsReport", "learned": "internal/cli lessonList", "reports": "internal/store Record",
		"training-message": "internal/learned/export message",

		"http-review-request": "internal/server parseRequest req", "http-review": "internal/server reviewed",
		"http-result": "internal/server result", "http-readyz": "internal/server readyz answer", "http-probe": "internal/connect Probe",

		"stored-marker": "internal/publish marker", "stored-calibration": "internal/calibration Calibration",
		"stored-lesson": "internal/learned Lesson", "stored-outcome": "internal/outcome Pull", "stored-diff": "internal/store Diff",
		"stored-job": "internal/queue args", "stored-progress": "internal/queue Progress", "stored-answer": "review answer",
	}
}

// foreign matches the files whose JSON is a forge's, a model's or a model server's, and so no promise of ours.
const foreign = "sotto/{forge/**,inference/**,review/schema.go,internal/{forges,modelhub}/**}"

func (p *program) jsonFields(t *testing.T) (lines []string) {
	w := newWalk("json")
	for name, place := range documents() {
		lines = append(lines, w.fields(name, p.declared(t, place))...)
	}
	for _, files := range p.files {
		for node := range nodes[*ast.StructType](files...) {
			fields, at := p.info.TypeOf(node).(*types.Struct), p.positions.Position(node.Pos())
			if w.isTagged(fields) && !w.seen[fields] && !doublestar.MatchUnvalidated(foreign, at.Filename) {
				t.Errorf("%s: this type's JSON is in no pinned document; add it to this test's documents, or to foreign", at)
			}
		}
	}
	return lines
}

// A walk lists the fields that a type has when it is encoded.
type walk struct {
	tag  string
	seen map[*types.Struct]bool
}

func newWalk(tag string) walk { return walk{tag, map[*types.Struct]bool{}} }

func (w walk) isTagged(s *types.Struct) bool {
	for i := range s.NumFields() {
		if _, ok := reflect.StructTag(s.Tag(i)).Lookup(w.tag); ok {
			return true
		}
	}
	return false
}

func (w walk) fields(path string, t types.Type) []string {
	if named, ok := t.(*types.Named); ok && named.Obj().Pkg() != nil && !strings.HasPrefix(named.Obj().Pkg().Path(), "sotto/") {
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
		return w.object(path, inner)
	default:
		return append(values(path, t), path+" "+spell(inner))
	}
}

func (w walk) object(path string, s *types.Struct) (lines []string) {
	w.seen[s] = true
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

// values lists the constants of an internal type. An exported type's are pinned as Go names.
func values(path string, t types.Type) (lines []string) {
	if named, ok := t.(*types.Named); ok && named.Obj().Pkg() != nil && isInternal(named.Obj().Pkg()) {
		for _, c := range constants(named.Obj().Pkg()) {
			if c.Type() == t {
				lines = append(lines, path+" = "+c.Val().ExactString())
			}
		}
	}
	return lines
}
