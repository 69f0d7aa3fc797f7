package server

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"sotto/forge"
	"sotto/internal/account"
	"sotto/internal/publish/slash"
	"sotto/internal/store"
)

const (
	// maxDelivery is many times the largest event about a pull request.
	maxDelivery = 5 << 20
	// A body is held before its signature can be checked. So of those over
	// usualDelivery, only largeDeliveries are read at once.
	usualDelivery, largeDeliveries = 128 << 10, 16
)

// webhook stores a job for a delivery. It calls nothing but the database.
func (s *Server) webhook(w http.ResponseWriter, r *http.Request) {
	refuse := func(label string, refused *refusal) {
		s.Metrics.Deliveries.WithLabelValues(label).Inc()
		s.Log.Warn("delivery refused", "from", r.RemoteAddr, "reason", refused.reason)
		refused.send(w)
	}
	if r.ContentLength < 0 || r.ContentLength > usualDelivery {
		limited, cancel := context.WithTimeout(r.Context(), readTimeout)
		defer cancel()
		if s.large.Acquire(limited, 1) != nil {
			refuse("failed", &refusal{http.StatusServiceUnavailable, "too many large deliveries are arriving"})
			return
		}
		defer s.large.Release(1)
	}
	body, refused := readBody(w, r, maxDelivery)
	if refused != nil {
		refuse("invalid", refused)
		return
	}
	kind, event, err := account.ParseEvent(r.Header, body, s.Settings.WebhookSecret)
	if errors.Is(err, forge.ErrSignature) {
		refuse("bad_signature", &refusal{
			http.StatusUnauthorized, "the signature is missing, or was not made with SOTTO_WEBHOOK_SECRET",
		})
		return
	} else if err != nil {
		refuse("invalid", &refusal{http.StatusBadRequest, err.Error()})
		return
	}

	name, ignored := store.Name{Forge: kind, Ref: event.Ref}, s.ignores(kind, event)
	var changes []store.Change
	switch {
	case event.Kind == forge.EventTest:
		changes = append(changes, store.CountTestDelivery(name))
	case ignored == "":
		// The others may hold a command, or outdate the status that the head has.
		urgent := event.Kind != forge.EventChanged
		changes = append(changes, store.AddRepository(name), s.queue.Add(name.String(), name.Repository(), urgent))
		if event.Kind == forge.EventReviewRequested { // A second delivery of it has the same body.
			id := fmt.Sprintf("request-%.8x", sha256.Sum256(body))
			changes = append(changes,
				store.AddRequest(name, store.Request{ID: id, Reviewer: event.Reviewer, Sender: event.Sender}))
		}
	}
	if len(changes) > 0 {
		if err := s.Store.WriteBatched(r.Context(), changes...); err != nil {
			s.Log.Error("could not store a delivery", "error", err)
			refuse("failed", &refusal{http.StatusServiceUnavailable, "the job could not be stored"})
			return
		}
	}
	code, answer := http.StatusAccepted, result{Status: "queued"}
	if ignored != "" {
		code, answer = http.StatusOK, result{"ignored", ignored}
	}
	s.Metrics.Deliveries.WithLabelValues(answer.Status).Inc()
	s.Log.Info("delivery "+answer.Status, "event", event.Name, "repository", name.Repository(), "number", name.Ref.Number,
		"reason", ignored)
	send(w, code, answer)
}

// ignores says why an event needs no job, or returns "".
func (s *Server) ignores(kind string, event forge.Event) string {
	f := s.Forges[kind]
	switch {
	case f == nil:
		return "no " + kind + " forge is configured"
	case event.Kind == forge.EventTest:
		return "it is a test, and it arrived"
	case event.Kind == forge.EventOther:
		return "sotto does nothing on " + event.Name
	case !s.Settings.Allows(event.Ref.Owner, event.Ref.Repo):
		return "the repository is not in the allowlist"
	}
	// Until the forge has said who the bot is, the job sorts these out.
	login := f.KnownLogin()
	_, isCommand := slash.Parse(event.Body)
	switch {
	case login != "" && strings.EqualFold(event.Sender, login):
		return "it is sotto's own event"
	case event.Kind == forge.EventComment && !isCommand:
		return "the comment holds no command"
	case event.Kind == forge.EventReviewRequested && login != "" && !strings.EqualFold(event.Reviewer, login):
		return "the review was requested of someone else"
	}
	return ""
}
