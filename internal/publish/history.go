package publish

import (
	"context"
	"slices"
	"strings"

	"sotto/forge"
	"sotto/internal/command"
	"sotto/internal/render"
	"sotto/models"
)

// A state says how a finding's comment stands.
type state string

const (
	stateOpen    state = ""
	stateFixed   state = "fixed"
	stateIgnored state = "ignored"
	// stateResolved is never stored, so that opening the thread again undoes it.
	stateResolved state = "resolved"
)

// idLength is how much of a fingerprint names a finding that has no comment.
const idLength = 8

// An entry is an earlier comment, as it stands at this head.
type entry struct {
	marked
	state state
	// by is who had it ignored.
	by string
}

// A history is what a pull request remembers of its findings.
type history struct {
	entries []entry
	// ignoredIDs holds what writers named in "/sotto ignore ID".
	ignoredIDs []string
}

func (h history) in(states ...state) []marked {
	var found []marked
	for _, e := range h.entries {
		if slices.Contains(states, e.state) {
			found = append(found, e.marked)
		}
	}
	return found
}

// live returns the comments that still speak for their code. A defect that comes
// back after a fix gets a new one.
func (h history) live() []marked { return h.in(stateOpen, stateIgnored, stateResolved) }

func (h history) names(m marker) bool {
	return slices.ContainsFunc(m.Places, func(at place) bool { return slices.Contains(h.ignoredIDs, shortID(at.Fingerprint)) })
}

func shortID(fingerprint string) string {
	_, digits, _ := strings.Cut(fingerprint, ":")
	return digits[:min(len(digits), idLength)]
}

// recall reads the earlier comments, and what people and pushes did about them.
func (p *poster) recall(ctx context.Context) (h history, err error) {
	inline, err := p.forge.InlineComments(ctx, p.Ref)
	if err != nil {
		return h, err
	}
	ours := own(inline, p.Login, kindFinding)
	ignoredBy, err := p.readIgnores(ctx, &h, ours, inline)
	if err != nil {
		return h, err
	}
	resolvers, err := p.resolvers(ctx, ours)
	if err != nil {
		return h, err
	}
	var raised []marker
	for _, f := range slices.Concat(p.Report.Findings, p.Report.Notes) {
		raised = append(raised, p.markerFor(ctx, f))
	}
	for _, c := range ours {
		e, resolver := entry{marked: c, state: c.marker.State, by: ignoredBy[c.ID]}, resolvers[c.ID]
		if e.state != stateOpen || strings.EqualFold(resolver, p.Login) { // A run may have died between resolving and marking.
			resolver = ""
		}
		byWriter, err := p.writers.Include(ctx, resolver)
		if err != nil {
			return h, err
		}
		switch {
		case e.by != "":
			e.state = stateIgnored
		case e.state != stateOpen:
		case byWriter, h.names(c.marker):
			e.state = stateResolved
		case p.mended(ctx, c) && !slices.ContainsFunc(raised, func(m marker) bool { return p.diff.covers(c.marker, m) }):
			e.state = stateFixed
		}
		h.entries = append(h.entries, e)
	}
	return h, nil
}

// readIgnores returns which writer had each of our comments ignored, and adds to h the IDs that they named.
func (p *poster) readIgnores(ctx context.Context, h *history, ours []marked, inline []forge.Comment) (map[int64]string, error) {
	talk, err := p.forge.Comments(ctx, p.Ref)
	if err != nil {
		return nil, err
	}
	ignoredBy := map[int64]string{}
	for _, c := range slices.Concat(talk, inline) {
		asked, _ := command.Parse(c.Body)
		if _, isMarked := parseMarker(c.Body); isMarked || asked.Name != command.Ignore {
			continue
		}
		if ok, err := p.writers.Include(ctx, c.Author); err != nil {
			return nil, err
		} else if !ok {
			continue
		}
		if answered, ok := repliedTo(ours, c); ok {
			ignoredBy[answered.ID] = c.Author
		} else if id := ignoredID(asked); id != "" {
			h.ignoredIDs = append(h.ignoredIDs, id)
		}
	}
	return ignoredBy, nil
}

// resolvers does without an answer that the token may not have: a finding then
// counts as open, and is still not posted again.
func (p *poster) resolvers(ctx context.Context, ours []marked) (map[int64]string, error) {
	if !slices.ContainsFunc(ours, func(c marked) bool { return c.marker.State == stateOpen }) {
		return nil, nil
	}
	resolvers, err := p.forge.ThreadResolvers(ctx, p.Ref)
	return resolvers, unlessBarred(err)
}

// repliedTo returns the finding that a comment answers. On Gitea one thread can
// hold several, and a reply from the web is filed under its parent's review.
func repliedTo(ours []marked, reply forge.Comment) (found marked, ok bool) {
	for _, c := range ours {
		if reply.Path != "" && c.Thread == reply.Thread && c.ID < reply.ID && (!ok || found.ReviewID != reply.ReviewID) {
			found, ok = c, true
		}
	}
	return found, ok
}

func ignoredID(c command.Command) string {
	id, _, _ := strings.Cut(strings.ToLower(c.Argument), " ")
	if id = strings.Trim(id, "`.,:"); len(id) != idLength || strings.Trim(id, "0123456789abcdef") != "" {
		return ""
	}
	return id
}

// Dismisses reports whether an "/sotto ignore" in a comment names a finding: by
// answering one of login's inline comments, or by an ID in the report.
func Dismisses(c forge.Comment, asked command.Command, inline []forge.Comment, login string, report models.Report) bool {
	_, ok := repliedTo(own(inline, login, kindFinding), c)
	id := ignoredID(asked)
	return ok || id != "" && slices.ContainsFunc(slices.Concat(report.Findings, report.Notes),
		func(f models.Finding) bool { return shortID(f.Fingerprint) == id })
}

// markEnded says on each comment that was fixed or ignored that it was, and
// resolves its thread where it may. It returns how many were fixed.
func (p *poster) markEnded(ctx context.Context, h history) (fixed int, err error) {
	for _, e := range h.entries {
		if e.state == e.marker.State || e.state == stateResolved {
			continue
		}
		notice := render.Ignored(e.by)
		if e.state == stateFixed {
			notice = render.Fixed(p.Head)
			fixed++
		}
		if err := unlessBarred(p.forge.ResolveThread(ctx, p.Ref, e.ID)); err != nil {
			return 0, err
		}
		body := restate(e.Body, e.state) + "\n\n" + notice + "\n\n" + unmarked(e.Body)
		if err := unlessGone(p.forge.EditInlineComment(ctx, p.Ref, e.ID, body)); err != nil {
			return 0, err
		}
	}
	return fixed, nil
}
