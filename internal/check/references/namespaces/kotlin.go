package namespaces

import (
	"cmp"
	"regexp"

	"sotto/internal/check/references/symbols"
	"sotto/internal/source/syntax"
)

// topLevelName matches an import up to its first class, after which come that class's members.
var topLevelName = regexp.MustCompile(`^([a-z_]\w*\.)+\w+`)

// readKotlin follows only imports. A bare name can come from any receiver that is in scope.
func readKotlin(f *symbols.File, root syntax.Node) {
	for _, n := range symbols.Parts(root) {
		switch n.Kind() {
		case "package_header":
			f.Package = symbols.First(n).Text()
		case "import":
			if name := topLevelName.FindString(symbols.First(n).Text()); name != "" && !symbols.Has(n, "*") {
				f.Import(name, n)
			}
		case "class_declaration", "object_declaration", "function_declaration", "type_alias":
			declare(f, cmp.Or(n.Field("name"), n.Field("type")))
		case "property_declaration":
			declare(f, symbols.OfKind(symbols.OfKind(n, "variable_declaration"), "identifier"))
		}
	}
}
