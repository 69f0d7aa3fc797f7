package dependencies

import (
	"path"
	"slices"

	"sotto/internal/check/dependencies/ecosystem"
	"sotto/internal/check/dependencies/lockfile"
	"sotto/models"
)

// A change is the packages of one lockfile, before and after.
type change struct {
	path          string
	status        models.Status
	ecosystem     ecosystem.Ecosystem
	before, after []lockfile.Package
	lines         newLines
	// partial is true if the packages are only those that the hunks show.
	partial bool
}

// joinSuccessors compares a new lockfile with those of its ecosystem that were deleted from the same folder,
// as when a project goes from npm to pnpm.
func joinSuccessors(changes []*change) []*change {
	type project struct {
		folder    string
		ecosystem ecosystem.Ecosystem
	}
	added := map[project]*change{}
	for _, c := range slices.Backward(changes) {
		if c.status == models.StatusAdded {
			added[project{path.Dir(c.path), c.ecosystem}] = c
		}
	}
	return slices.DeleteFunc(changes, func(c *change) bool {
		successor := added[project{path.Dir(c.path), c.ecosystem}]
		if c.status != models.StatusDeleted || successor == nil {
			return false
		}
		successor.before = append(successor.before, c.before...)
		return true
	})
}

// A releaseKey identifies one version of a package, however its name is spelled.
type releaseKey struct{ name, version string }

func (c *change) keyOf(p lockfile.Package) releaseKey {
	return releaseKey{c.ecosystem.Canonical(p.Name), p.Version}
}
