package github_test

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"sotto/forge"
	"sotto/forge/github"
)

func Example() {
	// This stands in for an Enterprise Server.
	routes := http.NewServeMux()
	for pattern, answer := range map[string]string{
		"GET /api/v3/repos/team/app/pulls/7":          `{"title": "Add a cart", "head": {"ref": "cart", "sha": "c0ffee"}}`,
		"GET /api/v3/repos/team/app/pulls/7/reviews":  `[]`,
		"POST /api/v3/repos/team/app/pulls/7/reviews": `{"id": 12, "state": "COMMENTED"}`,
	} {
		routes.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, answer) })
	}
	server := httptest.NewServer(routes)
	defer server.Close()

	client, err := github.New(github.Config{URL: server.URL, Token: "token"}) // For github.com, leave out the URL.
	if err != nil {
		log.Panic(err)
	}
	ctx := context.Background()
	pr, err := client.PullRequest(ctx, forge.Ref{Owner: "team", Repo: "app", Number: 7})
	if err != nil {
		log.Panic(err)
	}
	id, err := client.CreateReview(ctx, pr.Ref, forge.Review{
		Commit:   pr.HeadSHA,
		Comments: []forge.Comment{{Path: "cart.go", StartLine: 47, Line: 48, Body: "This skips the last item."}},
	})
	if err != nil {
		log.Panic(err)
	}
	fmt.Printf("review %d on %s, %q\n", id, pr.Ref, pr.Title)
	// Output: review 12 on team/app#7, "Add a cart"
}

func ExampleParseEvent() {
	// This is what GitHub sends.
	body := []byte(
		`{"action": "opened", "pull_request": {"number": 7}, "repository": {"name": "app", "owner": {"login": "team"}}}`,
	)
	mac := hmac.New(sha256.New, []byte("secret"))
	mac.Write(body)
	header := http.Header{}
	header.Set("X-GitHub-Event", "pull_request")
	header.Set("X-Hub-Signature-256", fmt.Sprintf("sha256=%x", mac.Sum(nil)))

	event, err := github.ParseEvent(header, body, "secret")
	fmt.Println(event.Kind, event.Ref, err)
	_, err = github.ParseEvent(header, body, "another secret")
	fmt.Println(errors.Is(err, forge.ErrSignature))
	// Output:
	// changed team/app#7 <nil>
	// true
}
