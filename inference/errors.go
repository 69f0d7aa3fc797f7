package inference

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Errors of this package wrap one of these, unless the caller's context ended.
var (
	// ErrOverflow means that the prompt was too long, or that the answer was cut
	// off at the window or at MaxTokens. Ask about less: the same request would fail again.
	ErrOverflow = errors.New("too long for the model")
	// ErrBadAnswer means that the model twice gave an answer that could not be used.
	ErrBadAnswer = errors.New("unusable answer from the model")
	// ErrUnavailable means that no server could be reached, or would do the work in time.
	ErrUnavailable = errors.New("model server unavailable")
	// ErrRemote means that the prompt would leave the operator's machines.
	ErrRemote = errors.New("remote model refused")
	// ErrNoModel means that the server does not have the model.
	ErrNoModel = errors.New("model not found")
	// ErrConfig means that a setting or a request is wrong.
	ErrConfig = errors.New("bad model settings")
)

const urlSetting = "model_url (SOTTO_MODEL_URL)"

func errorf(kind error, format string, args ...any) error {
	return fmt.Errorf("%w: %s", kind, fmt.Sprintf(format, args...))
}

// A serverError is an error that another attempt, or another server, may not meet.
type serverError struct {
	error
	down        bool // the server should get no more calls until it has passed a check
	permanent   bool // only another server is worth trying
	outOfMemory bool // a smaller window may do
}

func (f serverError) Unwrap() error { return f.error }

// unusable marks an error after which a server is neither tried again nor used, until it passes a check.
func unusable(err error) error { return serverError{error: err, down: true, permanent: true} }

// excerpt makes a server's or a model's words fit for one line of an error.
func excerpt(text string) string {
	const most = 300
	words := strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) })
	line := []rune(strings.Join(words, " "))
	if len(line) > most {
		// A part of a secret could not be masked later.
		return strings.TrimRightFunc(string(line[:most]), func(r rune) bool { return ' ' < r && r <= '~' }) + "…"
	}
	return string(line)
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
