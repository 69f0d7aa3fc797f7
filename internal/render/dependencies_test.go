package render_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"sotto/internal/render"
	"sotto/internal/testbed/expect"
	"sotto/models"
)

func TestDependenciesAreListedWithinBounds(t *testing.T) {
	r := models.Report{
		Dependencies: models.Dependencies{Major: 1, Added: 1, Removed: 40, Changes: []models.DependencyChange{
			{Kind: models.DependencyMajor, Path: "yarn.lock", Name: "ms", From: "1.0.0", To: "2.1.3"},
			{Kind: models.DependencyAdded, Path: "yarn.lock", Name: "@a/b", To: "1.0.0", Host: "npm.example"},
		}},
	}
	for i := range 30 {
		r.Dependencies.Changes = append(r.Dependencies.Changes,
			models.DependencyChange{Kind: models.DependencyRemoved, Path: "go.mod", Name: fmt.Sprint("m", i), From: "v1.0.0"})
	}
	const counts = "Dependencies: 1 moved by a major version, 1 added, 40 removed (10 of them are not listed)"
	expect.Contains(t, text(t, r, render.Options{}),
		counts+"\n  Another major version in yarn.lock:\n    ms 1.0.0 → 2.1.3\n", "m19 v1.0.0\n    and 10 more\n")

	comment := render.Summary{Report: r}.Body(0)
	expect.Contains(t, comment, "**"+counts+"**", ticked("- Added in ´yarn.lock´: ´@a/b 1.0.0 from npm.example´\n"))
	expect.Equal(t, "whether the comment has the last package", strings.Contains(comment, "m29"), false)
	expect.Contains(t, written(t, func(w io.Writer) error { return render.Markdown(w, r) }), counts, "m29")
}
