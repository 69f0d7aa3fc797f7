package fakemodel

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/ollama/ollama/api"
	"github.com/ollama/ollama/types/model"
)

func (m Model) window() int { return cmp.Or(m.Window, 32768) }

func (s *Server) version(w http.ResponseWriter, _ *http.Request) {
	send(w, map[string]string{"version": cmp.Or(s.current().Version, "0.24.0")})
}

func (s *Server) status(w http.ResponseWriter, _ *http.Request) {
	send(w, api.StatusResponse{Cloud: api.CloudStatus{Disabled: !s.current().CloudEnabled}})
}

func (s *Server) list(w http.ResponseWriter, _ *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	list := api.ListResponse{Models: []api.ListModelResponse{}}
	for _, name := range s.names {
		if !s.model.Missing {
			digest := cmp.Or(s.model.Digest, fmt.Sprintf("%x", sha256.Sum256([]byte(name))))
			list.Models = append(list.Models, api.ListModelResponse{
				Name: name, Model: name, Digest: digest, RemoteHost: s.model.RemoteHost,
			})
		}
	}
	send(w, list)
}

// find looks up a name as it was sent, and refuses the request if Ollama would.
func (s *Server) find(w http.ResponseWriter, sent string) (name string, m Model, ok bool) {
	name, local := strings.CutSuffix(sent, ":local")
	if lower := strings.ToLower(name); strings.HasSuffix(lower, ":cloud") ||
		(strings.Contains(lower, ":") && strings.HasSuffix(lower, "-cloud")) {
		refuse(w, http.StatusForbidden, "ollama cloud is disabled")
		return "", Model{}, false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if listed := model.ParseName(name).DisplayShortest(); !slices.Contains(s.names, listed) {
		s.names = append(s.names, listed)
	}
	if s.model.Missing || (local && s.model.RemoteHost != "") {
		refuse(w, http.StatusNotFound, fmt.Sprintf("model '%s' not found", name))
		return "", Model{}, false
	}
	return name, s.model, true
}

func (s *Server) show(w http.ResponseWriter, r *http.Request) {
	var req api.ShowRequest
	if err := json.NewDecoder(r.Body).Decode(&req); err != nil {
		refuse(w, http.StatusBadRequest, err.Error())
		return
	}
	_, m, ok := s.find(w, req.Model)
	if !ok {
		return
	}
	architecture := cmp.Or(m.Architecture, "fake")
	shown := api.ShowResponse{
		Template:     cmp.Or(m.Template, "{{ .System }} {{ .Prompt }}"),
		Capabilities: []model.Capability{model.CapabilityCompletion},
		ModelInfo:    map[string]any{"general.architecture": architecture, architecture + ".context_length": m.window()},
		RemoteHost:   m.RemoteHost,
	}
	if m.Thinking {
		shown.Capabilities = append(shown.Capabilities, model.CapabilityThinking)
	}
	if req.Verbose {
		maps.Copy(shown.ModelInfo, m.Info)
	}
	send(w, shown)
}
