package dependencies

import (
	"cmp"
	"maps"
	"slices"

	"sotto/internal/check/dependencies/ecosystem"
	"sotto/internal/check/dependencies/lockfile"
	"sotto/models"
)

// maxChanges is the most packages that a report lists. It counts them all.
const maxChanges = 500

func summarize(changes []*change) (summary models.Dependencies) {
	var all []models.DependencyChange
	for _, c := range changes {
		all = append(all, c.summary()...)
	}
	counts := map[models.DependencyKind]*int{
		models.DependencyMajor: &summary.Major, models.DependencyAdded: &summary.Added,
		models.DependencyRemoved: &summary.Removed,
	}
	for _, kind := range models.DependencyKinds() {
		for _, d := range all {
			if d.Kind != kind {
				continue
			}
			if *counts[kind]++; len(summary.Changes) < maxChanges {
				summary.Changes = append(summary.Changes, d)
			}
		}
	}
	return summary
}

// summary compares the major versions that each package has. A lockfile may have several at once, so one that is
// gained while none is lost has been added, and the reverse has been removed.
func (c *change) summary() (listed []models.DependencyChange) {
	before, after := c.byProject(c.before), c.byProject(c.after)
	usual := c.registriesBefore()
	projects := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(projects)
	for _, project := range slices.Compact(projects) {
		lost, gained := c.majorsOnlyIn(before[project], after[project]), c.majorsOnlyIn(after[project], before[project])
		d := models.DependencyChange{Path: c.path, Ecosystem: string(c.ecosystem)}
		switch {
		case len(lost) > 0 && len(gained) > 0:
			d.Kind = models.DependencyMajor
		case len(gained) > 0:
			d.Kind = models.DependencyAdded
		case len(lost) > 0:
			d.Kind = models.DependencyRemoved
		default:
			continue
		}
		d.Name, d.From, d.To = show(slices.Concat(gained, lost)[0].Name), versions(lost), versions(gained)
		for _, p := range gained {
			if len(p.Origins) > 0 && !p.Origins[0].Public && (!p.FromRegistry() || !usual[p.Origins[0].Host]) {
				d.Host = show(p.Origins[0].Host)
			}
		}
		listed = append(listed, d)
	}
	return listed
}

func (c *change) byProject(packages []lockfile.Package) map[string][]lockfile.Package {
	projects := map[string][]lockfile.Package{}
	for _, p := range packages {
		if project := c.ecosystem.Project(p.Name); !p.Unlisted {
			projects[project] = append(projects[project], p)
		}
	}
	return projects
}

// majorsOnlyIn returns, oldest first, those of a package's versions whose major version the other side lacks.
// A version with no number, such as a branch, could be any major version.
func (c *change) majorsOnlyIn(these, others []lockfile.Package) (only []lockfile.Package) {
	majors := map[string]bool{}
	for _, p := range others {
		majors[ecosystem.Major(p.Version)] = true
	}
	for _, p := range these {
		if major := ecosystem.Major(p.Version); len(others) == 0 || major != "" && !majors[major] && !majors[""] {
			only = append(only, p)
		}
	}
	slices.SortStableFunc(only, func(a, b lockfile.Package) int {
		return cmp.Or(c.ecosystem.Compare(a.Version, b.Version), cmp.Compare(a.Version, b.Version))
	})
	return only
}

func versions(packages []lockfile.Package) string {
	var shown []string
	for _, p := range packages {
		if p.Version != "" {
			shown = append(shown, show(p.Version))
		}
	}
	return list(shown)
}
