package server

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	"sotto/internal/secret"
)

// A statusResponse is the body of a response that holds no review.
type statusResponse struct {
	Status string `json:"status"`
	Reason string `json:"reason,omitempty"`
}

func send(w http.ResponseWriter, code int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(code)
	encoded, _ := json.Marshal(body)                                 // Every response is plain data.
	_, _ = io.WriteString(w, secret.MaskNames(string(encoded))+"\n") // The client may have gone.
}

// An httpError is a response that is not a success.
type httpError struct {
	code   int
	reason string
}

func (e *httpError) send(w http.ResponseWriter) { send(w, e.code, statusResponse{"error", e.reason}) }

// readBody reads a request of up to limit bytes.
func readBody(w http.ResponseWriter, r *http.Request, limit int64) ([]byte, *httpError) {
	tooLarge := &httpError{http.StatusRequestEntityTooLarge, fmt.Sprintf("the body is over the limit of %d MB", limit>>20)}
	if r.ContentLength > limit {
		return nil, tooLarge
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return nil, tooLarge
	} else if err != nil {
		return nil, &httpError{http.StatusRequestTimeout, "the body did not arrive whole and in time"}
	}
	return body, nil
}
