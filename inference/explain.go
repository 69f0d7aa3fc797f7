package inference

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
)

// explain sorts what went wrong with a request into this package's errors, with advice.
func (e endpoint) explain(err error, model string) error {
	for _, kind := range []error{ErrOverflow, ErrBadAnswer, ErrUnavailable, ErrRemote, ErrNoModel, ErrConfig} {
		if errors.Is(err, kind) {
			return err
		}
	}
	if status, ok := errors.AsType[statusError](err); ok {
		return e.explainStatus(status, model)
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return unusable(errorf(ErrUnavailable,
			"the certificate of %s is not trusted (%v); name its authority in SOTTO_CA_FILE", e.base, errors.Unwrap(err)))
	}
	if !isNetworkError(err) { // It came in mid-stream, with no status.
		return e.explainStatus(statusError{code: http.StatusOK, message: excerpt(err.Error())}, model)
	}
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err
	}
	cause := excerpt(err.Error())
	if errors.Is(err, context.DeadlineExceeded) {
		cause = "it did not answer in time"
	}
	return serverError{down: true, error: errorf(ErrUnavailable,
		"cannot reach %s (%s); start the server (`ollama serve`) or correct %s", e.base, cause, urlSetting)}
}

func isNetworkError(err error) bool {
	_, ok := errors.AsType[net.Error](err)
	return ok || errors.Is(err, io.ErrUnexpectedEOF)
}

func (e endpoint) explainStatus(status statusError, model string) error {
	code, words := status.code, strings.ToLower(status.message)
	switch {
	case code == http.StatusRequestEntityTooLarge,
		code == http.StatusBadRequest && strings.Contains(words, "context"),
		code == http.StatusOK && containsAny(words, "exceeds the context", "longer than the context"):
		return errorf(ErrOverflow, "%s", status.message)
	case strings.Contains(words, "repeat limit"):
		return errLooping
	case containsAny(words, "invalid json schema", "vocabulary required for format", "schema conversion failed",
		"parse grammar"):
		return errorf(ErrConfig, "%s cannot use the answer's schema (%v); try a newer server", e.base, status)
	case code == http.StatusForbidden && strings.Contains(words, "cloud"):
		return remoteError(model)
	case code == http.StatusUnauthorized, code == http.StatusForbidden:
		return unusable(errorf(ErrConfig, "%s refused access (%v); check model_api_key", e.base, status))
	case code == http.StatusNotFound && strings.Contains(words, "model"):
		return unusable(e.missingError(model))
	case code/100 == 3:
		return unusable(errorf(ErrConfig,
			"%s redirects (HTTP %d), and prompts follow no redirect; set %s to the final address", e.base, code, urlSetting))
	case code/100 == 4 && code != http.StatusTooManyRequests && code != http.StatusRequestTimeout:
		return errorf(ErrUnavailable, "%s refused the request (%v); see the server's log, and check %s", e.base, status,
			urlSetting)
	// Linux kills a runner that takes more than there is.
	case containsAny(words, "more system memory", "out of memory", "out of device memory", "outofdevicememory",
		"malloc failed", "failed to allocate", "unable to allocate", "not enough memory", "insufficient memory",
		"signal: killed"):
		return serverError{permanent: true, outOfMemory: true, error: errorf(ErrUnavailable,
			"%s lacks memory (%v); choose a smaller model or a smaller --context-window", e.base, status)}
	}
	return serverError{
		down:  code >= http.StatusBadGateway,
		error: errorf(ErrUnavailable, "%s failed (%v); see the server's log, or run `sotto doctor`", e.base, status),
	}
}

func (e endpoint) missingError(model string) error {
	return errorf(ErrNoModel, "%s does not have %q; run `sotto model pull %s`", e.base, model, model)
}

func remoteError(model string) error {
	return errorf(ErrRemote, "Ollama would forward prompts for %q to another machine; choose a local model, and get it "+
		"with `sotto model pull NAME`", model)
}
