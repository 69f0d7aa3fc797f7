package malformed

import (
	"fmt"

	"sotto/internal/source/syntax"
)

// acceptedMistake finds what a grammar accepts and its language does not, in a tree with no error.
func acceptedMistake(tree *syntax.Tree) *Error {
	var mistakeAt func(syntax.Node) string
	switch tree.Language {
	case syntax.Python:
		mistakeAt = misorderedList
	case syntax.JavaScript, syntax.TSX:
		mistakeAt = mismatchedTag
	case syntax.Ruby:
		mistakeAt = strayEnd
	default:
		return nil
	}
	for n := range tree.Root.All() {
		if message := mistakeAt(n); message != "" {
			return &Error{Line: n.StartLine(), Message: message}
		}
	}
	return nil
}

// misorderedList holds Python's parameters and arguments to their order.
func misorderedList(list syntax.Node) string {
	if list.Kind() != "parameters" && list.Kind() != "argument_list" {
		return ""
	}
	afterValue := false
	for _, item := range list.Children() {
		switch kind := item.Kind(); {
		case item.IsExtra(), among("list_splat dictionary_splat positional_separator", kind):
		case among("default_parameter typed_default_parameter keyword_argument", kind):
			afterValue = true
		case list.Kind() == "parameters" && item.Text()[0] == '*': // The parameters after it are given by name.
			return ""
		case afterValue && list.Kind() == "parameters":
			return "a parameter with no default follows one that has a default"
		case afterValue && item.Text()[0] != '*':
			return "an argument with no name follows one that has a name"
		}
	}
	return ""
}

func mismatchedTag(n syntax.Node) string {
	if n.Kind() != "jsx_closing_element" {
		return ""
	}
	if opened, closed := n.Parent().Field("open_tag").Field("name").Text(), n.Field("name").Text(); opened != closed {
		return fmt.Sprintf("`</%s>` closes `<%s>`", closed, opened)
	}
	return ""
}

func strayEnd(n syntax.Node) string {
	if n.Kind() == "identifier" && n.Text() == "end" && n.Parent().Kind() == "program" {
		return "an `end` closes nothing"
	}
	return ""
}
