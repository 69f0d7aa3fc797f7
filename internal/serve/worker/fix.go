package worker

import (
	"context"
	"errors"

	"sotto/internal/fix"
	"sotto/internal/fixrecord"
	"sotto/internal/pipeline/engine"
	"sotto/internal/pipeline/target"
	"sotto/internal/publish"
	"sotto/internal/render"
)

// cannotRun says why the server may not run a pull request's code, or returns "".
func (j *job) cannotRun() string {
	switch {
	case !j.Settings.Sandbox.Enabled:
		return "This server runs no tests, so it cannot make fixes. Its operator can set sandbox.enabled."
	case j.pull.Fork:
		return "sotto never runs the code of a fork, so it cannot make fixes here."
	}
	return ""
}

// fix carries out "/sotto fix". In shadow mode it keeps the record and pushes nothing.
func (j *job) fix(ctx context.Context, a ask) error {
	return j.withModel(ctx, func(session *engine.Session, t *target.Target) error {
		limited, cancel := context.WithTimeout(ctx, j.Settings.ReviewTimeout)
		defer cancel()
		done, err := fix.PullRequestJob{
			Job:    fix.Job{Model: session.Model, Settings: j.Settings},
			Client: j.at.Client, Target: t, Login: j.login, BotLogin: j.at.BotLogin,
			WritersOnly: true, Push: !j.Settings.Shadow,
		}.Run(limited)
		j.keep(done)
		switch {
		case errors.Is(err, fix.ErrSetup):
			return j.answer(ctx, a, a.id, render.Answer("sotto "+err.Error(), false))
		case err != nil && ctx.Err() == nil && limited.Err() != nil:
			return j.answer(ctx, a, a.id,
				render.Answer("The fixes took longer than the server allows, so nothing was pushed. Ask again to go on.", false))
		case err != nil:
			return err
		}
		return j.answer(ctx, a, a.id, fix.Summary(done, publish.ReplyRoom(j.at.Client.Features())))
	})
}

func (j *job) keep(done fixrecord.Record) {
	if len(done.Tasks) == 0 {
		return
	}
	path, err := fixrecord.Save(j.Settings.DataDir, done, j.Settings.KeepFor())
	if err != nil {
		j.log.Warn("the transcript was not saved", "error", err)
	}
	j.log.Info("fix ended", "head", j.pull.HeadSHA, "comments", len(done.Tasks), "pushed", done.Draft != "",
		"record", path)
}
