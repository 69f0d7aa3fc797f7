package dependencies

import (
	"fmt"
	"path"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"sotto/internal/check"
	"sotto/internal/config"
	"sotto/internal/testbed/checkbed"
	"sotto/internal/testbed/expect"
	"sotto/models"
)

// files maps paths to their text. An empty text deletes the file.
type files = map[string]string

// fixture returns a lockfile before and after a change, from testdata.
func fixture(t testing.TB, name string) (before, after string) {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/" + name + ".txtar")
	expect.NoError(t, err)
	return string(archive.Files[0].Data), string(archive.Files[1].Data)
}

// fileName returns the name that a fixture's package manager gives its lockfile.
func fileName(fixture string) string {
	return map[string]string{
		"npm6": "package-lock.json", "npm11": "package-lock.json", "pnpm8": "pnpm-lock.yaml", "pnpm9": "pnpm-lock.yaml",
		"yarn1": "yarn.lock", "yarn4": "yarn.lock", "gomod": "go.mod", "gosum": "go.sum", "cargo": "Cargo.lock",
		"poetry": "poetry.lock", "uv": "uv.lock", "pipenv": "Pipfile.lock", "requirements": "requirements.txt",
		"gems": "Gemfile.lock", "composer": "composer.lock", "gradle": "gradle.lockfile", "nuget": "packages.lock.json",
		"mix": "mix.lock", "pub": "pubspec.lock", "bun": "bun.lock",
	}[fixture]
}

func input(t *testing.T, before, after files) check.Input {
	t.Helper()
	return checkbed.Input(t, config.Defaults(), before, after)
}

func run(t *testing.T, in check.Input) check.Result {
	t.Helper()
	result, err := Check{}.Run(t.Context(), in)
	expect.NoError(t, err)
	return result
}

// asPatch returns the input without its repository.
func asPatch(in check.Input) check.Input {
	in.Diff, in.TargetTree = nil, nil
	return in
}

// listedIn returns the summary of the lockfiles in a folder, in one line.
func listedIn(result check.Result, folder string) string {
	var items []string
	for _, c := range result.Dependencies.Changes {
		if path.Dir(c.Path) == folder {
			items = append(items, strings.Join(strings.Fields(fmt.Sprintln(c.Kind, c.Name, c.From, c.To, c.Host)), " "))
		}
	}
	return strings.Join(items, "; ")
}

func findingsIn(result check.Result, folder string) (findings []models.Finding) {
	for _, f := range result.Findings {
		if path.Dir(f.Path) == folder {
			findings = append(findings, f)
		}
	}
	return findings
}

func titles(findings []models.Finding) string {
	var all []string
	for _, f := range findings {
		all = append(all, string(f.Severity)+": "+f.Title)
	}
	return strings.Join(all, "\n")
}

// lineOf returns the text of the line that a finding stands on, or "" if it has none.
func lineOf(f models.Finding, text string) string {
	return strings.Split("\n"+text, "\n")[f.StartLine]
}

// places returns what identifies each finding, and its line. A patch may show fewer of the packages that it is about.
func places(findings []models.Finding) (all []string) {
	for _, f := range findings {
		all = append(all, fmt.Sprint(f.Severity, " ", f.Key, " ", f.StartLine))
	}
	return all
}
