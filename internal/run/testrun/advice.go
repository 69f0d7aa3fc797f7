package testrun

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"sotto/review"
)

// AdviseCommands tells the user where to set a test command, and which commands are usual for a tree like theirs.
func AdviseCommands(ctx context.Context, tree review.Tree) string {
	advice := "Put one in .sotto.yaml on the target branch, or in SOTTO_COMMANDS_TEST."
	test, lint := usualCommands(func(path string) bool {
		_, err := tree.ReadFile(ctx, path)
		return err == nil
	})
	if lint != "" {
		lint = fmt.Sprintf(", lint: %q", lint)
	}
	if test != "" {
		advice += fmt.Sprintf(" The usual one here is: commands: {test: %q%s}", test, lint)
	}
	return advice
}

// usualCommands returns the usual commands for a project, given which files are at its root, or "" if it knows none.
func usualCommands(has func(path string) bool) (test, lint string) {
	hasAny := func(names string) bool { return slices.ContainsFunc(strings.Fields(names), has) }
	switch {
	case has("go.mod"):
		return "go test ./...", "go vet ./..."
	case has("pom.xml"):
		return "mvn test", ""
	case hasAny("pyproject.toml setup.py setup.cfg pytest.ini tox.ini conftest.py requirements.txt"):
		if hasAny("ruff.toml .ruff.toml") {
			lint = "ruff check --no-cache --output-format concise ."
		} else if has(".flake8") {
			lint = "flake8"
		}
		return "python3 -m pytest", lint
	case has("package.json"):
		if hasAny("eslint.config.js eslint.config.mjs eslint.config.cjs eslint.config.ts .eslintrc.json .eslintrc.js " +
			".eslintrc.cjs") {
			lint = "npx --no-install eslint ."
		}
		return "npm test", lint
	}
	return "", ""
}
