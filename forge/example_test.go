package forge_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"sotto/forge"
	"sotto/forge/gitea"
	"sotto/forge/github"
)

// A program declares the methods that it calls, and then works with either forge.
func Example() {
	type reader interface {
		Issue(ctx context.Context, ref forge.Ref) (forge.Issue, error)
	}

	// This stands in for both forges, and has one issue.
	routes := http.NewServeMux()
	routes.HandleFunc("GET /api/{version}/repos/team/app/issues/7", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"title": "The cart forgets its last item"}`)
	})
	server := httptest.NewServer(routes)
	defer server.Close()

	onGitea, err1 := gitea.New(gitea.Config{URL: server.URL})
	onGitHub, err2 := github.New(github.Config{URL: server.URL})
	if err := errors.Join(err1, err2); err != nil {
		log.Panic(err)
	}
	for _, client := range []reader{onGitea, onGitHub} {
		for _, number := range []int{7, 8} {
			ref := forge.Ref{Owner: "team", Repo: "app", Number: number}
			switch issue, err := client.Issue(context.Background(), ref); {
			case errors.Is(err, forge.ErrNotFound):
				fmt.Println(ref, "is not there")
			case err != nil:
				log.Panic(err)
			default:
				fmt.Println(ref, issue.Title)
			}
		}
	}
	// Output:
	// team/app#7 The cart forgets its last item
	// team/app#8 is not there
	// team/app#7 The cart forgets its last item
	// team/app#8 is not there
}
