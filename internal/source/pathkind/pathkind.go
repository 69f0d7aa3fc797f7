// Package pathkind says what a file is from its path alone: code, a test,
// documentation, configuration and so on. Paths are slash-separated, from the
// repository's root.
//
// A change's author picks its paths, so a kind is fit for ranking files and for
// choosing context. To skip a file, a caller needs more evidence than its kind.
package pathkind

import (
	"path"
	"regexp"
	"strings"

	"github.com/go-enry/go-enry/v2"
)

// A Kind is the part that a file plays in a repository.
type Kind string

// The kinds of file. Source is also the kind of a file that nothing else fits.
const (
	Source    Kind = "source"
	Test      Kind = "test" // Tests, and their helpers and data.
	Docs      Kind = "docs" // Documentation and examples.
	Config    Kind = "config"
	CI        Kind = "ci"
	Tooling   Kind = "tooling" // Benchmarks, and the scripts in ci or in a hidden folder.
	Asset     Kind = "asset"   // Tables, translations, style sheets, images and other binaries.
	Lockfile  Kind = "lockfile"
	Vendored  Kind = "vendored"
	Minified  Kind = "minified"
	Generated Kind = "generated"
)

var (
	ciPath = regexp.MustCompile(`(?i)(^|/)(\.(github|gitea|forgejo)/(workflows|actions)/|` +
		`\.(circleci|woodpecker|buildkite|gitlab/ci)/|jenkinsfile$|` +
		`(\.(gitlab-ci|drone|travis|woodpecker|cirrus|appveyor)|(azure|bitbucket)-pipelines|appveyor|cloudbuild)\.ya?ml$)`)
	lockfileName = regexp.MustCompile(`(?i)^(go\.sum|go\.work\.sum|npm-shrinkwrap\.json|(Package|Cartfile)\.resolved|` +
		`(Julia)?Manifest\.toml|cabal\.project\.freeze|bun\.lockb|gems\.locked|pylock(\.[^.]+)?\.toml|` +
		`(package|\.?devcontainer)-lock\.json|(pnpm|conda)-lock\.ya?ml|packages\.lock\.json|\.terraform\.lock\.hcl|` +
		`(.*-)?gradle\.lockfile|(yarn|bun|deno|Cargo|Gemfile|Podfile|Pipfile|poetry|pdm|uv|pixi|composer|mix|rebar|` +
		`pubspec|flake|Gopkg|glide|Chart|conan|renv|paket|shard|buf|devbox|Berksfile|stack\.yaml|MODULE\.bazel)\.lock)$`)
	minifiedName  = regexp.MustCompile(`\.min\.([cm]?js|css)$`)
	generatedName = regexp.MustCompile(
		`(\.pb(\.gw)?\.go|\.pb\.(cc|h)|_pb2(_grpc)?\.pyi?|\.(g|freezed)\.dart)$|^zz_generated[._]`)

	// packageRoot matches where folders start to spell a package's name, as in
	// src/main/java/com/example. From there on they say nothing of a file's kind.
	packageRoot = regexp.MustCompile(`(^|/)(src/main|com|org|net|io|edu)/`)
	docsFolder  = regexp.MustCompile(`(?i)^(docs?|documentation|example|demo)/|(^|/)(_?examples|samples|playgrounds?)/`)
	toolsFolder = regexp.MustCompile(`(?i)(^|/)(bench(marks?)?|ci|\.[^/]+)/`)
	assetFolder = regexp.MustCompile(`(?i)(^|/)locales?/`)
)

// Of returns the kind of the file at a path.
func Of(name string) Kind {
	if ciPath.MatchString(name) {
		return CI
	}
	if folders := ToolFolders(name); len(folders) > 0 {
		return folders[0].Kind
	}
	if kind := OfName(name); kind != "" {
		return kind
	}
	folders := name
	if at := packageRoot.FindStringIndex(name); at != nil {
		folders = name[:at[0]] + "/"
	}
	switch {
	case IsTestFile(name), testName.MatchString(name), testFolder.MatchString(folders):
		return Test
	case hasExtension(name, docsExtensions), docsFolder.MatchString(folders):
		return Docs
	case hasExtension(name, assetExtensions), IsBinary(name), assetFolder.MatchString(folders) && !IsCode(name):
		return Asset
	case hasExtension(name, configExtensions):
		return Config
	case toolsFolder.MatchString(folders):
		return Tooling
	default:
		return Source
	}
}

// OfName returns Lockfile, Minified or Generated if the last element of a path
// is named as a tool names its output, and otherwise "".
func OfName(name string) Kind {
	switch base := path.Base(name); {
	case IsKnownLockfile(base), hasExtension(base, ".lock .lockfile"):
		return Lockfile
	case minifiedName.MatchString(base):
		return Minified
	case generatedName.MatchString(base), enry.IsGenerated(base, nil):
		return Generated
	default:
		return ""
	}
}

// IsKnownLockfile reports whether a file has the very name that some package
// manager gives its lockfile. Any other name that ends in .lock is not enough.
func IsKnownLockfile(name string) bool { return lockfileName.MatchString(path.Base(name)) }

// IsCI reports whether a file defines CI jobs, or belongs to an action that they run.
func IsCI(name string) bool { return ciPath.MatchString(name) }

func lowerExtension(name string) string { return strings.ToLower(path.Ext(name)) }

// hasExtension looks for a file's extension in a list that is divided by spaces.
func hasExtension(name, extensions string) bool {
	return strings.Contains(extensions+" ", lowerExtension(name)+" ") && path.Ext(name) != ""
}
