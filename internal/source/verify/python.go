package verify

import (
	"slices"

	"sotto/internal/source/syntax"
)

// isLocalOf reports whether a scope is a Python function that assigns the name. The name is then its own throughout,
// and a definition outside it does not help.
func (o *occurrences) isLocalOf(scope, use syntax.Node) bool {
	if o.tree.Language != syntax.Python || scope.Kind() != "function_definition" || o.onSelf[use] ||
		!holds(scope.Field("body"), use) {
		return false
	}
	within := func(n syntax.Node, kinds string) bool { return holds(scope, n) && among(kinds, n.Parent().Kind()) }
	if slices.ContainsFunc(
		o.others,
		func(n syntax.Node) bool { return within(n, "global_statement nonlocal_statement") },
	) {
		return false
	}
	return slices.ContainsFunc(o.bindings, func(b *binding) bool { return holds(scope, b.scope) }) ||
		slices.ContainsFunc(o.uses, func(n syntax.Node) bool { return within(n, "augmented_assignment") && !isRead(n) })
}

// joinBranches widens the scope of a name that every branch of an if or a try defines, to the code after it.
func (o *occurrences) joinBranches() {
	for _, b := range o.bindings {
		for b.scope.Kind() == "block" {
			statement := b.scope.Parent()
			if among(clauseKinds, statement.Kind()) {
				statement = statement.Parent()
			}
			if !o.isDefinedAfter(statement) {
				break
			}
			// The branch keeps the definition that it has, and the code after the statement gains one.
			after := &binding{
				name: b.name, declaration: b.declaration, scope: o.scopeAround(statement), from: statement.EndByte(),
			}
			if slices.ContainsFunc(o.bindings, func(other *binding) bool { return *other == *after }) {
				break
			}
			o.bindings, b = append(o.bindings, after), after
		}
	}
	slices.SortStableFunc(o.bindings, func(a, b *binding) int { return a.from - b.from })
}

// isDefinedAfter reports whether each way through an if or a try either defines the name or leaves.
func (o *occurrences) isDefinedAfter(statement syntax.Node) bool {
	if !among("if_statement try_statement", statement.Kind()) {
		return false
	}
	isTry := statement.Kind() == "try_statement"
	complete := isTry
	for _, part := range statement.Children() {
		block, kind := part, part.Kind()
		if among(clauseKinds, kind) {
			block = lastChild(part)
		}
		if block.Kind() != "block" || isTry && among("else_clause finally_clause", kind) {
			continue
		}
		complete = complete || kind == "else_clause"
		leaves := among("return_statement raise_statement continue_statement break_statement", lastChild(block).Kind())
		if !leaves && !slices.ContainsFunc(o.bindings, func(b *binding) bool { return b.scope == block }) {
			return false
		}
	}
	return complete
}

// lastChild passes over comments.
func lastChild(n syntax.Node) (last syntax.Node) {
	for _, child := range n.Children() {
		if !child.IsExtra() {
			last = child
		}
	}
	return last
}
