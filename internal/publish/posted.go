package publish

import (
	"context"
	"strings"

	"sotto/forge"
	"sotto/internal/outcome"
)

// A Posted comment is one of sotto's on the code, as it is read back. Its finding
// has no code, and it has no patch, fate or reactions yet.
type Posted struct {
	outcome.Comment
	Inline forge.Comment
	// Ended is true if sotto marked it fixed or dismissed.
	Ended bool

	marker marker
}

// A Record is what a pull request shows of its reviews.
type Record struct {
	// Reviewed is false if the account left neither a finding nor a summary.
	Reviewed bool
	Posted   []Posted
	// Others holds the inline comments that have no marker.
	Others []forge.Comment
	// Strangers are the other accounts whose comments have one.
	Strangers []string
	// Doubt is set if the forge would not say who resolved the threads.
	Doubt error
}

// ReadRecord reads back what login posted, and what writers resolved or had ignored.
func ReadRecord(ctx context.Context, f Forge, ref forge.Ref, login string, writers *Writers) (r Record, err error) {
	inline, err := f.InlineComments(ctx, ref)
	if err != nil {
		return r, err
	}
	for _, c := range inline {
		if !r.note(c, login) {
			r.Others = append(r.Others, c)
		}
	}
	if ours := own(inline, login, kindFinding); len(ours) > 0 {
		p := newPoster(f, Request{Ref: ref, Login: login})
		p.writers = writers
		err = p.readPosted(ctx, &r, ours, inline)
		return r, err
	}
	talk, err := f.Comments(ctx, ref)
	for _, c := range talk {
		r.note(c, login)
	}
	return r, err
}

// note reports whether a comment has a marker, and notes what that shows.
func (r *Record) note(c forge.Comment, login string) bool {
	m, ok := parseMarker(c.Body)
	switch {
	case m.Kind != kindFinding && m.Kind != kindSummary:
	case strings.EqualFold(c.Author, login):
		r.Reviewed = true
	default:
		r.Strangers = append(r.Strangers, c.Author)
	}
	return ok
}

func (p *poster) readPosted(ctx context.Context, r *Record, ours []marked, inline []forge.Comment) error {
	var h history
	ignoredBy, err := p.readIgnores(ctx, &h, ours, inline)
	if err != nil {
		return err
	}
	resolvers, err := p.forge.ThreadResolvers(ctx, p.Ref)
	if Barred(err) {
		r.Doubt = err
	} else if err != nil {
		return err
	}
	for _, c := range ours {
		m := c.marker
		posted := Posted{Inline: c.Comment, Ended: m.State != stateOpen, marker: m, Comment: outcome.Comment{
			URL: c.URL, Model: m.Model, Threshold: m.Threshold, Commit: m.Head, Finding: c.finding(),
			Ignored: m.State == stateIgnored || ignoredBy[c.ID] != "" || h.names(m),
		}}
		if resolver := resolvers[c.ID]; !strings.EqualFold(resolver, p.Login) { // sotto resolves what has ended.
			if posted.Resolved, err = p.writers.Include(ctx, resolver); err != nil {
				return err
			}
		}
		r.Posted = append(r.Posted, posted)
	}
	return nil
}
