package namespaces

import (
	"cmp"
	"strings"

	"sotto/internal/check/references/symbols"
	"sotto/internal/source/syntax"
)

// readPHP follows the classes that a file needs in order to run. A "use" line alone loads nothing.
func readPHP(f *symbols.File, root syntax.Node) {
	aliases := map[string]string{}
	for _, n := range symbols.Parts(root) {
		switch n.Kind() {
		case "namespace_definition":
			if f.Package != "" || !n.Field("body").IsZero() {
				f.Package = ""
				return // The file may have several namespaces.
			}
			f.Package = dotted(n.Field("name").Text())
		case "namespace_use_declaration":
			readUses(n, aliases)
		case "class_declaration", "interface_declaration", "trait_declaration", "enum_declaration":
			declare(f, n.Field("name"))
		}
	}
	if strings.Contains(root.Text(), "_exists(") {
		return // The file may ask whether a class is there before it uses it.
	}
	root.Walk(func(n syntax.Node) bool {
		if symbols.Among("name qualified_name", n.Kind()) && isNeededClass(n) {
			name := dotted(n.Text())
			first, _, _ := strings.Cut(name, ".")
			if strings.HasPrefix(n.Text(), `\`) && !strings.Contains(name, ".") {
				name = "." + name
			} else if !strings.HasPrefix(n.Text(), `\`) {
				name = cmp.Or(aliases[first], f.Package+"."+first) + name[len(first):]
			}
			f.Import(name, n)
		}
		return true
	})
}

func dotted(name string) string { return strings.Trim(strings.ReplaceAll(name, `\`, "."), ".") }

func readUses(n syntax.Node, aliases map[string]string) {
	prefix := dotted(symbols.OfKind(n, "namespace_name").Text())
	for _, clause := range symbols.Parts(cmp.Or(n.Field("body"), n)) {
		full := strings.TrimPrefix(prefix+"."+dotted(symbols.First(clause).Text()), ".")
		if !strings.Contains(full, ".") {
			full = "." + full
		}
		aliases[cmp.Or(clause.Field("alias").Text(), full[strings.LastIndex(full, ".")+1:])] = full
	}
}

func isNeededClass(name syntax.Node) bool {
	switch parent := name.Parent(); parent.Kind() {
	case "object_creation_expression", "base_clause", "class_interface_clause", "use_declaration":
		return true
	case "scoped_call_expression", "class_constant_access_expression":
		return name == symbols.First(parent) && !strings.HasSuffix(parent.Text(), "::class")
	default:
		return false
	}
}
