// Package fixrecord holds what a run of sotto fix did. It is the output of
// --format json, and is stored: fields may be added, but none may change its meaning.
package fixrecord

import (
	"slices"
	"strings"

	"sotto/internal/agent"
	"sotto/models"
)

// A State is what became of a comment.
type State string

// The states.
const (
	// Planned is for a task that has not been worked on.
	Planned    State = "planned"
	Fixed      State = "fixed"
	Partial    State = "partial"
	NeedsHuman State = "needs-human"
	Discussion State = "discussion"
)

// A Record is one run. Its lists are never nil.
type Record struct {
	Schema int `json:"schema"`
	// Kind is "fix".
	Kind  string `json:"kind"`
	Model string `json:"model"`
	// Base is the commit that the fixes follow. Head is the last of them, or empty if none was kept.
	// For uncommitted work there is no Branch, and all commits are temporary ones.
	Base   string `json:"base"`
	Branch string `json:"branch"`
	Head   string `json:"head"`
	// Draft is the address of the pull request, once the branch is pushed.
	Draft string `json:"draft"`
	// Failing holds the tests that failed before any fix.
	Failing []string `json:"failing"`
	Tasks   []Task   `json:"tasks"`
	// Refusals say why the fixes were not kept, and Flags what a person should look at.
	Refusals []string `json:"refusals"`
	Flags    []string `json:"flags"`
	Patch    string   `json:"patch"`

	// These are only for uncommitted work. PatchFile holds the fixes for git apply, and Applied is true if they were
	// written to the work tree. Incomplete, unless empty, says why there may be more to fix.
	PatchFile  string `json:"patch_file,omitempty"`
	Applied    bool   `json:"applied,omitempty"`
	Incomplete string `json:"incomplete,omitempty"`
}

// A Comment is what somebody asked for. All of its text is untrusted.
type Comment struct {
	ID     string `json:"id"`
	Author string `json:"author"`
	URL    string `json:"url"`
	// Path is empty for a comment in the conversation, and for the body of a review.
	Path string `json:"path"`
	// Line is 0 if it is not known.
	Line int `json:"line"`
	// Text includes the replies.
	Text string `json:"text"`
	// Finding is true if it is one of sotto's, and nobody has replied.
	Finding bool `json:"finding"`
	// BrokenTest is true if the finding is that the change breaks a test.
	BrokenTest bool `json:"-"`
	// Proof is that of the finding, or nil.
	Proof *models.Proof `json:"-"`
}

// FromFinding returns a finding of sotto's as a comment, which still needs an ID.
func FromFinding(f models.Finding) Comment {
	text := strings.TrimSpace(f.Title + "\n" + f.Evidence + "\n" + f.Fix)
	return Comment{
		Author: "sotto", Path: f.Path, Line: f.StartLine, Text: text, Finding: true,
		BrokenTest: f.Source == models.SourceTests, Proof: f.Proof,
	}
}

// A Task is a comment and the work on it. Expected, Summary and Reason are a model's words.
type Task struct {
	Comment Comment `json:"comment"`
	// Files lists the files that a comment with no path may be about, the likeliest first.
	Files []string `json:"files,omitempty"`
	// Class is fix, question, suggestion, nit or out_of_scope.
	Class    string `json:"class"`
	Expected string `json:"expected"`
	// Behaviour is true if the code must act differently, which takes a test that fails first.
	Behaviour   bool     `json:"behaviour"`
	Verify      string   `json:"verify"`
	Constraints []string `json:"constraints"`

	State State `json:"state"`
	// Detail says why it is not fixed, or that another comment's fix has done it.
	Detail  string `json:"detail"`
	Commit  string `json:"commit"`
	Summary string `json:"summary"`
	// Reason is why the change is large.
	Reason     string       `json:"reason"`
	Runs       []Run        `json:"runs"`
	Transcript []agent.Turn `json:"transcript"`
}

// Paths returns the files that the task is about.
func (t Task) Paths() []string {
	if t.Comment.Path == "" {
		return t.Files
	}
	return []string{t.Comment.Path}
}

// Untested is the Detail of a task that is Partial for want of a test.
const Untested = "No test fails without this change, so nothing shows that it does what was asked."

// Abandon leaves the task to a person, with no commit.
func (t *Task) Abandon(why string) { t.State, t.Detail, t.Commit = NeedsHuman, why, "" }

// The purposes of a Run.
const (
	WithoutFix = "red"
	WithFix    = "verify"
	WholeSuite = "suite"
)

// WholeCommand stands for the name of a test, where the test command names none and so counts as one test.
const WholeCommand = "the test command"

// A Run is a test run that sotto itself made to check a task.
type Run struct {
	// Purpose is WithoutFix, WithFix or WholeSuite.
	Purpose string `json:"purpose"`
	// Test is the test's name, or empty for all.
	Test   string `json:"test"`
	Exit   int    `json:"exit"`
	Passed int    `json:"passed"`
	Failed int    `json:"failed"`
}

// Has reports whether any task is in one of the states.
func (r Record) Has(states ...State) bool {
	return slices.ContainsFunc(r.Tasks, func(t Task) bool { return slices.Contains(states, t.State) })
}
