package fix

import (
	"context"
	"strconv"
	"strings"

	"sotto/forge"
	"sotto/internal/fixrecord"
	"sotto/internal/publish/history"
	"sotto/internal/publish/marker"
	"sotto/internal/publish/slash"
)

// A thread is a comment with its replies.
type thread struct {
	fixrecord.Comment
	review int64
	ended  bool
}

// joins reports whether a person's comment continues the thread. Where all comments
// on a line share a thread, a new review starts afresh once that has ended.
func (t *thread) joins(c forge.Comment, sharedThreads bool) bool {
	return t != nil && (!t.ended || !sharedThreads || c.ReviewID == t.review)
}

// comments makes one of each thread that is still open.
func (p PullRequestJob) comments(ctx context.Context, inline []forge.Comment) (open []fixrecord.Comment, err error) {
	resolvers, err := p.Client.ThreadResolvers(ctx, p.Target.PullRequest.Ref)
	if err != nil && !forge.IsUnsupported(err) {
		return nil, err
	}
	writers := history.NewWriters(p.Client, p.Target.PullRequest.Ref)
	var all []*thread
	latest := map[int64]*thread{}
	for _, c := range inline {
		login := p.Login
		if strings.EqualFold(c.Author, p.BotLogin) { // Someone may be using a token of their own.
			login = c.Author
		}
		text, m, own := marker.Read(c, login)
		isFinding := m.Kind == marker.KindFinding
		asked, isCommand := slash.Parse(text)
		counts, ignores := !own || isFinding, asked.Name == slash.Ignore
		if !own && (p.WritersOnly || ignores) {
			if counts, err = writers.Include(ctx, c.Author); err != nil {
				return nil, err
			}
		}
		switch t := latest[c.Thread]; {
		case !counts, isCommand && !ignores && !strings.Contains(strings.TrimSpace(text), "\n"):
			// It is a command and no more.
		case ignores:
			if t != nil {
				t.ended = true
			}
		case !own && t.joins(c, p.Client.Features().SharedThreads):
			t.Text, t.Finding = t.Text+"\n\nReply by "+c.Author+": "+text, false
		default:
			resolved := resolvers[c.ID] != "" || t == nil && resolvers[c.Thread] != ""
			t = &thread{review: c.ReviewID, ended: resolved || m.State != marker.Open, Comment: fixrecord.Comment{
				ID: strconv.FormatInt(c.ID, 10), Author: c.Author, URL: c.URL, Path: c.Path, Line: c.Line, Text: text,
				Finding: isFinding && m.State == marker.Open,
			}}
			latest[c.Thread], all = t, append(all, t)
		}
	}
	for _, t := range all {
		if !t.ended {
			open = append(open, t.Comment)
		}
	}
	return open, nil
}
