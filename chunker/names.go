package chunker

import (
	"path"
	"regexp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/go-enry/go-enry/v2"

	"sotto/models"
)

var (
	lockfileName = regexp.MustCompile(`^(go\.sum|go\.work\.sum|npm-shrinkwrap\.json|Package\.resolved|Cartfile\.resolved|` +
		`(Julia)?Manifest\.toml|cabal\.project\.freeze|bun\.lockb|gems\.locked|pylock(\.[^.]+)?\.toml|` +
		`(package|devcontainer|\.devcontainer)-lock\.json|(pnpm|conda)-lock\.ya?ml|` +
		`.*\.lock|.*\.lockfile|packages\.lock\.json|\.terraform\.lock\.hcl)$`)
	// enry.IsVendor is no use here: it takes in CI files, test data and any
	// folder called cache or external.
	vendorFolder = regexp.MustCompile(`(^|/)(vendor|node_modules|bower_components|jspm_packages|site-packages|` +
		`(?i:(third|3rd)[-_]?party)|Pods|Godeps/_workspace|Carthage/(Checkouts|Build)|\.yarn/(releases|plugins|sdks|cache))/`)
	minifiedName  = regexp.MustCompile(`\.min\.([cm]?js|css)$`)
	generatedName = regexp.MustCompile(`(\.pb(\.gw)?\.go|\.pb\.(cc|h)|_pb2(_grpc)?\.pyi?|\.(g|freezed)\.dart)$|^zz_generated[._]`)
	ciPath        = regexp.MustCompile(`^\.(github|gitea|forgejo)/workflows/|^\.(circleci|woodpecker|buildkite)/|` +
		`(^|/)(\.gitlab-ci\.yml|\.drone\.yml|azure-pipelines\.yml|Jenkinsfile)$`)
)

func skipByName(name string) (models.Reason, string) {
	switch base := path.Base(name); {
	case lockfileName.MatchString(base):
		return models.ReasonLockfile, "a lockfile"
	case vendorFolder.MatchString(name):
		return models.ReasonVendored, "in a folder of third-party code"
	case minifiedName.MatchString(base):
		return models.ReasonMinified, "minified code"
	case generatedName.MatchString(base), enry.IsGenerated(name, nil):
		return models.ReasonGenerated, "its name is that of a generated file"
	default:
		return "", ""
	}
}

// isCI reports whether a file defines CI jobs. Those run with secrets, so they
// are read whoever wrote them.
func isCI(name string) bool { return ciPath.MatchString(name) }

// ignoredBy returns the pattern that ignores a path. The last one to match
// decides, and one that starts with "!" brings the path back.
func ignoredBy(name string, patterns []string) (pattern string, ignored bool) {
	for _, p := range patterns {
		glob, negated := strings.CutPrefix(strings.TrimSpace(p), "!")
		if matchesGlob(glob, name) {
			pattern, ignored = p, !negated
		}
	}
	return pattern, ignored
}

// matchesGlob reports whether a glob names the file or a folder above it.
func matchesGlob(glob, name string) bool {
	glob, foldersOnly := strings.CutSuffix(glob, "/")
	if glob == "" {
		return false
	}
	if strings.Contains(glob, "/") {
		glob = strings.TrimPrefix(strings.TrimPrefix(glob, "./"), "/")
	} else {
		glob = "**/" + glob
	}
	if foldersOnly {
		name = path.Dir(name)
	}
	for ; name != "." && name != "/"; name = path.Dir(name) {
		if ok, err := doublestar.Match(glob, name); ok && err == nil {
			return true
		}
	}
	return false
}
