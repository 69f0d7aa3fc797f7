package testrun

import (
	"embed"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"sotto/internal/run/sandbox"
	"sotto/internal/source/pathkind"
)

//go:embed hooks
var hooks embed.FS

// A plan is how the tests are asked for. Every runner's variables are set, since the line may not say which it runs.
type plan struct {
	line    string
	only    Selection
	results []string

	allFiles      bool // files are not passed as arguments
	noNodePattern bool // this Node cannot select tests through NODE_OPTIONS
	allNodeTests  bool // tests are not selected by name for JavaScript's runners at all
	noReporter    bool // this Node is too old for sotto's reporter
	otherReporter bool // the project names a reporter of its own
}

var (
	identifier   = regexp.MustCompile(`^[\pL_][\pL\pN_]*$`)
	plainGo      = regexp.MustCompile(`^go test( -[\w=.,-]+)* \./\.\.\.$`)
	plainPytest  = regexp.MustCompile(`^(pytest|python[\d.]* -m pytest)( -[qvx]+)*$`)
	plainNode    = regexp.MustCompile(`^node --test$`)
	withUnittest = regexp.MustCompile(` -m unittest( [\w./*'"=-]+)*$`)
	scriptFile   = regexp.MustCompile(`\.[cm]?[jt]sx?$`)
	// notForFind matches the parts of a glob that find lacks. Its "*" matches them all, and slashes too.
	notForFind = regexp.MustCompile(`\*\*/?|\{.*\}`)
)

// command returns the command that runs the line through hooks/run.sh, which describes the variables named SOTTO_.
func (p *plan) command() sandbox.Command {
	line, args := p.line, p.fileArguments()
	if withUnittest.MatchString(line) {
		line += " -v"
	}
	if len(args) > 0 {
		line = strings.TrimSuffix(line, " ./...") + ` "$@"`
	}
	env := map[string]string{
		"GOFLAGS": "-v -count=1",
		"PYTEST_ADDOPTS": "-o junit_family=xunit1 -o junit_suite_name=pytest -o junit_logging=out-err " +
			"-o junit_log_passing_tests=false -o cache_dir=$TMPDIR/pytest-cache --color=no --continue-on-collection-errors",
		"MAVEN_OPTS": "-DtrimStackTrace=false", "RUST_BACKTRACE": "1", "RUST_LIB_BACKTRACE": "0",
		"SOTTO_TEST_FILES": strings.Join(p.scriptFiles(), "\n"),
	}
	for _, pattern := range p.results {
		env["SOTTO_RESULTS"] += "./" + notForFind.ReplaceAllString(path.Clean(pattern), "*") + "\n"
	}
	if len(p.results) == 0 {
		env["PYTEST_ADDOPTS"] += " --junitxml=$SOTTO_FILES/pytest"
		if !p.noReporter { // Once there are two reporters, Node wants a destination for each.
			env["SOTTO_NODE_REPORTER"] = "--test-reporter-destination=stdout"
			if p.otherReporter {
				env["SOTTO_NODE_REPORTER"] += " --test-reporter-destination=stdout"
			}
		}
	}
	env["SOTTO_LINE"] = line
	if p.only.Name != "" {
		p.selectByName(env)
	}
	c := sandbox.Command{Line: `sh "$SOTTO_FILES/hooks/run.sh"`, Args: args, Files: hooks}
	for _, name := range sortedKeys(env) {
		c.Env = append(c.Env, name+"="+env[name])
	}
	return c
}

// selectByName has each runner leave out most of the tests that are not selected. keepSelected drops the rest.
func (p *plan) selectByName(env map[string]string) {
	leaf := afterLast(withoutParameters(p.only.Name), "::")
	var goParts []string
	for part := range strings.SplitSeq(strings.ReplaceAll(afterLast(p.only.Name, "::"), " ", "_"), "/") {
		goParts = append(goParts, "^"+literal(part)+"$")
	}
	env["GOFLAGS"] += " -run=" + strings.Join(goParts, "/")
	word := afterLast(leaf, ".")
	if identifier.MatchString(word) && !slices.Contains([]string{"and", "or", "not"}, word) {
		env["PYTEST_ADDOPTS"] += " -k " + word
		env["MAVEN_OPTS"] += " -Dtest=#" + word + " -Dsurefire.failIfNoSpecifiedTests=false -DfailIfNoTests=false"
		env["SOTTO_TEST_WORD"] = word
	}
	if p.allNodeTests {
		return
	}
	env["SOTTO_TEST_PATTERN"] = literal(afterLast(leaf, " > "))
	if rest, ok := strings.CutPrefix(env["SOTTO_LINE"], "node --test"); ok { // Node 20 takes the option only here.
		env["SOTTO_LINE"] = `node --test-name-pattern="$SOTTO_TEST_PATTERN" --test` + rest
	} else if !p.noNodePattern {
		env["SOTTO_NODE_OPTIONS"] = "--test-name-pattern=" + env["SOTTO_TEST_PATTERN"]
	}
}

