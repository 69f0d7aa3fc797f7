package worker

import (
	"sotto/forge"
	"sotto/internal/config"
	"sotto/internal/pipeline"
	"sotto/internal/store"
)

func subject(pr forge.PullRequest) config.Subject {
	return config.Subject{Author: pr.Author, Labels: pr.Labels}
}

// skips says why a pull request is not reviewed unless someone asks, or returns "".
func (w *Worker) skips(pr forge.PullRequest, login string) string {
	return pipeline.SkipReason(w.Settings, pr, login)
}

// due reports whether an open pull request differs from what was last settled.
// A head that finally failed is settled too.
func (w *Worker) due(pr forge.PullRequest, login string, last store.Pull) bool {
	skipped := w.skips(pr, login) != ""
	return last.Head != pr.HeadSHA || last.Base != pr.BaseBranch || last.Pending != "" ||
		last.Shadow && !w.Settings.Shadow ||
		last.Outcome.Unread() && pr.Draft != (last.Outcome == store.Draft) ||
		!skipped && (last.Outcome.Unread() || w.Settings.Deep(subject(pr)) && !last.Deep)
}
