package dependencies

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"sotto/internal/check"
	"sotto/internal/check/dependencies/ecosystem"
	"sotto/internal/check/dependencies/lockfile"
	"sotto/internal/check/dependencies/osv"
	"sotto/internal/config"
)

// A newVersion is a release that a change brings into a lockfile.
type newVersion struct {
	in *change
	lockfile.Package
}

func (c *change) osvRelease(p lockfile.Package) osv.Release {
	return osv.Release{Ecosystem: c.ecosystem, Name: c.ecosystem.Canonical(p.Name), Version: p.Version}
}

// releases returns the published releases among some packages. Only those can be held against an advisory.
func (c *change) releases(packages []lockfile.Package) map[osv.Release]bool {
	set := map[osv.Release]bool{}
	for _, p := range packages {
		if isRelease(p) {
			set[c.osvRelease(p)] = true
		}
	}
	return set
}

func isRelease(p lockfile.Package) bool { return !p.Unlisted && p.Version != "" && p.FromRegistry() }

// newVersions returns the releases that the change adds, and those that it takes out.
// A release that only goes from one lockfile to another is not added.
func newVersions(changes []*change) (added []newVersion, dropped map[osv.Release]bool) {
	dropped = map[osv.Release]bool{}
	for _, c := range changes {
		before, after := c.releases(c.before), c.releases(c.after)
		for r := range before {
			if !after[r] {
				dropped[r] = true
			}
		}
		for _, p := range c.after {
			if r := c.osvRelease(p); isRelease(p) && !before[r] {
				before[r], added = true, append(added, newVersion{c, p})
			}
		}
	}
	return slices.DeleteFunc(added, func(v newVersion) bool { return dropped[v.in.osvRelease(v.Package)] }), dropped
}

// advisories returns a defect for each new version that has an advisory. The database is opened only if there is one.
func advisories(ctx context.Context, s config.Settings, changes []*change, result *check.Result) (defects []defect) {
	added, dropped := newVersions(changes)
	if len(added) == 0 {
		return nil
	}
	var wanted []osv.Release
	for _, v := range added {
		wanted = append(wanted, v.in.osvRelease(v.Package))
	}
	if s.OSVDir == "" {
		noteUnread(wanted, result)
		return nil
	}
	found := lookUp(ctx, s, wanted, dropped, result)
	// inherited holds the IDs of the advisories that each package had in the versions that were taken out.
	inherited := map[osv.Release]osv.Advisory{}
	for r := range dropped {
		project := osv.Release{Ecosystem: r.Ecosystem, Name: r.Name}
		for _, a := range found[r] {
			inherited[project] = osv.Advisory{IDs: append(inherited[project].IDs, a.IDs...)}
		}
	}
	for _, v := range added {
		if r := v.in.osvRelease(v.Package); len(found[r]) > 0 {
			defects = append(defects, v.defect(found[r], inherited[osv.Release{Ecosystem: r.Ecosystem, Name: r.Name}]))
		}
	}
	return defects
}

// lookUp returns the advisories of the new and the dropped releases, and notes in the result what it could not search.
func lookUp(
	ctx context.Context, s config.Settings, added []osv.Release, dropped map[osv.Release]bool, result *check.Result,
) map[osv.Release][]osv.Advisory {
	fail := func(err error) {
		result.Gap("The advisory database could not be read in full, so a new version of a dependency may have an " +
			"advisory that is not reported.")
		result.Notices = append(result.Notices, "The advisory database at osv_dir could not be read: "+err.Error())
	}
	ecosystems := slices.DeleteFunc(ecosystem.All(), func(e ecosystem.Ecosystem) bool {
		return !slices.ContainsFunc(added, func(r osv.Release) bool { return r.Ecosystem == e })
	})
	db, err := osv.Open(ctx, s.OSVDir, s.CacheDir, ecosystems)
	if err != nil {
		fail(err)
		return nil
	}
	found, err := db.Find(ctx, slices.AppendSeq(added, maps.Keys(dropped)))
	if err = errors.Join(db.Unreadable, err); err != nil {
		fail(err)
		return found
	}
	for _, e := range ecosystems {
		if db.Advisories[e] == 0 {
			result.Warn("The advisory database has nothing for %s, so its new versions were not looked up.", e)
			isOther := func(r osv.Release) bool { return r.Ecosystem != e }
			noteUnread(slices.DeleteFunc(slices.Clone(added), isOther), result)
		}
	}
	return found
}

func advisoryKey(r osv.Release) string { return fmt.Sprint("advisory ", r) }

// noteUnread keeps an earlier finding on any of some releases open, since they were not looked up.
// The lockfile's other findings can still be fixed.
func noteUnread(releases []osv.Release, result *check.Result) {
	for _, r := range releases {
		result.Unread = append(result.Unread, findingKey(advisoryKey(r)))
	}
}
