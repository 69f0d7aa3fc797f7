package syntax

import (
	"slices"
	"strings"
)

// kinds is a set of node kinds.
type kinds []string

func kindsOf(text string) kinds { return strings.Fields(text) }

func (k kinds) has(n Node) bool { return slices.Contains(k, n.Kind()) }

// A vocabulary says what part the kinds of node of one grammar play.
type vocabulary struct {
	// functions may have a name or not. extensions add methods to a type that is defined elsewhere.
	functions, types, extensions, namespaces kinds
	// bindings give a name to a value, which may be a function. assignments count only if it is one.
	bindings, assignments kinds
	// wrappers are parents that belong to a definition, such as the statement that exports it.
	wrappers kinds
	// bodies and parameters are for the nodes that have no field of that name.
	bodies, parameters kinds
	decorators         kinds
	imports            kinds
	// memberMarks stand between a name and its qualifier.
	memberMarks kinds
	// constructor is the name of the method that makes an object, unless it is that of the class.
	constructor string
}

func vocabularyOf(language Language) vocabulary {
	switch language {
	case Go:
		return vocabulary{
			functions: kindsOf("function_declaration method_declaration method_elem func_literal"),
			types:     kindsOf("type_spec type_alias"), namespaces: kindsOf("package_clause"),
			bindings: kindsOf("const_spec var_spec"), imports: kindsOf("import_declaration"), memberMarks: kindsOf("."),
		}
	case Python:
		return vocabulary{
			functions: kindsOf("function_definition lambda"), types: kindsOf("class_definition"),
			bindings: kindsOf("assignment"), wrappers: kindsOf("decorated_definition"), decorators: kindsOf("decorator"),
			imports:     kindsOf("import_statement import_from_statement future_import_statement"),
			memberMarks: kindsOf("."), constructor: "__init__",
		}
	case JavaScript, TypeScript, TSX:
		return vocabulary{
			functions: kindsOf(`function_declaration generator_function_declaration function_expression generator_function
				arrow_function method_definition function_signature method_signature abstract_method_signature`),
			types: kindsOf(`class_declaration abstract_class_declaration class interface_declaration enum_declaration
				type_alias_declaration`),
			namespaces:  kindsOf("internal_module"),
			bindings:    kindsOf("variable_declarator field_definition public_field_definition"),
			assignments: kindsOf("assignment_expression pair"),
			wrappers:    kindsOf("export_statement lexical_declaration variable_declaration ambient_declaration"),
			decorators:  kindsOf("decorator"), imports: kindsOf("import_statement"),
			memberMarks: kindsOf(". ?. optional_chain"), constructor: "constructor",
		}
	case Java:
		return vocabulary{
			functions: kindsOf("method_declaration constructor_declaration compact_constructor_declaration lambda_expression"),
			types: kindsOf(`class_declaration interface_declaration enum_declaration record_declaration
				annotation_type_declaration`),
			bindings: kindsOf("variable_declarator enum_constant"), wrappers: kindsOf("field_declaration constant_declaration"),
			decorators: kindsOf("annotation marker_annotation"), imports: kindsOf("import_declaration"),
			memberMarks: kindsOf(". ::"),
		}
	case Kotlin:
		return vocabulary{
			functions: kindsOf(`function_declaration secondary_constructor anonymous_function anonymous_initializer
				lambda_literal getter setter`),
			types: kindsOf("class_declaration object_declaration type_alias"), bindings: kindsOf("property_declaration"),
			bodies:     kindsOf("function_body block class_body enum_class_body"),
			parameters: kindsOf("function_value_parameters primary_constructor"), decorators: kindsOf("annotation"),
			imports: kindsOf("import"), memberMarks: kindsOf(". ?. ::"), constructor: "constructor",
		}
	case CSharp:
		return vocabulary{
			functions: kindsOf(`method_declaration constructor_declaration destructor_declaration operator_declaration
				local_function_statement delegate_declaration accessor_declaration lambda_expression`),
			types:    kindsOf("class_declaration struct_declaration interface_declaration enum_declaration record_declaration"),
			bindings: kindsOf("variable_declarator property_declaration enum_member_declaration"),
			wrappers: kindsOf("variable_declaration field_declaration"), parameters: kindsOf("parameter_list"),
			decorators: kindsOf("attribute_list"), imports: kindsOf("using_directive"), memberMarks: kindsOf(". ::"),
		}
	case Rust:
		return vocabulary{
			functions:  kindsOf("function_item function_signature_item macro_definition closure_expression"),
			types:      kindsOf("struct_item enum_item union_item trait_item type_item"),
			extensions: kindsOf("impl_item"), namespaces: kindsOf("mod_item"),
			bindings: kindsOf("const_item static_item enum_variant"), bodies: kindsOf("macro_rule"),
			decorators: kindsOf("attribute_item"), imports: kindsOf("use_declaration extern_crate_declaration"),
			memberMarks: kindsOf(". ::"),
		}
	case C, CPP:
		return vocabulary{
			functions: kindsOf("function_definition preproc_function_def lambda_expression"),
			types: kindsOf(
				"struct_specifier union_specifier enum_specifier class_specifier type_definition alias_declaration",
			),
			namespaces:  kindsOf("namespace_definition"),
			bindings:    kindsOf("declaration field_declaration preproc_def enumerator"),
			wrappers:    kindsOf("template_declaration"),
			bodies:      kindsOf("preproc_arg"),
			decorators:  kindsOf("attribute_declaration"),
			imports:     kindsOf("preproc_include using_declaration"),
			memberMarks: kindsOf(". -> ::"),
		}
	case PHP:
		return vocabulary{
			functions: kindsOf("function_definition method_declaration anonymous_function arrow_function"),
			types:     kindsOf("class_declaration interface_declaration trait_declaration enum_declaration"),
			bindings:  kindsOf("const_element enum_case"), wrappers: kindsOf("const_declaration"),
			decorators: kindsOf("attribute_list"), imports: kindsOf("namespace_use_declaration"),
			memberMarks: kindsOf("-> ?-> ::"), constructor: "__construct",
		}
	case Ruby:
		return vocabulary{
			functions: kindsOf("method singleton_method do_block block"), types: kindsOf("class module"),
			bindings: kindsOf("assignment"), memberMarks: kindsOf(". &. ::"), constructor: "initialize",
		}
	}
	return vocabulary{}
}

