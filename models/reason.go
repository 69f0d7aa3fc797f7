package models

// A Reason is a fixed word that says why a file was not read in full, or why a
// finding is not an inline comment. Later versions may add more.
type Reason string

// Reasons for skipping a file by policy. They leave a report complete.
const (
	ReasonBinary    Reason = "binary"
	ReasonLockfile  Reason = "lockfile"
	ReasonGenerated Reason = "generated"
	ReasonMinified  Reason = "minified"
	ReasonVendored  Reason = "vendored"
	ReasonRenamed   Reason = "renamed"
	ReasonDeleted   Reason = "deleted"
	ReasonIgnored   Reason = "ignored"
	ReasonSubmodule Reason = "submodule"
	// ReasonNoContent is for an empty file, or a change of mode alone.
	ReasonNoContent Reason = "no_content"
)

// Reasons for leaving lines unread. They make a report incomplete.
const (
	ReasonLongLine    Reason = "long_line"
	ReasonSizeLimit   Reason = "size_limit"
	ReasonModelError  Reason = "model_error"
	ReasonInterrupted Reason = "interrupted"
	// ReasonWeakModel is for a file under whose own threshold or levers the model is known to be too weak.
	ReasonWeakModel Reason = "weak_model"
	// ReasonNotInPatch is for a file that a patch names without showing its lines.
	ReasonNotInPatch Reason = "not_in_patch"
	// ReasonEncoding is for text that is neither UTF-8 nor UTF-16 with a byte order mark.
	ReasonEncoding Reason = "encoding"
	// ReasonLFS is for code of which the change holds only a Git LFS pointer.
	ReasonLFS Reason = "lfs"
)

// LeavesUnread reports whether a file with this reason has lines that should
// have been read and were not.
func (r Reason) LeavesUnread() bool {
	switch r {
	case ReasonLongLine, ReasonSizeLimit, ReasonModelError, ReasonInterrupted, ReasonNotInPatch, ReasonWeakModel,
		ReasonEncoding, ReasonLFS:
		return true
	default:
		return false
	}
}

// Reasons for making a finding a note.
const (
	ReasonSeverity Reason = "severity"
	ReasonCap      Reason = "cap"
	// ReasonTestPassed is for a finding whose lines a test runs without failing. Such a note fails no review.
	ReasonTestPassed Reason = "test_passed"
)

// Reasons for dropping a finding.
const (
	ReasonUnanchored    Reason = "unanchored"
	ReasonLowConfidence Reason = "low_confidence"
	ReasonAllowlisted   Reason = "allowlisted"
	ReasonMerged        Reason = "merged"
	ReasonUnjudged      Reason = "unjudged"
	ReasonOutvoted      Reason = "outvoted"
	// ReasonUntouched is for code that the change did not touch.
	ReasonUntouched Reason = "untouched"
	// ReasonRefuted is for a claim that the code itself shows to be false.
	ReasonRefuted Reason = "refuted"
	// ReasonReported is for what a linter or a failed check already says.
	ReasonReported Reason = "reported"
	// ReasonDismissed is for what someone with write access resolved or ignored.
	ReasonDismissed Reason = "dismissed"
	// ReasonLearned is for what the repository's writers rejected in earlier changes.
	ReasonLearned Reason = "learned"
)
