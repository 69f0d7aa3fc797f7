package fakegithub

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

const (
	bodyTooLong = "Body is too long (maximum is 65536 characters)"
	badJSON     = "Problems parsing JSON"
)

func tooLong(body string) bool { return utf8.RuneCountInString(body) > 65536 }

type issue struct {
	repo                *repository
	number              int
	title, body, author string
	closed              bool
	updated             time.Time
	comments            []*comment
	pull                *pull // nil for a plain issue
}

type pull struct {
	headRepo               *repository
	headBranch, baseBranch string
	head, base             string
	draft                  bool
	mergedAt               time.Time
	mergeCommit            string
	labels                 []string
	reviews                []*review
}

func (p *pull) merged() bool { return p.mergeCommit != "" }

type comment struct {
	id           int64
	author, body string
	review       *review // nil in the conversation
	place        place
	created      time.Time
	reactions    []reaction
	replyTo      int64  // the first comment of the thread, unless this is it
	resolver     string // set on a thread's first comment
}

// A Proposal is a pull request to open, for the branch main.
type Proposal struct {
	// Repo and HeadRepo are full names. They differ for a fork.
	Repo, HeadRepo, HeadBranch string
	Title, Body                string
	Labels                     []string
	Draft                      bool
}

// OpenPullRequest opens one as the owner of the head, and returns its number.
func (s *Server) OpenPullRequest(p Proposal) int {
	s.t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	head := s.repo(p.HeadRepo)
	is := s.addIssue(p.Repo, p.Title, p.Body)
	is.author = head.admin
	is.pull = &pull{baseBranch: "main", headRepo: head, headBranch: p.HeadBranch, draft: p.Draft, labels: p.Labels}
	s.must(is.syncHead(s.t.Context()))
	s.emit(is, is.author, "pull_request", "opened", nil)
	return is.number
}

// AddIssue opens an issue and returns its number.
func (s *Server) AddIssue(fullName, title, body string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.addIssue(fullName, title, body).number
}

func (s *Server) addIssue(fullName, title, body string) *issue {
	repo := s.repo(fullName)
	is := &issue{
		repo: repo, number: len(repo.issues) + 1, title: title, body: body, author: repo.admin, updated: time.Now(),
	}
	repo.issues = append(repo.issues, is)
	return is
}

func (s *Server) pageURL(is *issue) string {
	kind := "pull"
	if is.pull == nil {
		kind = "issues"
	}
	return fmt.Sprintf("%s/%s/%s/%d", s.URL, is.repo.fullName(), kind, is.number)
}

func (s *Server) issueJSON(is *issue) object {
	out := object{
		"number": is.number, "title": is.title, "body": nil, "state": "open", "user": object{"login": is.author},
		"html_url": s.pageURL(is), "updated_at": timestamp(is.updated),
	}
	if is.body != "" {
		out["body"] = is.body
	}
	if is.closed {
		out["state"] = "closed"
	}
	return out
}

func (s *Server) getIssue(c *call) reply { return ok(s.issueJSON(c.issue)) }

// issueRow is issueJSON with the field that marks a pull request.
func (s *Server) issueRow(is *issue) object {
	row := s.issueJSON(is)
	switch {
	case is.pull != nil && is.pull.merged():
		row["pull_request"] = object{"merged_at": timestamp(is.pull.mergedAt)}
	case is.pull != nil:
		row["pull_request"] = object{"merged_at": nil}
	}
	return row
}

// listIssues lists pull requests too, newest first, and only open ones unless asked.
func (s *Server) listIssues(c *call) reply {
	state, creator := cmp.Or(c.URL.Query().Get("state"), "open"), c.URL.Query().Get("creator")
	var rows []object
	for _, is := range slices.Backward(c.repo.issues) {
		row := s.issueRow(is)
		if (state == "all" || state == row["state"]) && (creator == "" || strings.EqualFold(creator, is.author)) {
			rows = append(rows, row)
		}
	}
	return s.paged(c, rows)
}

func (s *Server) editIssue(c *call) reply {
	is := c.issue
	in := struct{ Title, Body, State, Base string }{Title: is.title, Body: is.body}
	if c.who.login != is.author && c.who.login != c.repo.admin {
		return failure(http.StatusForbidden, "Must have push access")
	}
	if !c.decode(&in) {
		return invalid(badJSON)
	}
	if tooLong(in.Body) {
		return badField(bodyTooLong)
	}
	changes := object{}
	if p := is.pull; p != nil && in.Base != "" && in.Base != p.baseBranch {
		tip, err := c.repo.git.Git(c.Context(), "rev-parse", "--verify", "refs/heads/"+in.Base)
		if err != nil {
			return invalid("Proposed base branch was not found")
		}
		changes["base"] = object{"ref": object{"from": p.baseBranch}, "sha": object{"from": p.base}}
		p.baseBranch, p.base = in.Base, tip
	}
	if in.Title != is.title {
		changes["title"] = object{"from": is.title}
	}
	if in.Body != is.body {
		changes["body"] = object{"from": is.body}
	}
	is.title, is.body = in.Title, in.Body
	if len(changes) > 0 {
		s.changed(is, c.who.login, "pull_request", "edited", object{"changes": changes})
	}
	if in.State != "" && is.closed != (in.State == "closed") {
		s.toggleClosed(c)
	}
	if is.pull == nil {
		return s.getIssue(c)
	}
	return s.getPull(c)
}

