package syntax

import (
	"iter"
	"strings"
)

// A Token is a word, a mark, a string or a comment. One that has several lines is given as a token for each.
type Token struct {
	Text string
	Line int
	// Starts is the kind of the largest node that starts with it, short of the root.
	Starts          string
	Comment, Import bool
}

// Tokens returns all of the file's text but the white space between tokens.
func (t *Tree) Tokens() []Token {
	var all []Token
	add := func(text string, like Token) {
		for like.Text = range strings.SplitSeq(text, "\n") {
			all = append(all, like)
			like.Line++
		}
	}
	v, end, importEnd := vocabularyOf(t.Language), 0, 0
	addGap := func(upTo int) { // A grammar may leave a token out of the tree.
		gap := t.Source[end:max(end, upTo)]
		if text := strings.TrimSpace(gap); text != "" {
			add(text, Token{Line: t.lineOf(uint32(end + strings.Index(gap, text)))})
		}
	}
	noteImport := func(n Node) bool {
		if v.isImport(n) {
			importEnd = n.EndByte()
		}
		return false
	}
	for n := range t.Root.tokens(noteImport) {
		addGap(n.StartByte())
		end = max(end, n.EndByte())
		if strings.TrimSpace(n.Text()) != "" || n.IsNamed() && n.Text() != "" && n != t.Root {
			add(strings.TrimSuffix(n.Text(), "\n"), Token{
				Line: n.StartLine(), Starts: largestFrom(n).Kind(), Comment: n.IsComment(), Import: n.StartByte() < importEnd,
			})
		}
	}
	addGap(len(t.Source))
	return all
}

func largestFrom(n Node) Node {
	for !n.Parent().Parent().IsZero() && n.Parent().StartByte() == n.StartByte() {
		n = n.Parent()
	}
	return n
}

// tokens yields the leaves under a node, and its strings and comments whole. It leaves out the nodes that skip accepts.
func (n Node) tokens(skip func(Node) bool) iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for at, end := n, n.record().after; at.index < end; {
			switch {
			case skip(at):
				at.index = at.record().after
			case !at.IsLeaf() && !at.IsString() && !at.IsComment():
				at.index++
			case !yield(at):
				return
			default:
				at.index = at.record().after
			}
		}
	}
}
