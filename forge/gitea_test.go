package forge_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"sotto/forge"
	"sotto/forge/gitea"
	"sotto/internal/testbed/expect"
)

// The real Gitea of these tests is older than this endpoint.
func TestGiteaResolvesFromVersion126(t *testing.T) {
	routes := http.NewServeMux()
	routes.HandleFunc("POST /api/v1/repos/o/r/pulls/comments/1/resolve", func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusNoContent)
	})
	routes.HandleFunc("POST /api/v1/repos/o/r/pulls/comments/2/resolve", func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusForbidden)
	})
	server := httptest.NewServer(routes)
	defer server.Close()
	client, err := gitea.New(gitea.Config{URL: server.URL, Token: "token"})
	expect.NoError(t, err)
	ref := forge.Ref{Owner: "o", Repo: "r", Number: 7}
	expect.NoError(t, client.ResolveThread(t.Context(), ref, 1))
	wantError(t, client.ResolveThread(t.Context(), ref, 2), forge.ErrDenied, "write access")
}
