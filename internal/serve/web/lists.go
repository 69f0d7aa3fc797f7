package web

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"sotto/internal/feedback/learned"
	"sotto/internal/feedback/outcome"
	"sotto/internal/store"
)

const pageSize = 50

// A pager leads to the pages on each side of one. A link is empty at the end.
type pager struct {
	Number       int
	Newer, Older string
}

func pageNumber(r *http.Request) int {
	const maxPage = 1 << 20
	n, _ := strconv.Atoi(r.Form.Get("page")) // Anything else means the first.
	return min(max(n, 1), maxPage)
}

// listLink returns the address of a page of a list, with the request's choice of repository.
func listLink(r *http.Request, list string, number int) string {
	query := url.Values{"page": {strconv.Itoa(number)}}
	if repository := r.Form.Get("repository"); repository != "" {
		query.Set("repository", repository)
	}
	return list + "?" + query.Encode()
}

// paged takes the items from the start of the requested page onward, and returns that page and its links.
func paged[T any](r *http.Request, list string, items []T) ([]T, pager) {
	p := pager{Number: pageNumber(r)}
	if p.Number > 1 {
		p.Newer = listLink(r, list, p.Number-1)
	}
	if len(items) > pageSize {
		items = items[:pageSize]
		p.Older = listLink(r, list, p.Number+1)
	}
	return items, p
}

// A filter is the choice of one repository, or of all.
type filter struct {
	Chosen string
	Names  []string
}

func (d *dashboard) filter(ctx context.Context, chosen string) (filter, error) {
	hooked, hookedErr := d.Store.Repositories(ctx)
	merged, mergedErr := outcome.Repositories(ctx, d.Store)
	taught, taughtErr := learned.Repositories(ctx, d.Store)
	names := slices.Concat(merged, taught)
	for _, name := range hooked {
		names = append(names, name.Repository())
	}
	if chosen != "" {
		names = append(names, chosen)
	}
	slices.Sort(names)
	return filter{Chosen: chosen, Names: slices.Compact(names)}, errors.Join(hookedErr, mergedErr, taughtErr)
}

func (d *dashboard) reviewsPage(w http.ResponseWriter, r *http.Request) error {
	entries, err := d.Store.ListReviews(r.Context(), (pageNumber(r)-1)*pageSize, pageSize+1)
	if err != nil {
		return err
	}
	var v struct {
		Entries []store.ReviewSummary
		Pager   pager
	}
	v.Entries, v.Pager = paged(r, "reviews", entries)
	return d.show(w, r, http.StatusOK, page{Name: "reviews", Tab: "reviews", Title: "Reviews", Data: v})
}

func (d *dashboard) learnedPage(w http.ResponseWriter, r *http.Request) (err error) {
	var v struct {
		Lessons []learned.Lesson
		InForce map[string]bool
		Filter  filter
		Pager   pager
	}
	if v.Filter, err = d.filter(r.Context(), r.Form.Get("repository")); err != nil {
		return err
	}
	all, err := learned.Load(r.Context(), d.Store, v.Filter.Chosen)
	if err != nil {
		return err
	}
	v.Lessons, v.Pager = paged(r, "learned", all[min((pageNumber(r)-1)*pageSize, len(all)):])
	shown := map[string]bool{} // InForce compares lessons in pairs, so it gets only this page's repositories.
	for _, l := range v.Lessons {
		shown[l.Repository] = true
	}
	v.InForce = learned.InForce(slices.DeleteFunc(slices.Clone(all), func(l learned.Lesson) bool {
		return !shown[l.Repository]
	}))
	return d.show(w, r, http.StatusOK, page{Name: "learned", Tab: "learned", Title: "Learned rules", Data: v})
}

func (d *dashboard) forget(w http.ResponseWriter, r *http.Request) error {
	id := r.PostForm.Get("id")
	if found, err := learned.Remove(r.Context(), d.Store, id); err != nil {
		return err
	} else if !found {
		return d.missing(w, r, "learned", "There is no such rule. It may have been removed already.")
	}
	d.Log.Info("operator removed a learned rule", "id", id, "from", r.RemoteAddr)
	return redirect(w, listLink(r, "learned", pageNumber(r))+"&done=forget")
}
