package export

import (
	"context"
	"errors"
	"fmt"

	"sotto/forge"
	"sotto/internal/eval"
	"sotto/internal/feedback/measure"
	"sotto/internal/store"
)

// maxUnlabelledBytes bounds the diff of an unlabelled case, since a person has to read all of it.
const maxUnlabelledBytes = 1 << 20

// ErrNoCase is for a pull request whose diff cannot serve as a case.
var ErrNoCase = errors.New("it makes no case")

// Unlabelled returns a merged pull request as a case for a person to label, or ErrNoCase.
func Unlabelled(ctx context.Context, m *measure.Meter, pr forge.PullRequest) (eval.Case, error) {
	patch, err := m.Patch(ctx, pr)
	switch {
	case err != nil:
		return eval.Case{}, err
	case patch.Text == "":
		return eval.Case{}, fmt.Errorf("%w, as its diff is empty, too large or not known", ErrNoCase)
	case len(patch.Text) > maxUnlabelledBytes:
		return eval.Case{}, fmt.Errorf("%w, as its diff is over %d MB", ErrNoCase, maxUnlabelledBytes>>20)
	}
	c, err := eval.Unlabelled(store.Name{Forge: m.Driver.Kind, Ref: pr.Ref}.String(), patch.Title, patch.Text)
	c.URL, c.Base, c.Head = pr.URL, patch.Base, patch.Head
	return c, err
}
