package fakegithub

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const maxBody = 65536

type issue struct {
	repo                *repository
	number              int
	title, body, author string
	closed              bool
	comments            []*comment
	pull                *pull // nil for a plain issue
}

type pull struct {
	headRepo   *repository
	headBranch string
	head, base string
	draft      bool
	merged     bool
	labels     []string
	reviews    []*review
}

type comment struct {
	id           int64
	author, body string
	review       *review // nil in the conversation
	place        place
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
	head := s.repos[strings.ToLower(p.HeadRepo)]
	is := s.addIssue(p.Repo, p.Title, p.Body)
	is.author, is.pull = head.owner, &pull{headRepo: head, headBranch: p.HeadBranch, draft: p.Draft, labels: p.Labels}
	s.must(is.follow(s.t.Context()))
	return is.number
}

// AddIssue opens an issue and returns its number.
func (s *Server) AddIssue(fullName, title, body string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.addIssue(fullName, title, body).number
}

func (s *Server) addIssue(fullName, title, body string) *issue {
	repo := s.repos[strings.ToLower(fullName)]
	is := &issue{repo: repo, number: len(repo.issues) + 1, title: title, body: body, author: repo.owner}
	repo.issues = append(repo.issues, is)
	return is
}

func (s *Server) page(is *issue) string {
	kind := "pull"
	if is.pull == nil {
		kind = "issues"
	}
	return fmt.Sprintf("%s/%s/%s/%d", s.URL, is.repo.fullName(), kind, is.number)
}

func (s *Server) issueJSON(is *issue) object {
	out := object{"number": is.number, "title": is.title, "body": nil, "state": "open", "user": object{"login": is.author}, "html_url": s.page(is)}
	if is.body != "" {
		out["body"] = is.body
	}
	if is.closed {
		out["state"] = "closed"
	}
	return out
}

func (s *Server) getIssue(c *call) reply { return ok(s.issueJSON(c.issue)) }

// listIssues lists pull requests too, newest first, and only open ones unless asked.
func (s *Server) listIssues(c *call) reply {
	state, creator := cmp.Or(c.URL.Query().Get("state"), "open"), c.URL.Query().Get("creator")
	var rows []object
	for _, is := range slices.Backward(c.repo.issues) {
		row := s.issueJSON(is)
		switch {
		case state != "all" && state != row["state"], creator != "" && !strings.EqualFold(creator, is.author):
			continue
		case is.pull != nil && is.pull.merged:
			row["pull_request"] = object{"merged_at": "2025-01-01T00:00:00Z"}
		case is.pull != nil:
			row["pull_request"] = object{"merged_at": nil}
		}
		rows = append(rows, row)
	}
	return s.paged(c, rows)
}

// mergePull moves main to the head, which must be ahead of it.
func mergePull(c *call) reply {
	if c.who.login != c.repo.owner {
		return notFound()
	}
	if _, err := c.repo.git.Git(c.Context(), "fetch", "--quiet", "--no-auto-gc", string(c.repo.git), c.issue.pull.head+":refs/heads/main"); err != nil {
		return failure(http.StatusMethodNotAllowed, "Pull Request is not mergeable")
	}
	c.issue.closed, c.issue.pull.merged = true, true
	return ok(object{"merged": true, "sha": c.issue.pull.head})
}

func (s *Server) getPull(c *call) reply {
	out, p := s.issueJSON(c.issue), c.issue.pull
	side := func(repo *repository, branch, commit string) object {
		return object{"ref": branch, "sha": commit, "repo": object{"id": repo.id, "full_name": repo.fullName()}}
	}
	labels := []object{}
	for _, name := range p.labels {
		labels = append(labels, object{"name": name})
	}
	out["base"], out["head"] = side(c.repo, "main", p.base), side(p.headRepo, p.headBranch, p.head)
	out["draft"], out["merged"], out["labels"] = p.draft, p.merged, labels
	return ok(out)
}

func (s *Server) editIssue(c *call) reply {
	in := struct{ Title, Body, State string }{Title: c.issue.title, Body: c.issue.body}
	if c.who.login != c.issue.author && c.who.login != c.repo.owner {
		return failure(http.StatusForbidden, "Must have push access")
	}
	if !c.decode(&in) {
		return invalid("Problems parsing JSON")
	}
	c.issue.title, c.issue.body = in.Title, in.Body
	if in.State != "" {
		c.issue.closed = in.State == "closed"
	}
	if c.issue.pull == nil {
		return s.getIssue(c)
	}
	return s.getPull(c)
}

func (s *Server) commentJSON(is *issue, cm *comment) object {
	return object{"id": cm.id, "body": cm.body, "user": object{"login": cm.author}, "html_url": fmt.Sprintf("%s#issuecomment-%d", s.page(is), cm.id)}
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
	body, fault := readBody(c)
	if fault != "" {
		return badField(fault)
	}
	cm := &comment{id: s.nextID(), author: c.who.login, body: body}
	c.issue.comments = append(c.issue.comments, cm)
	return created(s.commentJSON(c.issue, cm))
}

// changeComment edits or deletes a comment of one kind: each has its own path.
func changeComment(inline bool) func(*call) reply {
	return func(c *call) reply {
		for _, is := range c.repo.issues {
			at := slices.IndexFunc(is.comments, func(cm *comment) bool { return cm.id == c.number("id") && (cm.review != nil) == inline })
			switch {
			case at < 0:
				continue
			case c.who.login != is.comments[at].author && c.who.login != c.repo.owner:
				return failure(http.StatusForbidden, "Must have admin rights to Repository.")
			case c.Method == http.MethodDelete:
				is.comments = slices.Delete(is.comments, at, at+1)
				return reply{status: http.StatusNoContent}
			}
			body, fault := readBody(c)
			if fault != "" {
				return badField(fault)
			}
			is.comments[at].body = body
			return ok(object{"id": is.comments[at].id, "body": body})
		}
		return notFound()
	}
}

func readBody(c *call) (body, fault string) {
	var in struct{ Body string }
	if !c.decode(&in) {
		return "", "Problems parsing JSON"
	}
	return in.Body, bodyFault(in.Body)
}

func bodyFault(body string) string {
	switch {
	case strings.TrimSpace(body) == "":
		return "Body cannot be blank"
	case utf8.RuneCountInString(body) > maxBody:
		return "Body is too long (maximum is 65536 characters)"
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
