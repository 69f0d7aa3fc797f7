package testrun

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"sotto/review"
)

// AdviseCommands tells the user where to set a test command, and which commands are usual for a tree like theirs.
func AdviseCommands(ctx context.Context, tree review.Tree) string {
	advice := "Put one in .sotto.yaml on the target branch, or in SOTTO_COMMANDS_TEST."
	test, lint := usualCommands(func(path string) ([]byte, error) { return tree.ReadFile(ctx, path) })
	if lint != "" {
		lint = fmt.Sprintf(", lint: %q", lint)
	}
	if test != "" {
		advice += fmt.Sprintf(" The usual one here is: commands: {test: %q%s}", test, lint)
	}
	return advice
}

// A root reads the files at the top of a project.
type root func(path string) ([]byte, error)

// has reports whether there is a file of one of the names, which are separated by spaces.
func (r root) has(names string) bool {
	return slices.ContainsFunc(strings.Fields(names), func(name string) bool {
		_, err := r(name)
		return err == nil
	})
}

// usualCommands returns the usual commands for a project, or "" if it knows none.
func usualCommands(r root) (test, lint string) {
	switch {
	case r.has("go.mod"):
		return "go test ./...", "go vet ./..."
	case r.has("Cargo.toml"):
		return "cargo test --workspace", ""
	case r.has("pom.xml"):
		return "mvn test", ""
	case r.has("gradlew"):
		return "./gradlew test", ""
	case r.has("build.gradle build.gradle.kts settings.gradle settings.gradle.kts"):
		return "gradle test", ""
	case r.has("pyproject.toml setup.py setup.cfg pytest.ini tox.ini conftest.py requirements.txt"):
		if r.has("ruff.toml .ruff.toml") {
			lint = "ruff check --no-cache --output-format concise ."
		} else if r.has(".flake8") {
			lint = "flake8"
		}
		return "python3 -m pytest", lint
	case r.has("package.json"):
		if r.has("eslint.config.js eslint.config.mjs eslint.config.cjs eslint.config.ts .eslintrc.json .eslintrc.js " +
			".eslintrc.cjs") {
			lint = "npx --no-install eslint ."
		}
		return nodeCommand(r), lint
	}
	return "", ""
}

// nodeCommand returns the command that runs a package's script "test" or, if it has none, its runner.
func nodeCommand(r root) string {
	var manifest struct{ Scripts, DevDependencies map[string]string }
	data, _ := r("package.json")
	_ = json.Unmarshal([]byte(strings.TrimPrefix(string(data), "\uFEFF")), &manifest) // What it lacks stays empty.
	switch script := manifest.Scripts["test"]; {
	case script == "" || strings.Contains(script, "no test specified"): // That is what `npm init` writes.
		for _, runner := range []string{"vitest", "jest", "mocha"} {
			if manifest.DevDependencies[runner] != "" {
				return "npx --no-install " + runner
			}
		}
		return "node --test"
	case r.has("pnpm-lock.yaml"):
		return "pnpm test"
	case r.has("yarn.lock"):
		return "yarn test"
	}
	return "npm test"
}
