package related

import (
	"regexp"
	"slices"
	"strings"

	"sotto/internal/source/syntax"
)

// maxFollowed is how far below a call the first use of its result is looked for.
const maxFollowed = 15

// A site is a use, with what the code does with its result and its errors.
type site struct {
	use
	// used is false if the result is dropped, checked is true if it is tested, and passedOn if it is only returned.
	used, checked, passedOn bool
	// following holds the lines that first use the result, and handlers those that catch errors.
	following, handlers []int
}

var check = regexp.MustCompile(`\b(?:if|elif|unless|while|switch|match|assert\w*|or|and)\b|\?|\|\||&&`)

func (u use) site() site {
	at := site{use: u, used: true}
	call := u.node()
	if u.Call {
		for !call.IsZero() && !isCall(call) {
			call = call.Parent()
		}
	}
	for oneOf(call.Parent().Kind(), "await", "await_expression") {
		call = call.Parent()
	}
	at.passedOn = slices.Contains(returnKinds, call.Parent().Kind()) || isImplicitResult(call) ||
		call.Parent().Kind() == "expression_list" && call.Parent().Parent().Kind() == "return_statement"
	at.used = at.passedOn || !oneOf(call.Parent().Kind(), "expression_statement", "go_statement", "defer_statement",
		"block", "module", "program", "body_statement", "statements", "then")
	at.handlers = handlersOf(call)
	line := u.in.line(u.First)
	last := u.Last + maxFollowed
	if f := u.in.functionAt(u.First); f.Name != "" {
		last = min(last, f.Last)
	}
	for _, name := range assignedIn(line[:max(0, indexWord(line, u.Name))]) {
		lines := u.in.Names[name]
		if i, _ := slices.BinarySearch(lines, u.Last+1); i < len(lines) && lines[i] <= last && name != "_" {
			at.following = append(at.following, lines[i])
		}
	}
	at.checked = at.passedOn || slices.ContainsFunc(append(at.following, u.First, u.Last), func(n int) bool {
		return check.MatchString(u.in.line(n))
	})
	return at
}

func isCall(n syntax.Node) bool {
	kind := n.Kind()
	return strings.Contains(kind, "call") || strings.Contains(kind, "invocation") ||
		oneOf(kind, "new_expression", "object_creation_expression", "jsx_opening_element", "jsx_self_closing_element")
}

// node returns the node of the use's name.
func (u use) node() (name syntax.Node) {
	u.in.walk(syntax.Lines{First: u.First, Last: u.First}, func(n syntax.Node) bool {
		if name.IsZero() && n.IsLeaf() && n.Text() == u.Name && n.FieldName() != "left" {
			name = n
		}
		return name.IsZero()
	})
	return name
}

// handlersOf returns the lines that start the nearest handlers of a call's errors within its function.
func handlersOf(call syntax.Node) (lines []int) {
	for n := call; !n.IsZero() && len(lines) == 0 && !slices.Contains(functionKinds, n.Kind()); n = n.Parent() {
		if kind := n.Kind(); !strings.HasPrefix(kind, "try_") && !oneOf(kind, "begin", "body_statement") {
			continue
		}
		for _, child := range n.Children() {
			if slices.Contains(handlerKinds, child.Kind()) && child.StartByte() > call.StartByte() {
				lines = append(lines, child.StartLine())
			}
		}
	}
	return lines
}

// lines returns the lines of the use and of what follows from it. A line that opens a block comes with the next.
func (at site) lines(withErrors bool) []int {
	lines := numbersOf(at.Lines, maxCallLines/2)
	others := append([]int{at.Last}, at.following...)
	if withErrors {
		others = append(others, at.handlers...)
	}
	for _, n := range others {
		lines = append(lines, n)
		if line := strings.TrimSpace(at.in.line(n)); strings.HasSuffix(line, "{") || strings.HasSuffix(line, ":") {
			lines = append(lines, n+1)
		}
	}
	return lines
}

func (at site) text() string { return at.in.pick(at.lines(true), 2*maxCallLines) }

// describe says what a use does, as in "where send calls find_user".
func (u use) describe() string {
	verb := "uses "
	if u.Call {
		verb = "calls "
	}
	if f := u.in.functionAt(u.First); f.Name != "" {
		return "where " + f.Name + " " + verb + u.Name
	}
	return verb + u.Name
}
