// Package measure finds what became of sotto's comments on a merged pull request,
// from its forge and its repository alone.
package measure

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"strings"

	"sotto/forge"
	"sotto/internal/command"
	"sotto/internal/forges"
	"sotto/internal/outcome"
	"sotto/internal/publish"
	"sotto/internal/store"
	"sotto/models"
)

// A Meter measures the pull requests of one repository. It is for one goroutine.
type Meter struct {
	// At is the repository, and Login the account that posted.
	At    forges.Target
	Login string
	// CacheDir is the folder to fetch into. CAFile may be empty.
	CacheDir, CAFile string

	// Strangers gathers the other accounts that posted as sotto does.
	Strangers []string

	writers *publish.Writers
	doubt   error
}

// Doubt returns why some resolved threads, dismissals or thumbs could not be counted, or nil.
func (m *Meter) Doubt() error {
	if m.writers == nil {
		return nil
	}
	return cmp.Or(m.writers.Doubt, m.doubt)
}

// Measure returns the outcome of a merged pull request. It reports false for one
// that the account did not review.
func (m *Meter) Measure(ctx context.Context, pr forge.PullRequest) (p outcome.Pull, reviewed bool, err error) {
	if m.writers == nil {
		m.writers = publish.NewWriters(m.At.Client, pr.Ref)
	}
	record, err := publish.ReadRecord(ctx, m.At.Client, pr.Ref, m.Login, m.writers)
	m.Strangers, m.doubt = append(m.Strangers, record.Strangers...), cmp.Or(m.doubt, record.Doubt)
	if err != nil || !record.Reviewed {
		return p, false, err
	}
	c, err := m.fetch(ctx, pr)
	if err != nil {
		return p, false, err
	}
	defer c.repo.Close()
	merged, err := c.merged(ctx)
	if err != nil {
		return p, false, err
	}
	p = outcome.Pull{
		Repository: store.Name{Forge: m.At.Kind, Ref: pr.Ref}.Repository(), Number: pr.Ref.Number, URL: pr.URL, Title: pr.Title,
		Merged: cmp.Or(pr.MergedAt, pr.Updated), Base: c.base, Head: c.head, Comments: []outcome.Comment{},
	}
	for _, posted := range record.Posted {
		comment := posted.Comment
		if comment.Fate = merged.Fate(ctx, posted); posted.Inline.Created.After(p.Merged) { // Nobody had the chance to act.
			comment.Fate = outcome.Unknown
		}
		// Someone who resolved a thread that was marked fixed did not turn it down, even if its code came back.
		comment.Resolved = comment.Resolved && (!posted.Ended || comment.Fate != outcome.Kept || comment.Ignored)
		if err := errors.Join(m.countReactions(ctx, pr.Ref, posted.Inline, &comment), c.quote(ctx, &comment)); err != nil {
			return p, false, err
		}
		p.Comments = append(p.Comments, comment)
	}
	p.Remarks, err = m.remarks(ctx, pr, record, c, merged)
	err = cmp.Or(err, ctx.Err()) // A read that was cut short must not pass for an unknown fate.
	return p, err == nil, err
}

func (m *Meter) countReactions(ctx context.Context, ref forge.Ref, to forge.Comment, c *outcome.Comment) error {
	reactions, err := m.At.Client.Reactions(ctx, ref, to)
	if publish.Barred(err) {
		m.doubt = err
	} else if err != nil {
		return err
	}
	c.Reactions = map[string]int{}
	thumbs := map[string]*int{"+1": &c.Up, "-1": &c.Down}
	for _, r := range reactions {
		if c.Reactions[r.Name]++; thumbs[r.Name] == nil {
			continue
		}
		if writer, err := m.writers.Include(ctx, r.Author); err != nil {
			return err
		} else if writer {
			*thumbs[r.Name]++
		}
	}
	return nil
}

// botName matches the names that people give to accounts for programs.
var botName = regexp.MustCompile(`(?i)\[bot\]$|(?:^|[-_.])bot$`)

// remarks returns the threads that reviewers started on lines of the new side.
func (m *Meter) remarks(ctx context.Context, pr forge.PullRequest, record publish.Record, c *change, merged publish.Merged) ([]outcome.Remark, error) {
	remarks := []outcome.Remark{}
	for _, other := range record.Others {
		_, isCommand := command.Parse(other.Body)
		if other.InReply || other.OriginalLine == 0 || isCommand || other.Bot || botName.MatchString(other.Author) ||
			strings.EqualFold(other.Author, pr.Author) || strings.EqualFold(other.Author, m.Login) {
			continue
		}
		at := models.Place{Path: other.Path, StartLine: cmp.Or(other.OriginalStartLine, other.OriginalLine), EndLine: other.OriginalLine}
		code, err := c.code(ctx, other.Commit, at)
		if err != nil {
			return nil, err
		}
		remarks = append(remarks, outcome.Remark{
			URL: other.URL, Path: other.Path, Line: other.OriginalLine, Raised: merged.Raised(record.Posted, other.Commit, at, code),
		})
	}
	return remarks, nil
}
