package server

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
)

// A result is the body of an answer that holds no review.
type result struct {
	Status string `json:"status"`
	Reason string `json:"reason,omitempty"`
}

func send(w http.ResponseWriter, code int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(body) // The client may have gone.
}

// A refusal is an answer that is not a success.
type refusal struct {
	code   int
	reason string
}

func (r *refusal) send(w http.ResponseWriter) { send(w, r.code, result{"error", r.reason}) }

// readBody reads a request of up to limit bytes.
func readBody(w http.ResponseWriter, r *http.Request, limit int64) ([]byte, *refusal) {
	tooLarge := &refusal{http.StatusRequestEntityTooLarge, fmt.Sprintf("the body is over the limit of %d MB", limit>>20)}
	if r.ContentLength > limit {
		return nil, tooLarge
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return nil, tooLarge
	} else if err != nil {
		return nil, &refusal{http.StatusRequestTimeout, "the body did not arrive whole and in time"}
	}
	return body, nil
}
