// Package walk explains a change hunk by hunk, and answers questions about it.
//
// A Guide splits a change into steps in reading order, and has a model explain each or answer a Question. The model
// only writes prose: this package decides the order, what is trivial, what sotto fix did and whether a citation
// exists. The result is a Walkthrough or an Answer, which markdown.go writes out and package tui shows interactively.
package walk

import (
	"sotto/internal/fixrecord"
	"sotto/models"
)

// A Walkthrough is the output of sotto walk --format json. Its lists are never nil.
type Walkthrough struct {
	Schema int `json:"schema"`
	// Kind is "walk".
	Kind  string `json:"kind"`
	Model string `json:"model"`
	Title string `json:"title"`
	// Complete is false if the model failed on a step, or a limit left one out.
	Complete bool     `json:"complete"`
	Warnings []string `json:"warnings"`
	// Steps are in reading order.
	Steps []Step `json:"steps"`
	// Comments holds, on a fix branch, each comment that the run took up.
	Comments []Fix `json:"comments"`
	// Flags holds, on a fix branch, what the run asked a person to look at.
	Flags []string `json:"flags"`
	// Unplaced holds the findings that are at no step.
	Unplaced []models.Finding `json:"unplaced"`
}

// A Role is a step's part in the reading order.
type Role string

// The roles, in that order.
const (
	Definition Role = "definition"
	Use        Role = "use"
	Test       Role = "test"
	Trivial    Role = "trivial"
)

// A Step is one hunk, or a group of trivial ones.
type Step struct {
	// Title is sotto's own, such as "store/tx.go: Write" or "Imports".
	Title string `json:"title"`
	Role  Role   `json:"role"`
	Hunks []Hunk `json:"hunks"`
	Explanation
	Findings []models.Finding `json:"findings"`
	// Answers holds, on a fix branch, the comments that the step was written for.
	Answers []Fix `json:"answers"`
}

// A Hunk is a piece of a file's diff. One for a rename or a binary file has no lines.
type Hunk struct {
	Path string `json:"path"`
	// StartLine and EndLine are new-side numbers, inclusive.
	StartLine int `json:"start_line"`
	EndLine   int `json:"end_line"`
	// Diff is Lines, each with its sign.
	Diff  string        `json:"diff"`
	Lines []models.Line `json:"-"`
	// Note says why a file is shown without lines.
	Note string `json:"note"`
}

// An Explanation is a model's words, of at most three sentences a field.
type Explanation struct {
	Purpose  string `json:"purpose"`
	Approach string `json:"approach"`
	// Impact includes the risks.
	Impact string `json:"impact"`
	// Unexplained says why the others are empty, if they are.
	Unexplained string `json:"unexplained"`
}

// A Fix is what sotto fix did about a comment, from its record.
type Fix struct {
	Comment fixrecord.Comment `json:"comment"`
	State   fixrecord.State   `json:"state"`
	// Detail says why it is not fixed, or what there is to discuss.
	Detail string `json:"detail"`
	Commit string `json:"commit"`
	// Read and Ran list what the model read and ran, and Result is what sotto's own tests showed.
	Read   []string `json:"read"`
	Ran    []string `json:"ran"`
	Result string   `json:"result"`
	// Recorded is false if all that is known is what the commit's trailers claim.
	Recorded bool `json:"recorded"`
}

// An Answer is a model's reply to a question.
type Answer struct {
	Schema int `json:"schema"`
	// Kind is "answer".
	Kind     string `json:"kind"`
	Question string `json:"question"`
	// Text has no citation but those in Citations, which exist.
	Text      string     `json:"text"`
	Citations []Citation `json:"citations"`
	// Removed counts the citations that did not exist.
	Removed int `json:"removed"`
	// Read lists what the model looked at.
	Read []string `json:"read"`
	// Complete is false if the text was cut off at its limit.
	Complete bool `json:"complete"`
}

// A Citation is a line of the change's new side.
type Citation struct {
	Path string `json:"path"`
	Line int    `json:"line"`
	// EndLine is Line, or the last of a range.
	EndLine int `json:"end_line"`
}

// WholeChange is the Step of a question that is about no one step.
const WholeChange = -1

// A Question is about one step, or the whole change.
type Question struct {
	Text string
	Step int
	// Earlier holds the conversation so far.
	Earlier []Answer
	// At is, for a question in an inline comment, its place in Commit, which may be
	// an earlier one. Thread is what was said there before.
	At             Citation
	Commit, Thread string
	// OnLook, if set, is told of each thing that the model looks up.
	// OnText, if set, gets the answer so far, with its citations checked.
	OnLook, OnText func(text string)
}
