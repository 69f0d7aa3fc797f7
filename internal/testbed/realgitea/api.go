package realgitea

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"

	"code.gitea.io/gitea/modules/structs"

	"sotto/internal/testbed/gitwork"
)

// A User is an account. The password opens the web pages.
type User struct {
	Login, Password, Token string
}

// A Repo is a repository whose default branch is main.
type Repo struct {
	Owner User
	Name  string
}

// FullName returns "owner/name".
func (r Repo) FullName() string { return r.Owner.Login + "/" + r.Name }

// A PullRequest is one that was opened.
type PullRequest struct {
	Number int
	URL    string
}

// API calls a path below /api/v1 with the user's token, or else their
// password. It sends in and decodes out as JSON; either may be nil.
func (s *Server) API(ctx context.Context, as User, method, path string, in, out any) error {
	body, err := json.Marshal(in)
	if err != nil {
		return err
	}
	if in == nil {
		body = nil
	}
	req, err := http.NewRequestWithContext(ctx, method, s.URL+"/api/v1"+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/json")
	if as.Token != "" {
		req.Header.Set("Authorization", "token "+as.Token)
	} else if as.Password != "" {
		req.SetBasicAuth(as.Login, as.Password)
	}
	resp, err := s.HTTPClient().Do(req)
	if err != nil {
		return err
	}
	defer func() { _ = resp.Body.Close() }()
	answer, err := io.ReadAll(resp.Body)
	switch {
	case err != nil:
		return err
	case resp.StatusCode >= http.StatusMultipleChoices:
		return fmt.Errorf("%s %s: %s: %s", method, path, resp.Status, answer)
	case out == nil:
		return nil
	}
	return json.Unmarshal(answer, out)
}

// AddUser creates an account with a token of these scopes, or of all scopes.
func (s *Server) AddUser(ctx context.Context, login string, scopes ...string) (User, error) {
	user := User{Login: login, Password: rand.Text()}
	err := s.API(ctx, s.Admin, http.MethodPost, "/admin/users", structs.CreateUserOption{
		Username: login, Email: login + "@example.com", Password: user.Password, MustChangePassword: new(false),
	}, nil)
	if err != nil {
		return User{}, err
	}
	user.Token, err = s.AddToken(ctx, user, scopes...)
	return user, err
}

// AddToken makes another token for a user, of these scopes or of all scopes.
func (s *Server) AddToken(ctx context.Context, user User, scopes ...string) (string, error) {
	if len(scopes) == 0 {
		scopes = []string{"all"}
	}
	user.Token = "" // Only a password can make a token.
	var token structs.AccessToken
	err := s.API(ctx, user, http.MethodPost, "/users/"+user.Login+"/tokens",
		structs.CreateAccessTokenOption{Name: rand.Text(), Scopes: scopes}, &token)
	return token.Token, err
}

// CreateRepo makes an empty repository.
func (s *Server) CreateRepo(ctx context.Context, owner User, name string, private bool) (Repo, error) {
	return Repo{owner, name}, s.API(ctx, owner, http.MethodPost, "/user/repos",
		structs.CreateRepoOption{Name: name, Private: private}, nil)
}

// AddCollaborator gives a user the permission "read", "write" or "admin".
func (s *Server) AddCollaborator(ctx context.Context, repo Repo, user User, permission string) error {
	return s.API(ctx, repo.Owner, http.MethodPut, "/repos/"+repo.FullName()+"/collaborators/"+user.Login,
		map[string]string{"permission": permission}, nil)
}

// Fork copies a repository to another user.
func (s *Server) Fork(ctx context.Context, repo Repo, to User) (Repo, error) {
	return Repo{to, repo.Name}, s.API(ctx, to, http.MethodPost, "/repos/"+repo.FullName()+"/forks", struct{}{}, nil)
}

// Remote says how git reaches a repository as its owner.
func (s *Server) Remote(repo Repo) gitwork.Remote {
	return gitwork.Remote{
		URL: s.URL + "/" + repo.FullName() + ".git", Authorization: gitwork.Basic(repo.Owner.Token), CAFile: s.CAFile,
	}
}

// PushFiles commits files on top of the branch from, which is empty for a
// first commit, and sets branch to the result. It returns the commit.
func (s *Server) PushFiles(
	ctx context.Context, repo Repo, from, branch, message string, files map[string]string,
) (string, error) {
	dir, err := os.MkdirTemp(s.dir, "push-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	work, err := gitwork.Init(ctx, dir)
	if err != nil {
		return "", err
	}
	var parent string
	if from != "" {
		if parent, err = work.Fetch(ctx, s.Remote(repo), "refs/heads/"+from); err != nil {
			return "", err
		}
	}
	commit, err := work.Commit(ctx, parent, message, files)
	if err != nil {
		return "", err
	}
	if err := work.Push(ctx, s.Remote(repo), commit, branch); err != nil {
		return "", err
	}
	return commit, s.AwaitBranch(ctx, repo, branch)
}

// AwaitBranch waits until Gitea has taken note of a pushed branch. After the
// first push, it still reports the repository as empty for a moment longer.
func (s *Server) AwaitBranch(ctx context.Context, repo Repo, branch string) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	path := "/repos/" + repo.FullName()
	for {
		var state structs.Repository
		if err := s.API(ctx, repo.Owner, http.MethodGet, path, nil, &state); err != nil {
			return fmt.Errorf("wait for branch %s: %w", branch, err)
		}
		if !state.Empty && s.API(ctx, repo.Owner, http.MethodGet, path+"/branches/"+branch, nil, nil) == nil {
			return nil
		}
		time.Sleep(50 * time.Millisecond)
	}
}

// OpenPullRequest proposes head for main. For a fork, head is "owner:branch".
func (s *Server) OpenPullRequest(
	ctx context.Context, author User, repo Repo, head, title, body string,
) (PullRequest, error) {
	var pr structs.PullRequest
	err := s.API(ctx, author, http.MethodPost, "/repos/"+repo.FullName()+"/pulls",
		map[string]string{"base": "main", "head": head, "title": title, "body": body}, &pr)
	return PullRequest{Number: int(pr.Index), URL: pr.HTMLURL}, err
}
