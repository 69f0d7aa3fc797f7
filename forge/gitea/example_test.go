package gitea_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"sotto/forge"
	"sotto/forge/gitea"
)

func Example() {
	// This stands in for a Gitea.
	routes := http.NewServeMux()
	for pattern, answer := range map[string]string{
		"GET /api/v1/repos/team/app/pulls/7": `{"title": "Add a cart",
			"base": {"ref": "main"}, "head": {"ref": "cart", "sha": "c0ffee"}}`,
		"GET /api/v1/repos/team/app/pulls/7/reviews":  `[]`,
		"POST /api/v1/repos/team/app/pulls/7/reviews": `{"id": 12, "state": "COMMENT"}`,
	} {
		routes.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, answer) })
	}
	server := httptest.NewServer(routes)
	defer server.Close()

	client, err := gitea.New(gitea.Config{URL: server.URL, Token: "token"})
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
		Comments: []forge.Comment{{Path: "cart.go", Line: 48, Body: "This skips the last item."}},
	})
	if err != nil {
		log.Panic(err)
	}
	fmt.Printf("review %d on %s, %q\n", id, pr.Ref, pr.Title)
	// Output: review 12 on team/app#7, "Add a cart"
}
