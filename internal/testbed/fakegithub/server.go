// Package fakegithub is a GitHub Enterprise Server for tests. It serves real
// git, and the part of the API that sotto uses. It delivers webhooks, and
// refuses what GitHub is documented to refuse. It shares no code or types with
// the adapter.
package fakegithub

import (
	"bytes"
	"encoding/json"
	"encoding/pem"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// Options say how the server is reached.
type Options struct {
	// TLS serves HTTPS with a certificate from a private authority.
	TLS bool
}

// A Server is a running fake. Its methods fail the test on an error.
type Server struct {
	// URL is the home page. The API is below /api/v3.
	URL string
	// CAFile holds the certificate's authority if TLS was asked for.
	CAFile string

	t    testing.TB
	dir  string
	http *httptest.Server

	mu        sync.Mutex
	lastID    int64
	tokens    map[string]*identity
	apps      map[int64]*app
	repos     map[string]*repository // by lower-case full name
	faults    []*Fault
	requests  []Request
	orgs      map[string]*organisation // by lower-case name
	delivered chan struct{}            // closed once the last delivery has ended
}

// New starts a server, which stops with the test.
func New(t testing.TB, opts Options) *Server {
	t.Helper()
	s := &Server{
		t: t, dir: t.TempDir(), tokens: map[string]*identity{}, apps: map[int64]*app{}, repos: map[string]*repository{},
	}
	s.orgs = map[string]*organisation{}
	s.http = httptest.NewUnstartedServer(s.withFaults(s.routes()))
	s.http.Config.ErrorLog = log.New(io.Discard, "", 0)
	t.Cleanup(s.stop)
	if opts.TLS {
		s.http.StartTLS()
		s.CAFile = filepath.Join(s.dir, "ca.pem")
		s.must(os.WriteFile(s.CAFile, pem.EncodeToMemory(&pem.Block{
			Type: "CERTIFICATE", Bytes: s.http.Certificate().Raw,
		}), 0o600))
	} else {
		s.http.Start()
	}
	s.URL = s.http.URL
	return s
}

func (s *Server) stop() {
	s.http.Close()
	s.mu.Lock()
	delivered := s.delivered
	s.mu.Unlock()
	if delivered != nil {
		<-delivered
	}
}

// HTTPClient returns a client that trusts the server's certificate.
func (s *Server) HTTPClient() *http.Client { return s.http.Client() }

// API calls a path below /api/v3 with a token, and returns the status. It
// sends in and decodes out as JSON; either may be nil.
func (s *Server) API(token, method, path string, in, out any) int {
	s.t.Helper()
	body, err := json.Marshal(in)
	s.must(err)
	req, err := http.NewRequestWithContext(s.t.Context(), method, s.URL+"/api/v3"+path, bytes.NewReader(body))
	s.must(err)
	if token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	resp, err := s.HTTPClient().Do(req)
	s.must(err)
	defer func() { _ = resp.Body.Close() }()
	if out != nil {
		s.must(json.NewDecoder(resp.Body).Decode(out))
	}
	return resp.StatusCode
}

func (s *Server) routes() http.Handler {
	const repo = "/repos/{owner}/{repo}"
	api := http.NewServeMux()
	for pattern, handle := range map[string]func(*call) reply{
		"GET /user":                     s.getUser,
		"GET /app":                      s.getApp,
		"GET " + repo + "/installation": s.getInstallation,
		"POST /app/installations/{id}/access_tokens": s.mintToken,
		"GET /app/installations":                     s.listInstallations,
		"GET /installation/repositories":             s.listInstalledRepos,
		"GET /user/repos":                            s.listUserRepos,
		"GET /orgs/{org}":                            s.getOrganisation,

		"GET " + repo:                            s.inRepo(getRepo),
		"PATCH " + repo:                          s.inRepo(editRepo),
		"PUT " + repo + "/collaborators/{login}": s.inRepo(addCollaborator),
		"GET " + repo + "/collaborators/{login}/permission": s.inRepo(s.getPermission),

		"GET " + repo + "/issues/comments/{id}/reactions":  s.inRepo(s.reactions(false)),
		"POST " + repo + "/issues/comments/{id}/reactions": s.inRepo(s.reactions(false)),

		"GET " + repo + "/issues":                    s.inRepo(s.listIssues),
		"GET " + repo + "/issues/{number}":           s.inRepo(s.getIssue),
		"PATCH " + repo + "/issues/{number}":         s.inRepo(s.editIssue),
		"GET " + repo + "/issues/{number}/comments":  s.inRepo(s.listComments),
		"POST " + repo + "/issues/{number}/comments": s.inRepo(s.createComment),
		"PATCH " + repo + "/issues/comments/{id}":    s.inRepo(s.changeComment(false)),
		"DELETE " + repo + "/issues/comments/{id}":   s.inRepo(s.changeComment(false)),

		"POST " + repo + "/statuses/{sha}":             s.inRepo(s.createStatus),
		"GET " + repo + "/commits/{sha}/statuses":      s.inRepo(s.listStatuses),
		"GET " + repo + "/commits/{sha}/status":        s.inRepo(s.combinedStatus),
		"GET " + repo + "/commits/{sha}/check-runs":    s.inRepo(s.listCheckRuns),
		"GET " + repo + "/check-runs/{id}/annotations": s.inRepo(s.listAnnotations),

		"GET " + repo + "/pulls/{number}":                         s.inPull(s.getPull),
		"PATCH " + repo + "/pulls/{number}":                       s.inPull(s.editIssue),
		"PUT " + repo + "/pulls/{number}/merge":                   s.inPull(s.mergePull),
		"GET " + repo + "/pulls":                                  s.inRepo(s.listPulls),
		"POST " + repo + "/pulls":                                 s.inRepo(s.createPull),
		"PUT " + repo + "/issues/{number}/labels":                 s.inPull(s.setLabels),
		"POST " + repo + "/pulls/{number}/requested_reviewers":    s.inPull(s.requestReviewers),
		"POST " + repo + "/pulls/{number}/comments":               s.inPull(s.createReply),
		"PUT " + repo + "/pulls/{number}/reviews/{id}/dismissals": s.inPull(s.dismissReview),
		"GET " + repo + "/pulls/{number}/comments":                s.inPull(s.listInline),
		"PATCH " + repo + "/pulls/comments/{id}":                  s.inRepo(s.changeComment(true)),
		"DELETE " + repo + "/pulls/comments/{id}":                 s.inRepo(s.changeComment(true)),
		"GET " + repo + "/pulls/{number}/reviews":                 s.inPull(s.listReviews),
		"POST " + repo + "/pulls/{number}/reviews":                s.inPull(s.createReview),
		"DELETE " + repo + "/pulls/{number}/reviews/{id}":         s.inPull(s.deleteReview),
		"GET " + repo + "/pulls/{number}/reviews/{id}/comments":   s.inPull(s.listInline),
	} {
		method, path, _ := strings.Cut(pattern, " ")
		api.Handle(method+" /api/v3"+path, s.endpoint(handle))
	}
	for _, scope := range []string{"/api/v3" + repo, "/api/v3/orgs/{org}"} {
		api.Handle("GET "+scope+"/hooks", s.endpoint(s.inHooks(s.listHooks)))
		api.Handle("POST "+scope+"/hooks", s.endpoint(s.inHooks(s.saveHook)))
		api.Handle("PATCH "+scope+"/hooks/{id}", s.endpoint(s.inHooks(s.saveHook)))
		api.Handle("DELETE "+scope+"/hooks/{id}", s.endpoint(s.inHooks(deleteHook)))
		api.Handle("POST "+scope+"/hooks/{id}/pings", s.endpoint(s.inHooks(s.pingHook)))
	}
	api.Handle("GET /api/v3"+repo+"/pulls/{number}/reviews/{id}", s.endpoint(s.inPull(getReview)))
	// As a pattern, .../pulls/comments/{id}/reactions would clash with the one above.
	api.Handle("/api/v3"+repo+"/pulls/{kind}/{id}/{what}", s.endpoint(s.inRepo(func(c *call) reply {
		if c.PathValue("kind") != "comments" || c.PathValue("what") != "reactions" {
			return notFound()
		}
		return s.reactions(true)(c)
	})))
	api.Handle("POST /api/graphql", s.endpoint(s.graphql))
	api.HandleFunc("GET /{owner}/{repo}/info/refs", s.serveGit)
	api.HandleFunc("POST /{owner}/{repo}/{service}", s.serveGit)
	return api
}

// A call is one request to the API, with what has been found out about it.
type call struct {
	*http.Request
	who   *identity
	repo  *repository
	issue *issue
	org   *organisation
	hooks *[]*hook
	hook  *hook
}

func (c *call) decode(into any) bool { return json.NewDecoder(c.Body).Decode(into) == nil }

type object = map[string]any

type reply struct {
	status int
	body   any
	header http.Header
}

func ok(body any) reply      { return reply{status: http.StatusOK, body: body} }
func created(body any) reply { return reply{status: http.StatusCreated, body: body} }
func notFound() reply        { return failure(http.StatusNotFound, "Not Found") }

func failure(status int, message string) reply {
	return reply{status: status, body: object{"message": message}}
}

// invalid gives the cause as a bare string, as GitHub does for reviews.
func invalid(cause string) reply {
	return reply{
		status: http.StatusUnprocessableEntity, body: object{"message": "Unprocessable Entity", "errors": []string{cause}},
	}
}

func (r reply) write(w http.ResponseWriter) {
	maps.Copy(w.Header(), r.header)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(r.status)
	if r.body != nil {
		if err := json.NewEncoder(w).Encode(r.body); err != nil {
			panic(http.ErrAbortHandler)
		}
	}
}

func (s *Server) endpoint(handle func(*call) reply) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		who := s.identify(r)
		if who == nil {
			failure(http.StatusUnauthorized, "Bad credentials").write(w)
			return
		}
		handle(&call{Request: r, who: who}).write(w)
	})
}

func (s *Server) nextID() int64 {
	s.lastID++
	return s.lastID
}

func (s *Server) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatalf("fake GitHub: %v", err)
	}
}
