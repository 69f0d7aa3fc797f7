package dependencies

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sotto/internal/check"
	"sotto/internal/check/dependencies/ecosystem"
	"sotto/internal/check/dependencies/lockfile"
	"sotto/internal/check/dependencies/osv"
	"sotto/internal/config"
	"sotto/internal/render"
	"sotto/models"
)

// A newVersion is a release that a change brings into a lockfile.
type newVersion struct {
	in *change
	lockfile.Package
}

func (c *change) osvRelease(p lockfile.Package) osv.Release {
	return osv.Release{Ecosystem: c.ecosystem, Name: c.ecosystem.Normalize(p.Name), Version: p.Version}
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
	if s.OSVDir == "" {
		return nil
	}
	added, dropped := newVersions(changes)
	if len(added) == 0 {
		return nil
	}
	var wanted []osv.Release
	for _, v := range added {
		wanted = append(wanted, v.in.osvRelease(v.Package))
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
			result.Partial = true
		}
	}
	return found
}

// defect reports all of a version's advisories. One that the version which it replaces had too is no worse than
// before, so it counts as minor.
func (v newVersion) defect(advisories []osv.Advisory, inherited osv.Advisory) defect {
	severity := models.SeverityInfo
	var brought, old []string
	for _, a := range advisories {
		own := severityOf(a.Rating)
		if a.SameAs(inherited) && a.Rating != osv.Malicious {
			old = append(old, describeAdvisory(a)+" The version that this one replaces had it too.")
			if own.AtLeast(models.SeverityMinor) {
				own = models.SeverityMinor
			}
		} else {
			brought = append(brought, describeAdvisory(a))
		}
		if own.AtLeast(severity) {
			severity = own
		}
	}
	lines := slices.Concat(brought, old)
	if rest := len(lines) - maxNamed; rest > 0 {
		lines = append(lines[:maxNamed], fmt.Sprintf("And %d more.", rest))
	}
	title := fmt.Sprintf("%s has a known advisory, %s", release(v.Package), show(advisories[0].IDs[0]))
	if advisories[0].Rating == osv.Malicious {
		title = fmt.Sprintf("%s is known to be malicious, %s", release(v.Package), show(advisories[0].IDs[0]))
	} else if len(advisories) > 1 {
		title = fmt.Sprintf("%s has %d known advisories", release(v.Package), len(advisories))
	}
	return defect{
		in: v.in, heading: v.Heading, marks: []string{v.Version, v.Name}, severity: severity,
		key:   fmt.Sprint("advisory ", v.in.osvRelease(v.Package)),
		title: title, evidence: strings.Join(lines, "\n"), fix: v.remedy(advisories),
	}
}

func severityOf(rating osv.Rating) models.Severity {
	switch rating {
	case osv.Malicious:
		return models.SeverityBlocker
	case osv.Critical:
		return models.SeverityCritical
	case osv.Informational:
		return models.SeverityInfo
	case osv.Low:
		return models.SeverityMinor
	default:
		return models.SeverityMajor
	}
}

func describeAdvisory(a osv.Advisory) string {
	text := show(a.IDs[0]) + " ("
	if len(a.IDs) > 1 {
		text += "also " + render.Shorten(list(a.IDs[1:]), maxText) + "; "
	}
	text += a.Rating.String() + ")"
	if summary := strings.TrimRight(render.Shorten(render.Plain(a.Summary), maxText), "."); summary != "" {
		text += ": " + summary
	}
	return text + "."
}

func (v newVersion) remedy(advisories []osv.Advisory) string {
	if advisories[0].Rating == osv.Malicious {
		return "Remove this version. Treat every machine that has installed it as compromised."
	}
	latest, unfixed := "", 0
	for _, a := range advisories {
		if a.Fixed == "" {
			unfixed++
		} else if latest == "" || v.in.ecosystem.Compare(a.Fixed, latest) > 0 {
			latest = a.Fixed
		}
	}
	switch {
	case latest == "":
		return "The database names no version with a fix. Use another package, or dismiss this finding if the " +
			"flaw cannot be reached from this project."
	case unfixed > 0:
		return fmt.Sprintf("Use version %s or later. The database names no fix for %d of these.", show(latest), unfixed)
	default:
		return fmt.Sprintf("Use version %s or later.", show(latest))
	}
}
