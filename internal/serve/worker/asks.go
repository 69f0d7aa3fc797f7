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
	"sotto/internal/store"
	"sotto/internal/walk"
)

// An ask is a command, or a request for the bot's review, that is not yet done.
type ask struct {
	id      string
	comment forge.Comment
	slash.Command
}

// asks are those that take more than a reply.
type asks struct {
	// review and ignore are carried out by settling the head.
	review, ignore []ask
	// errands holds the rest, in order: fix, walk, ask, and a review of a path.
	errands []ask
	// inline and talk are the pull request's comments.
	inline, talk []forge.Comment
}

func (a asks) ids() []string { return idsOf(slices.Concat(a.review, a.ignore, a.errands)) }

func idsOf(asks []ask) (ids []string) {
	for _, a := range asks {
		ids = append(ids, a.id)
	}
	return ids
}

// readAsks finds commands in the comments themselves, since a delivery can be
// lost, and Gitea's do not show a review's inline comments.
func (j *job) readAsks(ctx context.Context) error {
	known, err := j.Store.Requests(ctx, j.name)
	if err != nil {
		return err
	}
	writers := history.NewWriters(j.at.Client, j.at.Ref)
	for _, r := range known {
		if r.Done || !strings.EqualFold(r.Reviewer, j.login) {
			continue
		}
		if allowed, err := writers.Include(ctx, r.Sender); err != nil {
			return err
		} else if allowed { // An author may request a review too, but not past the operator's rules.
			j.asked.review = append(j.asked.review, ask{id: r.ID})
		}
	}
	if j.asked.talk, err = j.at.Client.Comments(ctx, j.at.Ref); err != nil {
		return err
	}
	if j.asked.inline, err = j.at.Client.InlineComments(ctx, j.at.Ref); err != nil {
		return err
	}
	for _, c := range slices.Concat(j.asked.talk, j.asked.inline) {
		a := ask{id: fmt.Sprint("comment-", c.ID), comment: c}
		if c.Path != "" { // GitHub counts these apart.
			a.id = fmt.Sprint("inline-", c.ID)
		}
		if strings.EqualFold(c.Author, j.login) || time.Since(c.Created) > j.Settings.SweepMaxAge ||
			slices.ContainsFunc(known, func(r store.Request) bool { return r.ID == a.id }) {
			continue
		}
		var ok bool
		if a.Command, ok = slash.Parse(c.Body); ok {
			if err := j.take(ctx, a, writers); err != nil {
				return err
			}
		}
	}
	return nil
}

// runErrands follows settle. Each command leaves the job as soon as it is done,
// so that it does not hear of a later one's failure.
func (j *job) runErrands(ctx context.Context) error {
	if settled := idsOf(slices.Concat(j.asked.review, j.asked.ignore)); len(settled) > 0 {
		if err := j.save(ctx, settled...); err != nil {
			return err
		}
		j.asked.review, j.asked.ignore = nil, nil
	}
	for ; len(j.asked.errands) > 0; j.asked.errands = j.asked.errands[1:] {
		a := j.asked.errands[0]
		if err := j.errand(a.Name)(ctx, a); err != nil {
			return err
		}
	}
	return nil
}

// errand returns what carries out a command and records it as done, or nil.
func (j *job) errand(name string) func(context.Context, ask) error {
	return map[string]func(context.Context, ask) error{
		slash.Review: j.reviewPath, slash.Fix: j.fix, slash.Walk: j.walk, slash.Ask: j.answerQuestion,
	}[name]
}

// take answers a command, or accepts it with a reaction.
func (j *job) take(ctx context.Context, a ask, writers *history.Writers) error {
	allowed, err := writers.Include(ctx, a.comment.Author)
	switch {
	case err != nil:
		return err
	case !allowed:
		return j.refuse(ctx, a, writers.Doubt)
	case a.Name == slash.Help:
		return j.answer(ctx, a, a.id, render.Answer("", true))
	case a.Name != slash.Ignore && j.errand(a.Name) == nil:
		return j.answer(ctx, a, a.id, render.Answer(fmt.Sprintf("There is no command %.40q.", a.Name), true))
	case !j.pull.Open:
		return j.answer(ctx, a, a.id, render.Answer("This pull request is closed.", false))
	case a.Name == slash.Ignore:
		return j.takeIgnore(ctx, a)
	case a.Name == slash.Fix && j.cannotRun() != "":
		return j.answer(ctx, a, a.id, render.Answer(j.cannotRun(), false))
	case a.Name == slash.Ask && walk.CheckQuestion(a.Argument) != nil:
		return j.answer(ctx, a, a.id, render.Answer(fmt.Sprintf("sotto %v.", walk.CheckQuestion(a.Argument)), false))
	case a.Name == slash.Review && a.Path() == "":
		j.asked.review = append(j.asked.review, a)
	default:
		j.asked.errands = append(j.asked.errands, a)
	}
	return j.react(ctx, a, "eyes")
}

// refuse replies once to each person, so that nobody can make the bot fill a page.
func (j *job) refuse(ctx context.Context, a ask, doubt error) error {
	text := "Commands need write access to this repository."
	if doubt != nil {
		j.log.Warn("could not check a command's author", "error", doubt)
		text += " sotto could not check yours, and the server's log says why."
	}
	if err := j.react(ctx, a, "confused"); err != nil {
		return err
	}
	return j.answer(ctx, a, "denied-"+strings.ToLower(a.comment.Author), render.Answer(text, false))
}

func (j *job) takeIgnore(ctx context.Context, a ask) error {
	report, _, err := j.Store.Report(ctx, j.name, "")
	if err != nil {
		return err
	}
	if !history.New(j.asked.inline, j.asked.talk, j.login).Names(a.comment, a.Command, report) {
		return j.answer(ctx, a, a.id,
			render.Answer("That names no finding. Reply in the finding's thread, or give its ID from the summary.", true))
	}
	j.asked.ignore = append(j.asked.ignore, a)
	return j.react(ctx, a, "+1")
}

// answer replies to a command, which is then done.
func (j *job) answer(ctx context.Context, a ask, key, body string) error {
	reply := publish.Reply{To: a.comment, Key: key, Body: body}
	posted, err := reply.Post(ctx, j.at.Client, j.pull, j.login, slices.Concat(j.asked.talk, j.asked.inline))
	if err != nil {
		return err
	}
	j.asked.talk = append(j.asked.talk, posted)
	return j.save(ctx, a.id)
}

func (j *job) react(ctx context.Context, a ask, reaction string) error {
	err := j.at.Client.React(ctx, j.at.Ref, a.comment, reaction)
	if forge.IsUnsupported(err) {
		j.log.Warn("could not react to a command", "error", err)
		return nil
	}
	return err
}