// literal returns a pattern for Go and JavaScript that matches a text. It has no space, quote or other punctuation,
// so it stays one harmless word wherever a wrapper puts it.
func literal(text string) string {
	var pattern strings.Builder
	for _, r := range text {
		if r > unicode.MaxASCII || r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) {
			pattern.WriteRune(r)
		} else {
			fmt.Fprintf(&pattern, `\x%02x`, r)
		}
	}
	return pattern.String()
}

// fileArguments returns the packages or files to run, if the line is plain enough to take them.
func (p *plan) fileArguments() (args []string) {
	if p.allFiles {
		return nil
	}
	for _, file := range p.sources() {
		switch ext := path.Ext(file); {
		case !filepath.IsLocal(file):
			return nil
		case ext == ".go" && plainGo.MatchString(p.line) && !pathkind.IsTestData(file):
			args = append(args, "./"+path.Dir(file))
		case pathkind.IsTestFile(file) && ext == ".py" && plainPytest.MatchString(p.line),
			pathkind.IsTestFile(file) && strings.HasSuffix(ext, "js") && plainNode.MatchString(p.line):
			args = append(args, "./"+file)
		default:
			return nil
		}
	}
	slices.Sort(args)
	return slices.Compact(args)
}

// scriptFiles returns the selected files if they are all tests that Jest or Vitest could be given.
func (p *plan) scriptFiles() []string {
	files := p.sources()
	if p.allFiles || slices.ContainsFunc(files, func(file string) bool {
		return !filepath.IsLocal(file) || !scriptFile.MatchString(file) || !pathkind.IsTestFile(file)
	}) {
		return nil
	}
	return files
}

func (p *plan) sources() []string {
	return slices.DeleteFunc(slices.Clone(p.only.Files), func(file string) bool { return !sourceFile.MatchString(file) })
}

// revise changes the plan if a run calls for another. It makes each change only once.
// hooked is true if one of JavaScript's runners ran.
func (p *plan) revise(output string, tests []test, hooked bool) bool {
	says := func(text string) bool { return strings.Contains(output, text) }
	found := slices.ContainsFunc(tests, func(t test) bool { return t.named(p.only.Name) })
	switch {
	case !p.noReporter && says("--test-reporter= is not allowed in NODE_OPTIONS"):
		p.noReporter = true
	case !p.noNodePattern && says("--test-name-pattern= is not allowed in NODE_OPTIONS"):
		p.noNodePattern = true
	case !p.otherReporter && says("must match the number of specified '--test-reporter-destination'"):
		p.otherReporter = true
	case len(p.fileArguments()) > 0 && (len(tests) == 0 || says("[setup failed]")), // A file is not in this commit.
		len(p.scriptFiles()) > 0 && len(tests) == 0:
		p.allFiles = true
	case p.only.Name != "" && !found && !p.allNodeTests && (hooked || len(p.results) > 0):
		p.allNodeTests = true // Node reaches a subtest only if its parent matches.
	default:
		return false
	}
	return true
}

// keepSelected keeps the selected tests, and whatever failed to load, since they may be in that.
// If a changed file has no tests that can be told by name, any test may be for it.
func (p *plan) keepSelected(tests []test) []test {
	files := p.sources()
	untested := func(file string) bool {
		return !slices.ContainsFunc(tests, func(t test) bool { return t.covers(file) })
	}
	if len(files) > 0 && len(p.fileArguments()) == 0 && !slices.ContainsFunc(files, untested) {
		tests = slices.DeleteFunc(tests, func(t test) bool { return !slices.ContainsFunc(files, t.covers) })
	}
	return slices.DeleteFunc(tests, func(t test) bool {
		return p.only.Name != "" && t.name != "" && !t.named(p.only.Name)
	})
}
