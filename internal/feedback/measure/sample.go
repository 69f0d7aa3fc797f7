package measure

import (
	"context"
	"errors"
	"fmt"

	"sotto/forge"
	"sotto/internal/eval"
	"sotto/internal/store"
)

// maxCase bounds the diff of a case, in bytes: a person has to read all of it.
const maxCase = 1 << 20

// ErrUnfit is for a pull request that makes no case.
var ErrUnfit = errors.New("it makes no case")

// Case returns a merged pull request as an unlabelled case, or ErrUnfit.
func (m *Meter) Case(ctx context.Context, pr forge.PullRequest) (eval.Case, error) {
	c, err := m.fetch(ctx, pr)
	if err != nil {
		return eval.Case{}, err
	}
	defer c.repo.Close()
	if files, err := c.diff(ctx, c.head); err != nil {
		return eval.Case{}, err
	} else if len(files) == 0 {
		return eval.Case{}, fmt.Errorf("%w, as its diff is empty, too large or not known", ErrUnfit)
	}
	diff, err := c.repo.Diff(c.base, c.head).PatchWithRenames(ctx)
	if err != nil {
		return eval.Case{}, err
	} else if len(diff) > maxCase {
		return eval.Case{}, fmt.Errorf("%w, as its diff is over %d MB", ErrUnfit, maxCase>>20)
	}
	made, err := eval.Unlabelled(store.Name{Forge: m.At.Kind, Ref: pr.Ref}.String(), pr.Title, diff)
	made.URL, made.Base, made.Head = pr.URL, c.base, c.head
	return made, err
}
