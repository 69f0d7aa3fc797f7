package git

import (
	"context"
	"slices"
	"strings"
)

// A Patch is a diff for git apply.
type Patch struct {
	// Masked may be shown. Unmasked has the secrets, and must not be shown, nor stored outside the repository.
	Masked, Unmasked string
	// NeedsSecret is true if a mask stands in a line that git compares or writes, so that only Unmasked applies.
	NeedsSecret bool
}

// PatchToApply returns the diff with the usual three lines of context, or with fewer if that leaves out a secret.
func (d *Diff) PatchToApply(ctx context.Context) (p Patch, err error) {
	if _, err := d.Change(ctx); err != nil { // This learns the secrets.
		return p, err
	}
	for _, lines := range []string{"--unified=3", "--unified=1"} { // Git refuses a patch with no context.
		if p.Unmasked, err = d.unmaskedPatch(ctx, lines); err != nil {
			return p, err
		}
		p.Masked = d.repo.secrets.Mask(d.repo.secrets.MaskPatch(p.Unmasked))
		if p.NeedsSecret = !slices.Equal(contentLines(p.Masked), contentLines(p.Unmasked)); !p.NeedsSecret {
			break
		}
	}
	return p, nil
}

// contentLines returns a patch's lines of code and of file names.
func contentLines(patch string) []string {
	return slices.DeleteFunc(slices.Collect(strings.Lines(patch)), func(line string) bool {
		return !strings.ContainsAny(line[:1], " +-")
	})
}

// ApplyPatch adds a patch to the edits.
func (w *Workspace) ApplyPatch(ctx context.Context, patch string) (err error) {
	reader := w.Copy()
	reader.git = w.git.withInput(patch)
	w.tree, err = reader.edit(ctx, w.tree, "apply", "--cached", "--whitespace=nowarn")
	return err
}
