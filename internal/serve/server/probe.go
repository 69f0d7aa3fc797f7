package server

import (
	"net/http"

	"sotto/internal/serve/connect"
	"sotto/internal/store"
)

// probe tells sotto connect what has arrived from a repository or an organisation.
func (s *Server) probe(w http.ResponseWriter, r *http.Request) {
	if !hasBearer(r, connect.ProbeKey(s.Settings.WebhookSecret)) {
		w.Header().Set("Allow", http.MethodPost)
		(&httpError{http.StatusMethodNotAllowed, "deliveries are sent with POST"}).send(w)
		return
	}
	name := store.ParseName(r.URL.Query().Get("scope"))
	tests, err := s.Store.TestDeliveries(r.Context(), name)
	if err != nil {
		s.Log.Error("could not answer a probe", "error", err)
		(&httpError{http.StatusServiceUnavailable, "the database failed"}).send(w)
		return
	}
	send(w, http.StatusOK, connect.Probe{
		Tests: tests, Served: s.Forges[name.Forge] != nil, Allowed: s.Settings.Allows(name.Ref.Owner, name.Ref.Repo),
	})
}
