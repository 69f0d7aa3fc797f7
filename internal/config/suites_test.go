package config

import (
	"fmt"
	"strings"
	"testing"

	"sotto/internal/testbed/expect"
)

const monorepo = `commands:
  lint: root-lint
  folders:
    - {dir: ./web/, test: web-test, paths: [shared/]}
    - {dir: web/admin, lint: admin-lint}
    - {dir: api, test: api-test, lint: api-lint}
`

func TestAChangeRunsItsFoldersSuites(t *testing.T) {
	t.Parallel()
	repo, err := LoadRepository(t.Context(), oneFile(monorepo))
	expect.NoError(t, err)
	commands := Settings{Commands: Commands{Test: "the operator's"}}.CommandsFor(repo)
	for files, want := range map[string]string{
		"api/a.go":             "api:api-test,api-lint",
		"web/admin/a.js":       "web:web-test, web/admin:,admin-lint",
		"shared/a.js api/a.go": ":,root-lint api:api-test,api-lint web:web-test,",
		"README.md":            ":,root-lint",
		"requirements.txt":     ":,root-lint api:api-test, web:web-test,",
		"docs/data.json":       ":,root-lint api:api-test, web:web-test,",
		"webhook/a.go":         ":,root-lint api:api-test, web:web-test,",
	} {
		var got []string
		for _, s := range commands.Suites(strings.Fields(files)) {
			got = append(got, fmt.Sprintf("%s:%s,%s", s.Dir, s.Test, s.Lint))
		}
		expect.Equal(t, files, strings.Join(got, " "), want)
	}
	for file, want := range map[string]string{"web/admin/a.js": "web-test", "shared/a.js": "web-test", "a.go": ""} {
		expect.Equal(t, file, commands.For(file).Test, want)
	}
}

func TestBadCommands(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"commands: {folders: [{test: x}]}":                             "needs a dir",
		"commands: {folders: [{dir: ../a, test: x}]}":                  "not one folder",
		"commands: {folders: [{dir: 'packages/*', test: x}]}":          "not one folder",
		"commands: {folders: [{dir: a, test: x}, {dir: a/, lint: x}]}": "twice",
		"commands: {folders: [{dir: a}]}":                              "give a a setup",
		"commands: {results: ['a[']}":                                  "not a valid pattern",
		"sandbox: {setup_network: true}":                               "the operator's to set",
	} {
		_, err := LoadRepository(t.Context(), oneFile(text))
		expect.Contains(t, fmt.Sprint(err), want)
	}
}
