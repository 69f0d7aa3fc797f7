package render

import (
	"fmt"
	"strings"

	"sotto/models"
)

// dependenciesShown is how many packages stand for one kind of change to one lockfile.
const dependenciesShown = 20

// A DependencyGroup is the packages of one lockfile that had one kind of change.
type DependencyGroup struct {
	// Label is trusted, and the rest is not.
	Label, Path string
	// Packages each have a name and its versions, as in "react 17.0.2 → 18.3.1".
	Packages []string
}

// DependencyGroups returns the changes to dependencies in the groups in which they are shown.
func DependencyGroups(d models.Dependencies) (groups []DependencyGroup) {
	labels := map[models.DependencyKind]string{
		models.DependencyMajor: "Another major version", models.DependencyAdded: "Added", models.DependencyRemoved: "Removed",
	}
	for i, c := range d.Changes {
		if i == 0 || c.Kind != d.Changes[i-1].Kind || c.Path != d.Changes[i-1].Path {
			groups = append(groups, DependencyGroup{Label: labels[c.Kind], Path: c.Path})
		}
		text := strings.TrimSpace(c.Name + " " + c.From + c.To)
		if c.Kind == models.DependencyMajor {
			text = c.Name + " " + c.From + " → " + c.To
		}
		if c.Host != "" {
			text += " from " + c.Host
		}
		last := &groups[len(groups)-1]
		last.Packages = append(last.Packages, text)
	}
	return groups
}

// DependencyCounts returns a phrase such as "2 added, 1 removed", or "" if no dependency changed.
func DependencyCounts(d models.Dependencies) string {
	var counts []string
	add := func(n int, what string) {
		if n > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", n, what))
		}
	}
	add(d.Major, "moved by a major version")
	add(d.Added, "added")
	add(d.Removed, "removed")
	text := strings.Join(counts, ", ")
	if d.Omitted() > 0 {
		text += fmt.Sprintf(" (%d of them are not listed)", d.Omitted())
	}
	return text
}

func (d *Document) dependencies(changed models.Dependencies) {
	groups := DependencyGroups(changed)
	// Both the groups and the packages in each are limited, so that the findings keep most of a comment's room.
	shown := min(dependenciesShown, d.maxItems())
	few := Document{room: min(d.room, dependenciesShown*roomPerItem)}
	if d.room == unlimited {
		few.room, shown = unlimited, len(changed.Changes)
	}
	few.List("Dependencies: "+DependencyCounts(changed), len(groups), func(i int) string {
		return groups[i].Label + " in " + d.Span(groups[i].Path) + ": " + joinFirst(groups[i].Packages, shown, d.Span)
	})
	d.Add(few.String())
}

func (t *Terminal) dependencies(changed models.Dependencies) {
	groups := DependencyGroups(changed)
	if len(groups) == 0 {
		return
	}
	t.Gap()
	t.Prose("", Bold, "Dependencies: "+DependencyCounts(changed))
	for _, g := range groups {
		t.Line("  " + g.Label + " in " + escapeControls(g.Path) + ":")
		t.firstLines(g.Packages, dependenciesShown)
	}
}