// The kinds below mean the same in every grammar that has them.

func isName(n Node) bool {
	return n.IsNamed() && n.IsLeaf() && n.EndByte() > n.StartByte() &&
		(strings.Contains(n.Kind(), "identifier") || n.is("name", "constant"))
}

// IsComment reports whether the node is a comment.
func (n Node) IsComment() bool { return n.IsNamed() && strings.HasSuffix(n.Kind(), "comment") }

// IsString reports whether the node is a string or a regular expression, or a part of one.
func (n Node) IsString() bool {
	return n.IsNamed() && (strings.Contains(n.Kind(), "string") || n.is("heredoc_body", "heredoc", "nowdoc", "regex"))
}

func (n Node) is(kinds ...string) bool { return slices.Contains(kinds, n.Kind()) }

// siblingBefore returns the child of n's parent that comes before it, comments aside, or the zero Node.
func (n Node) siblingBefore() Node {
	for parent := n.Parent(); !parent.IsZero() && n.index > parent.index+1; {
		for n.index--; n.Parent() != parent; {
			n = n.Parent()
		}
		if !n.IsComment() {
			return n
		}
	}
	return Node{}
}

// siblingAfter returns the child of n's parent that comes after it, comments aside, or the zero Node.
func (n Node) siblingAfter() Node {
	for end := n.Parent().record().after; n.record().after < end; {
		if n.index = n.record().after; !n.IsComment() {
			return n
		}
	}
	return Node{}
}

// childOf returns the first named child of one of some kinds, or the zero Node.
func (n Node) childOf(k kinds) Node {
	for child := range n.children() {
		if child.IsNamed() && k.has(child) {
			return child
		}
	}
	return Node{}
}
