// Package chunker turns a diff into pieces that fit a model's window.
//
// [Parse] reads a patch. [Select] says which lines of its files a model should
// read, and why any file is skipped. [Split] cuts a file into chunks: every changed
// line is in exactly one, and none is over the token budget.
//
// A file stays in one chunk if it can. With a [Source], each change comes with
// its enclosing function or, failing that, ten lines on either side. Over
// budget or [Options.ExtraContext], the context shrinks first. A file that is still
// over budget is cut between hunks, and last of all inside one,
// where removed lines stay with their replacements.
//
// Later versions may add fields to any struct, so name the fields in a literal.
// They add no method to an interface.
package chunker

import (
	"context"

	"sotto/models"
)

// A Counter counts tokens. It must be safe for concurrent use. Text is counted
// a line at a time, so whole lines must cost no more together than apart.
type Counter interface {
	Count(text string) int
}

// A Source is the repository that a change belongs to. Whatever it cannot
// supply is done without.
type Source interface {
	// ReadFile returns a file as it is after the change, or fs.ErrNotExist.
	// Like ReadOldFile, it should pass the content through DecodeText.
	ReadFile(ctx context.Context, path string) ([]byte, error)
	// ReadOldFile returns a file as it was before the change.
	ReadOldFile(ctx context.Context, path string) ([]byte, error)
	// Functions returns the first and last new-side line, from 1, of each function
	// around the file's changes. Split does not ask about Go, which it parses.
	// Ranges may nest, with the outer one first. A change is shown with the outermost,
	// under a heading that is the first line of the innermost.
	Functions(ctx context.Context, file models.File) ([][2]int, error)
}

// A Tree is the files of a repository at one commit.
type Tree interface {
	// ReadFile returns a file by its slash-separated path, or fs.ErrNotExist.
	ReadFile(ctx context.Context, path string) ([]byte, error)
}

// A FolderTree is a Tree that also knows its folders. Only with one can a new
// file be skipped for lying in a vendored folder.
type FolderTree interface {
	Tree
	HasFolder(ctx context.Context, path string) bool
}

// Options are the settings of Skip and Split.
type Options struct {
	// Budget is the most tokens that a chunk may have. Split needs it, and Counter.
	Budget  int
	Counter Counter
	// ExtraContext, if set, returns the most tokens that a chunk may spend on context beyond three lines
	// around each change. It is given the tokens that the chunk takes without that.
	ExtraContext func(tokens int) int
	// Source may be nil, which leaves a patch with its own context.
	Source Source
	// Ignore lists the paths to skip, as the lines of a .gitignore file would.
	// A pattern may hold *, **, ?, [a-z] and {a,b}. One that is malformed
	// matches nothing. One that starts with "!" brings back any file that it matches.
	Ignore []string
}
