package worker

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"sotto/forge"
	"sotto/inference"
	"sotto/internal/agent"
	"sotto/internal/pipeline"
	"sotto/internal/pipeline/engine"
	"sotto/internal/pipeline/target"
	"sotto/internal/publish"
	"sotto/internal/publish/marker"
	"sotto/internal/render"
	"sotto/internal/walk"
)

// withGuide runs a command that needs a guide. In shadow mode its result would go nowhere, so it is simply done.
func (j *job) withGuide(
	ctx context.Context, a ask, use func(*engine.Session, *target.Target, *walk.Guide) error,
) error {
	if j.Settings.Shadow {
		return j.save(ctx, a.id)
	}
	return j.withModel(ctx, func(session *engine.Session, t *target.Target) error {
		guide, err := walk.New(ctx, walk.Config{
			Model: session.Model, Cache: session.Cache, Input: t.Input, Diff: t.Diff, DataDir: j.Settings.DataDir,
		})
		if err != nil {
			return err
		}
		return use(session, t, guide)
	})
}

// walk carries out "/sotto walk".
func (j *job) walk(ctx context.Context, a ask) error {
	return j.withGuide(ctx, a, func(session *engine.Session, t *target.Target, guide *walk.Guide) error {
		limited, cancel := context.WithTimeout(ctx, j.Settings.ReviewTimeout)
		defer cancel()
		if err := guide.ExplainAll(limited, nil); err != nil && ctx.Err() != nil {
			return ctx.Err()
		}
		explained := func(s walk.Step) bool { return s.Role != walk.Trivial && s.Purpose != "" }
		if err := j.awaitModel(ctx, session, "walkthrough", slices.ContainsFunc(guide.Walkthrough().Steps, explained)); err != nil {
			return err
		}
		if err := j.addFindings(ctx, t, guide); err != nil {
			return err
		}
		walkthrough := guide.Walkthrough()
		if _, err := publish.Walkthrough(ctx, j.at.Client, j.pull, j.login, walkthrough.Comment); err != nil {
			return err
		}
		j.log.Info("walked", "head", j.pull.HeadSHA, "steps", len(walkthrough.Steps), "complete", walkthrough.Complete)
		j.state.Tries = 0
		return j.save(ctx, a.id)
	})
}

// addFindings gives a guide those of the head's review that still stand.
func (j *job) addFindings(ctx context.Context, t *target.Target, guide *walk.Guide) error {
	report, ok, err := j.Store.Report(ctx, j.name, j.pull.HeadSHA)
	if err != nil {
		return err
	} else if !ok {
		guide.Warn("This commit has no review, so no findings are shown. Comment `/sotto review` for one.")
		return nil
	}
	result, err := pipeline.Refresh(ctx, j.request(t), report)
	if err == nil {
		guide.SetReview(result.Report)
	}
	return err
}

// answerQuestion carries out "/sotto ask".
func (j *job) answerQuestion(ctx context.Context, a ask) error {
	return j.withGuide(ctx, a, func(session *engine.Session, _ *target.Target, guide *walk.Guide) error {
		limited, cancel := context.WithTimeout(ctx, j.Settings.ReviewTimeout)
		defer cancel()
		answer, err := guide.Ask(limited, j.question(a))
		var body string
		switch {
		case err == nil:
			body = answer.Comment(publish.ReplyRoom(j.at.Client.Features()))
		case ctx.Err() == nil && limited.Err() != nil:
			body = render.Answer("The answer took longer than the server allows.", false)
		case agent.IsUnusable(err):
			body = render.Answer("The model gave no usable answer. Try a narrower question.", false)
		case session.ServerFailed(): // The server's own words are left out of the log, since they may quote the prompt.
			return fmt.Errorf("%w for a question", inference.ErrUnavailable)
		default:
			return err
		}
		return j.answer(ctx, a, a.id, body)
	})
}

// question gives one in an inline comment its code, and what was said there before it.
func (j *job) question(a ask) walk.Question {
	c := a.comment
	q := walk.Question{
		Text: a.Argument, Step: walk.WholeChange, Commit: c.Commit,
		At: walk.Citation{Path: c.Path, Line: cmp.Or(c.OriginalStartLine, c.OriginalLine), EndLine: c.OriginalLine},
	}
	inThread := func(o forge.Comment) bool { return c.Path != "" && o.Thread == c.Thread && o.ID < c.ID }
	var said []string
	for _, o := range j.asked.inline {
		if inThread(o) {
			text, _, _ := marker.Read(o, j.login)
			said = append(said, o.Author+": "+text)
		}
	}
	q.Thread = strings.Join(said, "\n")
	return q
}
