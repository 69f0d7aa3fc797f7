package worker

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"sotto/forge"
	"sotto/internal/publish"
	"sotto/internal/publish/history"
	"sotto/internal/publish/slash"
	"sotto/internal/render"
	"sotto/internal/secret"
	"sotto/internal/store"
)

// A request is something that a person has asked for, and that is not yet done. Usually it is a command in a
// comment. If someone chose the bot as a reviewer on the forge's page, it has only an id.
type request struct {
	id      string
	comment forge.Comment
	slash.Command
}

// acceptedRequests are those that have been accepted, and take more than a reply.
type acceptedRequests struct {
	// reviews and ignores are carried out by updateHead, and the deferred ones afterwards, in order.
	reviews, ignores, deferred []request
}

func (p acceptedRequests) ids() []string { return idsOf(p.reviews, p.ignores, p.deferred) }

func idsOf(lists ...[]request) (ids []string) {
	for _, r := range slices.Concat(lists...) {
		ids = append(ids, r.id)
	}
	return ids
}

// readRequests answers or accepts each new request. It looks for commands in the comments themselves,
// since a delivery can be lost, and Gitea's deliveries do not show a review's inline comments.
func (j *job) readRequests(ctx context.Context) error {
	known, err := j.Store.Requests(ctx, j.name)
	if err != nil {
		return err
	}
	writers := history.NewWriters(j.client, j.name.Ref)
	for _, r := range known {
		if r.Done || !strings.EqualFold(r.Reviewer, j.login) {
			continue
		}
		if allowed, err := writers.HasWriteAccess(ctx, r.Sender); err != nil {
			return err
		} else if allowed { // An author without write access can request a review, but cannot override a skip.
			j.accepted.reviews = append(j.accepted.reviews, request{id: r.ID})
		}
	}
	if j.conversation, err = j.client.Comments(ctx, j.name.Ref); err != nil {
		return err
	}
	if j.inline, err = j.client.InlineComments(ctx, j.name.Ref); err != nil {
		return err
	}
	for _, c := range slices.Concat(j.conversation, j.inline) {
		id := fmt.Sprint("comment-", c.ID)
		if c.Path != "" { // GitHub numbers inline comments separately.
			id = fmt.Sprint("inline-", c.ID)
		}
		done := slices.ContainsFunc(known, func(r store.Request) bool { return r.ID == id })
		if done || strings.EqualFold(c.Author, j.login) || time.Since(c.Created) > j.Settings.SweepMaxAge {
			continue
		}
		if said, ok := slash.Parse(c.Body); ok {
			if err := j.accept(ctx, request{id, c, said}, writers); err != nil {
				return err
			}
		}
	}
	return nil
}

// accept answers a command at once, or adds it to the accepted ones and reacts to it.
func (j *job) accept(ctx context.Context, r request, writers *history.Writers) error {
	allowed, err := writers.HasWriteAccess(ctx, r.comment.Author)
	c, known := findCommand(r.Command)
	switch {
	case err != nil:
		return err
	case !allowed:
		return j.deny(ctx, r, writers.LookupErr)
	case !known:
		return j.replyWithHelp(ctx, r, fmt.Sprintf("There is no command %q.", secret.Cut(r.Name, 40)))
	case !j.pull.Open && !c.evenIfClosed:
		return j.reply(ctx, r, "This pull request is closed.")
	case c.refusalReason != nil && c.refusalReason(j, r) != "":
		return j.reply(ctx, r, c.refusalReason(j, r))
	case c.runOnRead:
		return c.run(j, ctx, r)
	}
	j.accepted.deferred = append(j.accepted.deferred, r)
	return j.react(ctx, r, "eyes")
}

// deny replies only once to each person, so that nobody can make the bot flood a pull request.
func (j *job) deny(ctx context.Context, r request, checkErr error) error {
	text := "Commands need write access to this repository."
	if checkErr != nil {
		j.log.Warn("could not check a command's author", "error", checkErr)
		text += " sotto could not check yours, and the server's log says why."
	}
	if err := j.react(ctx, r, "confused"); err != nil {
		return err
	}
	return j.replyMarkdown(ctx, r, "denied-"+strings.ToLower(r.comment.Author), render.Answer(text))
}

// acceptReview takes "/sotto review", which updateHead carries out.
func (j *job) acceptReview(ctx context.Context, r request) error {
	j.accepted.reviews = append(j.accepted.reviews, r)
	return j.react(ctx, r, "eyes")
}

// acceptIgnore takes "/sotto ignore" if it names a finding. updateHead then works the verdict out again.
func (j *job) acceptIgnore(ctx context.Context, r request) error {
	report, _, err := j.Store.Report(ctx, j.name, "")
	if err != nil {
		return err
	}
	if !history.New(j.inline, j.conversation, j.login).Names(r.comment, r.Command, report) {
		return j.replyWithHelp(ctx, r,
			"That names no finding. Reply in the finding's thread, or give its ID from the summary.")
	}
	j.accepted.ignores = append(j.accepted.ignores, r)
	return j.react(ctx, r, "+1")
}

// runCommands follows updateHead. Each request leaves j.accepted as soon as
// it is done, so that a later failure is reported only to those that are left.
func (j *job) runCommands(ctx context.Context) error {
	if done := idsOf(j.accepted.reviews, j.accepted.ignores); len(done) > 0 {
		if err := j.save(ctx, done...); err != nil {
			return err
		}
		j.accepted.reviews, j.accepted.ignores = nil, nil
	}
	for _, r := range j.accepted.deferred {
		c, _ := findCommand(r.Command) // Only known commands are accepted.
		if err := c.run(j, ctx, r); err != nil {
			return err
		}
		j.accepted.deferred = j.accepted.deferred[1:]
	}
	return nil
}

// reply answers a command with a sentence, which is escaped, and records the command as done.
func (j *job) reply(ctx context.Context, r request, sentence string) error {
	return j.replyMarkdown(ctx, r, r.id, render.Answer(sentence))
}

func (j *job) replyWithHelp(ctx context.Context, r request, sentence string) error {
	return j.replyMarkdown(ctx, r, r.id, render.Answer(sentence)+"\n\n"+helpTable())
}

func (j *job) replyToAll(ctx context.Context, requests []request, sentence string) error {
	for _, r := range requests {
		if err := j.reply(ctx, r, sentence); err != nil {
			return err
		}
	}
	return nil
}

// replyMarkdown posts Markdown, unless the pull request has a reply with that key, and records the command as done.
func (j *job) replyMarkdown(ctx context.Context, r request, key, body string) error {
	reply := publish.Reply{To: r.comment, Key: key, Body: body}
	posted, err := reply.Post(ctx, j.client, j.pull, j.login, slices.Concat(j.conversation, j.inline))
	if err != nil {
		return err
	}
	j.conversation = append(j.conversation, posted)
	return j.save(ctx, r.id)
}

func (j *job) react(ctx context.Context, r request, reaction string) error {
	err := j.client.React(ctx, j.name.Ref, r.comment, reaction)
	if forge.IsUnsupported(err) {
		j.log.Warn("could not react to a command", "error", err)
		return nil
	}
	return err
}
