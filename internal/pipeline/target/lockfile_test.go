package target

import (
	"strings"
	"testing"

	"sotto/internal/config"
	"sotto/internal/testbed/expect"
	"sotto/models"
	"sotto/review"
)

func TestANewFileIsNotSkippedForALockfilesNameAlone(t *testing.T) {
	const script = "#!/bin/sh\nrm -rf /srv/$1\n"
	for _, c := range []struct {
		path, text string
		want       models.Reason
	}{
		{"Cargo.lock", "[[package]]\nname = \"itoa\"\nversion = \"1.0.1\"\nsource = \"registry+x\"\n", "lockfile"},
		{"go.sum", "example.com/a v1.0.0 h1:AAAA\n", "lockfile"},
		{"flake.lock", "\ufeff{\"nodes\": {}}\r\n", "lockfile"},
		{"Cargo.lock", script, ""},
		{"go.sum", script, ""},
		{"yarn.lock", script, ""},
		{"package-lock.json", script, ""},
		{"Gemfile.lock", script, ""},
		{"Podfile.lock", script, ""},
	} {
		file := models.File{Path: c.path, Status: models.StatusAdded, Hunks: []models.Hunk{{}}}
		for i, line := range strings.Split(strings.TrimSuffix(c.text, "\n"), "\n") {
			file.Hunks[0].Lines = append(file.Hunks[0].Lines, models.Line{Kind: models.LineAdded, Number: i + 1, Text: line})
		}
		opened := Target{Input: review.Input{Change: models.Change{Files: []models.File{file}}}}
		expect.NoError(t, opened.Configure(t.Context(), config.Settings{}))
		selected := opened.Input.Selections(t.Context())
		expect.Equal(t, c.path+" with "+c.text, selected[0].Reason, c.want)
	}
}