// toggleClosed closes an open issue, or reopens a closed one.
func (s *Server) toggleClosed(c *call) {
	is := c.issue
	is.closed = !is.closed
	action := "closed"
	if !is.closed {
		action = "reopened"
		if is.pull != nil {
			s.report(is.syncHead(c.Context()))
		}
	}
	s.changed(is, c.who.login, "pull_request", action, nil)
}

func (s *Server) commentJSON(is *issue, cm *comment) object {
	return object{
		"id": cm.id, "body": cm.body, "user": authorJSON(cm.author), "created_at": timestamp(cm.created),
		"html_url": fmt.Sprintf("%s#issuecomment-%d", s.pageURL(is), cm.id),
	}
}

func (s *Server) listComments(c *call) reply {
	var rows []object
	for _, cm := range c.issue.comments {
		if cm.review == nil {
			rows = append(rows, s.commentJSON(c.issue, cm))
		}
	}
	return s.paged(c, rows)
}

func (s *Server) createComment(c *call) reply {
	body, problem := readBody(c)
	if problem != "" {
		return badField(problem)
	}
	cm := &comment{id: s.nextID(), author: c.who.login, body: body, created: time.Now()}
	c.issue.comments = append(c.issue.comments, cm)
	s.changed(c.issue, cm.author, "issue_comment", "created", object{"comment": s.commentJSON(c.issue, cm)})
	return created(s.commentJSON(c.issue, cm))
}

// changeComment edits or deletes a comment of one kind: each has its own path.
func (s *Server) changeComment(inline bool) func(*call) reply {
	event := "issue_comment"
	if inline {
		event = "pull_request_review_comment"
	}
	return func(c *call) reply {
		is, cm := findComment(c, inline)
		switch {
		case cm == nil:
			return notFound()
		case c.who.login != cm.author && c.who.login != c.repo.admin:
			return failure(http.StatusForbidden, "Must have admin rights to Repository.")
		case c.Method == http.MethodDelete:
			is.remove(cm)
			s.emit(is, c.who.login, event, "deleted", object{"comment": s.commentJSON(is, cm)})
			return reply{status: http.StatusNoContent}
		}
		body, problem := readBody(c)
		if problem != "" {
			return badField(problem)
		}
		changes := object{"body": object{"from": cm.body}}
		cm.body = body
		s.emit(is, c.who.login, event, "edited", object{"comment": s.commentJSON(is, cm), "changes": changes})
		return ok(s.commentJSON(is, cm))
	}
}

func readBody(c *call) (body, problem string) {
	var in struct{ Body string }
	if !c.decode(&in) {
		return "", badJSON
	}
	return in.Body, bodyProblem(in.Body)
}

func bodyProblem(body string) string {
	switch {
	case strings.TrimSpace(body) == "":
		return "Body cannot be blank"
	case tooLong(body):
		return bodyTooLong
	}
	return ""
}

// badField gives the cause as an object, as GitHub does for comments.
func badField(cause string) reply {
	return reply{status: http.StatusUnprocessableEntity, body: object{
		"message": "Validation Failed", "errors": []object{{"field": "body", "code": "custom", "message": cause}},
	}}
}

// paged answers with one page of rows: 30 unless asked, and at most 100.
func (s *Server) paged(c *call, rows []object) reply {
	query := c.URL.Query()
	size, _ := strconv.Atoi(query.Get("per_page"))
	if size < 1 {
		size = 30
	}
	page, _ := strconv.Atoi(query.Get("page"))
	size, page = min(size, 100), max(page, 1)
	out := ok(append([]object{}, rows[min((page-1)*size, len(rows)):min(page*size, len(rows))]...))
	if page*size < len(rows) {
		link := func(page int, rel string) string {
			query.Set("page", strconv.Itoa(page))
			return fmt.Sprintf("<%s%s?%s>; rel=%q", s.URL, c.URL.Path, query.Encode(), rel)
		}
		out.header = http.Header{"Link": {link(page+1, "next") + ", " + link((len(rows)+size-1)/size, "last")}}
	}
	return out
}
