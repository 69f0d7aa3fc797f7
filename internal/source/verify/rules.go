package verify

import "sotto/internal/source/syntax"

// rules say how a language defines names. Each is a list that is separated by spaces. A place is written as the kind of
// a node, a dot, and the field of it that holds the name. It has nothing after the dot if the name is in no field.
//
// A way to define a name that is left out here disproves no claim, and so leaves it to the judge.
type rules struct {
	// ordered places define a name for what follows them in their scope, and hoisted places for all of it.
	// Own places define a name only within the node itself, as a loop does.
	ordered, hoisted, own string
	// patterns are the places between a name and one of those.
	patterns string
	// scopes are kinds of node. In unordered ones, every name is hoisted.
	scopes, unordered string
	// functions are the scopes whose code runs later, and so sees names that are defined below it.
	functions string
	// classes hold names that a method reaches only through self or this.
	classes string
	// closed scopes do not see the variables of those around them.
	closed string
}

func rulesFor(language syntax.Language) rules {
	switch language {
	case syntax.Go:
		return goRules()
	case syntax.Python:
		return pythonRules()
	case syntax.JavaScript, syntax.TypeScript, syntax.TSX:
		return scriptRules()
	case syntax.Java, syntax.CSharp:
		return javaRules()
	case syntax.Rust:
		return rustRules()
	case syntax.C, syntax.CPP:
		return cRules()
	case syntax.PHP:
		return phpRules()
	case syntax.Ruby:
		return rubyRules()
	case syntax.Kotlin:
		return kotlinRules()
	}
	return rules{}
}

func goRules() rules {
	return rules{
		ordered: "short_var_declaration.left var_spec.name const_spec.name range_clause.left receive_statement.left " +
			"parameter_declaration.name variadic_parameter_declaration.name",
		hoisted: "function_declaration.name type_spec.name type_alias.name type_parameter_declaration.name " +
			"import_spec.name import_spec.path",
		own:      "type_switch_statement.alias",
		patterns: "expression_list.",
		scopes: "block function_declaration method_declaration func_literal if_statement for_statement type_spec " +
			"expression_switch_statement type_switch_statement expression_case type_case default_case communication_case",
		unordered: "source_file",
	}
}

func pythonRules() rules {
	return rules{
		ordered: "assignment.left named_expression.name function_definition.name class_definition.name " +
			"import_statement.name import_from_statement.name parameters. lambda_parameters. as_pattern.alias",
		hoisted: "for_in_clause.left",
		own:     "for_statement.left",
		patterns: "pattern_list. tuple_pattern. list_pattern. list_splat_pattern. dictionary_splat_pattern. " +
			"default_parameter.name typed_parameter. typed_default_parameter.name aliased_import.alias dotted_name. " +
			"as_pattern_target.",
		// A block is no scope in Python, but what a branch or a loop assigns may be undefined after it.
		scopes: "block except_clause elif_clause list_comprehension set_comprehension dictionary_comprehension " +
			"generator_expression",
		functions: "function_definition lambda",
		classes:   "class_definition",
	}
}

func scriptRules() rules {
	return rules{
		ordered: "variable_declarator.name class_declaration.name abstract_class_declaration.name enum_declaration.name " +
			"formal_parameters.",
		hoisted: "function_declaration.name generator_function_declaration.name import_clause. namespace_import. " +
			"import_specifier.name import_specifier.alias import_require_clause. interface_declaration.name " +
			"type_alias_declaration.name type_parameter.name method_definition.name field_definition.property " +
			"public_field_definition.name",
		own: "for_in_statement.left catch_clause.parameter arrow_function.parameter function_expression.name",
		patterns: "object_pattern. array_pattern. rest_pattern. pair_pattern.value assignment_pattern.left " +
			"object_assignment_pattern.left required_parameter.pattern optional_parameter.pattern",
		scopes: "statement_block for_statement switch_body class_body object class_declaration interface_declaration " +
			"type_alias_declaration",
		functions: "function_declaration generator_function_declaration function_expression generator_function " +
			"arrow_function method_definition",
		classes: "class_body object",
	}
}

