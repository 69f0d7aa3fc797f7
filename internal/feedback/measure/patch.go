package measure

import (
	"context"

	"sotto/forge"
)

// A Patch is the whole diff of a merged pull request, from Base to Head.
type Patch struct{ Base, Head, Text string }

// Patch returns what a pull request merged. Its text is empty if the diff is empty, too large to parse or not known.
func (m *Meter) Patch(ctx context.Context, pr forge.PullRequest) (Patch, error) {
	c, err := m.fetch(ctx, pr)
	if err != nil {
		return Patch{}, err
	}
	defer c.repo.Close()
	if files, err := c.diff(ctx, c.head); len(files) == 0 {
		return Patch{}, err
	}
	text, err := c.repo.Diff(c.base, c.head).PatchWithRenames(ctx)
	return Patch{Base: c.base, Head: c.head, Text: text}, err
}
