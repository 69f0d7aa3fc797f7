package worker

import (
	"context"
	"errors"

	"sotto/internal/fix"
	"sotto/internal/fixrecord"
	"sotto/internal/pipeline/engine"
	"sotto/internal/pipeline/target"
	"sotto/internal/publish"
)

// whyNoTests says why the server may not run a pull request's code, or returns "".
func (j *job) whyNoTests() string {
	switch {
	case !j.Settings.Sandbox.Enabled:
		return "This server runs no tests, so it cannot make fixes. Its operator can set sandbox.enabled."
	case j.pull.Fork:
		return "sotto never runs the code of a fork, so it cannot make fixes here."
	}
	return ""
}

func (j *job) refuseFix(request) string { return j.whyNoTests() }

// fix carries out "/sotto fix". In shadow mode it keeps the record and pushes nothing.
func (j *job) fix(ctx context.Context, r request) error {
	return j.withModel(ctx, func(session *engine.Session, t *target.Target) error {
		limited, cancel := context.WithTimeout(ctx, j.Settings.ReviewTimeout)
		defer cancel()
		done, err := fix.PullRequestJob{
			Job:    fix.Job{Model: session.Model, Settings: j.Settings},
			Client: j.client, Target: t, Login: j.login, BotLogin: j.forge().BotLogin,
			WritersOnly: true, Push: !j.Settings.Shadow,
		}.Run(limited)
		j.saveFixRecord(done)
		switch {
		case errors.Is(err, fix.ErrSetup):
			return j.reply(ctx, r, "sotto "+err.Error())
		case err != nil && ctx.Err() == nil && limited.Err() != nil:
			return j.reply(ctx, r,
				"The fixes took longer than the server allows, so nothing was pushed. Ask again to go on.")
		case err != nil:
			return err
		}
		return j.replyMarkdown(ctx, r, r.id, fix.Summary(done, publish.ReplyRoom(j.client.Features())))
	})
}

func (j *job) saveFixRecord(done fixrecord.Record) {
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