// javaRules are also those of C#.
func javaRules() rules {
	return rules{
		ordered: "variable_declarator.name formal_parameter.name catch_formal_parameter.name inferred_parameters. " +
			"resource.name parameter.name catch_declaration.name declaration_expression.name",
		hoisted: "class_declaration.name interface_declaration.name enum_declaration.name record_declaration.name " +
			"struct_declaration.name method_declaration.name enum_constant.name type_parameter. type_parameter.name " +
			"import_declaration. property_declaration.name local_function_statement.name using_directive.name",
		own:      "enhanced_for_statement.name foreach_statement.left lambda_expression.parameters",
		patterns: "scoped_identifier.name",
		scopes: "block constructor_body method_declaration constructor_declaration local_function_statement " +
			"lambda_expression for_statement catch_clause try_with_resources_statement using_statement switch_block " +
			"switch_body class_declaration interface_declaration record_declaration struct_declaration",
		unordered: "class_body interface_body enum_body declaration_list",
	}
}

func rustRules() rules {
	return rules{
		ordered: "let_declaration.pattern parameter.pattern closure_parameters. let_condition.pattern",
		hoisted: "function_item.name struct_item.name enum_item.name const_item.name static_item.name type_item.name " +
			"trait_item.name mod_item.name macro_definition.name type_parameter.name use_declaration.argument",
		own: "for_expression.pattern match_arm.pattern",
		patterns: "tuple_pattern. tuple_struct_pattern. struct_pattern. slice_pattern. mut_pattern. ref_pattern. " +
			"reference_pattern. match_pattern. field_pattern.pattern scoped_identifier.name use_as_clause.alias use_list. " +
			"scoped_use_list.list",
		scopes: "block declaration_list function_item closure_expression if_expression while_expression impl_item " +
			"struct_item enum_item trait_item",
		classes: "impl_item trait_item",
		closed:  "function_item mod_item",
	}
}

// cRules are also those of C++.
func cRules() rules {
	return rules{
		ordered: "declaration.declarator function_definition.declarator parameter_declaration.declarator " +
			"optional_parameter_declaration.declarator type_definition.declarator enumerator.name preproc_def.name " +
			"preproc_function_def.name alias_declaration.name field_declaration.declarator",
		own: "for_range_loop.declarator",
		patterns: "init_declarator.declarator pointer_declarator.declarator array_declarator.declarator " +
			"function_declarator.declarator reference_declarator. parenthesized_declarator. structured_binding_declarator.",
		scopes: "compound_statement function_definition for_statement if_statement while_statement switch_statement " +
			"catch_clause lambda_expression declaration_list",
		unordered: "field_declaration_list",
	}
}

func phpRules() rules {
	return rules{
		ordered: "assignment_expression.left simple_parameter.name variadic_parameter.name " +
			"static_variable_declaration.name property_promotion_parameter.name global_declaration. " +
			"anonymous_function_use_clause.",
		hoisted: "function_definition.name class_declaration.name interface_declaration.name method_declaration.name " +
			"namespace_use_clause. namespace_use_clause.alias",
		own:      "catch_clause.name",
		patterns: "list_literal. qualified_name. by_ref.",
		scopes: "compound_statement colon_block declaration_list function_definition method_declaration arrow_function " +
			"anonymous_function",
		classes: "declaration_list",
		closed:  "function_definition method_declaration anonymous_function",
	}
}

func rubyRules() rules {
	return rules{
		ordered: "assignment.left method_parameters. block_parameters. lambda_parameters. exception_variable. " +
			"class.name module.name",
		hoisted: "method.name",
		own:     "for.pattern",
		patterns: "left_assignment_list. optional_parameter.name keyword_parameter.name splat_parameter.name " +
			"hash_splat_parameter.name block_parameter.name destructured_parameter.",
		scopes:    "class module block do_block lambda",
		functions: "method singleton_method",
		closed:    "method singleton_method class module",
	}
}

func kotlinRules() rules {
	return rules{
		ordered:   "property_declaration. parameter. lambda_parameters. class_parameter.",
		hoisted:   "function_declaration.name class_declaration.name object_declaration.name type_parameter. import.",
		patterns:  "variable_declaration. multi_variable_declaration. qualified_identifier.",
		own:       "for_statement.",
		scopes:    "block function_declaration anonymous_function lambda_literal class_declaration",
		unordered: "source_file class_body",
	}
}
