package forgebed

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"sotto/forge"
)

// Statuses returns every status that was ever set on a commit, oldest first.
func (b *Bed) Statuses(sha string) []forge.Status {
	b.t.Helper()
	byID := map[int64]forge.Status{}
	for page := 1; ; page++ {
		var rows []struct {
			ID                   int64
			State, Status        forge.State // GitHub's word, and Gitea's
			Context, Description string
			URL                  string `json:"target_url"`
		}
		// In this order, Gitea's pages do not shift between statuses of the same second.
		path := fmt.Sprintf("/commits/%s/statuses?sort=highestindex&limit=50&per_page=50&page=%d", sha, page)
		b.API(b.OtherToken, http.MethodGet, path, nil, &rows)
		for _, row := range rows {
			byID[row.ID] = forge.Status{
				Name: row.Context, State: cmp.Or(row.State, row.Status), Description: row.Description, URL: row.URL,
			}
		}
		if len(rows) < 50 {
			break
		}
	}
	var all []forge.Status
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		all = append(all, byID[id])
	}
	return all
}

// Reactions returns everyone's reactions to a comment, oldest first.
func (b *Bed) Reactions(c forge.Comment) []string {
	b.t.Helper()
	folder := "issues"
	if c.Path != "" {
		folder = b.dialect.inlineComments
	}
	var rows []struct{ Content string }
	b.API(b.OtherToken, http.MethodGet, fmt.Sprintf("/%s/comments/%d/reactions", folder, c.ID), nil, &rows)
	var all []string
	for _, row := range rows {
		all = append(all, row.Content)
	}
	return all
}
