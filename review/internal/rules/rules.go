// Package rules reads a team's rule files from the branch that a change goes into, and writes those that bear on some
// files into a prompt.
//
// reader.go finds the files, with frontmatter.go and imports.go. text.go writes them. If they are too long, it uses
// sections.go to split them and score.go to choose among the parts.
package rules

import (
	"context"
	"crypto/sha256"
	"fmt"
	"sync"
)

// A Tree is the files of a repository at one commit. Unless it is also a Lister, folders of rules are not read.
type Tree interface {
	// ReadFile returns a file by its slash-separated path, following symbolic links within the tree.
	// Its error may wrap fs.ErrNotExist or models.ErrTooLarge.
	ReadFile(ctx context.Context, path string) ([]byte, error)
}

// A Lister lists the files of a Tree.
type Lister interface {
	// Files returns the paths of the files under the folders, at any depth. A folder need not exist.
	Files(ctx context.Context, folders ...string) ([]string, error)
}

// A Counter counts tokens. It must be safe for concurrent use.
type Counter interface {
	Count(text string) int
}

// A File is one of the files that a prompt shows.
type File struct {
	// Code is the text of the file's changed lines.
	Path, Code string
	Rules      Set
}

// A Set is the rules that hold for one file, from the root's to its own folder's.
type Set struct{ rules []*rule }

// Empty reports whether no rule holds for the file.
func (s Set) Empty() bool { return len(s.rules) == 0 }

// Digest returns a text that changes if and only if the rules do.
func (s Set) Digest() string {
	h := sha256.New()
	for _, r := range s.rules {
		fmt.Fprintf(h, "%q %q %x\n", r.name, r.topic, r.sum)
	}
	return fmt.Sprintf("%x", h.Sum(nil))
}

// A rule is a document, with the conditions under which it holds.
type rule struct {
	*document
	scope scope
	// topic, if set, describes a rule that is shown only with code on that topic.
	topic string
	// forReview is true of REVIEW.md, what it imports, and the policy's instructions.
	forReview bool
}

// A document is the text of one file of rules.
type document struct {
	// name is the file's path, and is empty for the policy's instructions.
	name, text string
	// sum is the same for documents that are copies of each other.
	sum    [sha256.Size]byte
	fields frontMatter
	// outline splits the text the first time that it is called.
	outline func() *outline
}

func newDocument(name, text string, counter Counter) *document {
	return &document{
		name: name, text: text, sum: sha256.Sum256([]byte(text)),
		outline: sync.OnceValue(func() *outline { return newOutline(text, counter) }),
	}
}
