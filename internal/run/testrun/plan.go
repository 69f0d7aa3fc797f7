package testrun

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sotto/internal/run/sandbox"
	"sotto/internal/source/pathkind"
)

// A plan is how the tests are asked for. Every runner's variables are set, since the line may not say which it runs.
type plan struct {
	line string
	only Selection

	allFiles      bool     // files are not passed as arguments
	noNodePattern bool     // this Node cannot select tests through NODE_OPTIONS
	allNodeTests  bool     // tests are not selected by name for Node at all
	noReporter    bool     // this Node is too old for sotto's reporter
	otherReporter bool     // the project names a reporter of its own
	deselect      []string // pytest tests whose names only contain the selected one
}

var (
	identifier   = regexp.MustCompile(`^[\pL_][\pL\pN_]*$`)
	plainGo      = regexp.MustCompile(`^go test( -[\w=.,-]+)* \./\.\.\.$`)
	plainPytest  = regexp.MustCompile(`^(pytest|python[\d.]* -m pytest)( -[qvx]+)*$`)
	plainNode    = regexp.MustCompile(`^node --test$`)
	withUnittest = regexp.MustCompile(`^python[\d.]* -m unittest( [\w./-]+)*$`)
)

func (p *plan) command() sandbox.Command {
	c := sandbox.Command{Line: p.line}
	if withUnittest.MatchString(p.line) {
		c.Line += " -v"
	}
	c.Args = p.fileArguments()
	if len(c.Args) > 0 {
		c.Line = strings.TrimSuffix(c.Line, " ./...")
	}
	goFlags := "-v -count=1"
	pytest := "-rfEp -o verbosity_test_cases=1 -o cache_dir=$TMPDIR/pytest-cache --color=no " +
		"--continue-on-collection-errors"
	maven := "-Dsurefire.reportFormat=plain -Dsurefire.useFile=false"
	node := p.nodeReporter()
	if name := p.only.Name; name != "" {
		leaf := name[strings.LastIndex("::"+name, "::"):]
		goFlags += " -run=" + goPattern(leaf)
		word := leaf[strings.LastIndex(leaf, ".")+1:]
		if identifier.MatchString(word) && !slices.Contains([]string{"and", "or", "not"}, word) {
			pytest += " -k " + word
			maven += " -Dtest=#" + word + " -Dsurefire.failIfNoSpecifiedTests=false -DfailIfNoTests=false"
		}
		pattern := "^" + strings.NewReplacer(" ", `\x20`, "/", `\/`).Replace(regexp.QuoteMeta(leaf)) + "$"
		switch {
		case p.allNodeTests:
		case strings.HasPrefix(p.line, "node --test"): // Node 20 takes the option only here
			c.Line = `node --test-name-pattern="$SOTTO_TEST_PATTERN"` + strings.TrimPrefix(c.Line, "node")
			c.Env = append(c.Env, "SOTTO_TEST_PATTERN="+pattern)
		case !p.noNodePattern:
			node += " --test-name-pattern=" + pattern
		}
	}
	for _, id := range p.deselect {
		pytest += " '--deselect=" + strings.ReplaceAll(id, "'", `'"'"'`) + "'"
	}
	c.Env = append(c.Env, "GOFLAGS="+goFlags, "PYTEST_ADDOPTS="+pytest, "NODE_OPTIONS="+node, "MAVEN_OPTS="+maven)
	return c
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

func (p *plan) sources() []string {
	return slices.DeleteFunc(slices.Clone(p.only.Files), func(file string) bool { return !sourceFile.MatchString(file) })
}

// revise changes the plan if the result calls for another run. It makes each change only once.
func (p *plan) revise(c sandbox.Command, result sandbox.Result, tests []test) bool {
	says := func(text string) bool { return strings.Contains(result.Output, text) }
	found := slices.ContainsFunc(tests, func(t test) bool { return t.named(p.only.Name) })
	switch {
	case !p.noReporter && says("--test-reporter= is not allowed in NODE_OPTIONS"):
		p.noReporter = true
	case !p.noNodePattern && says("--test-name-pattern= is not allowed in NODE_OPTIONS"):
		p.noNodePattern = true
	case !p.otherReporter && says("must match the number of specified '--test-reporter-destination'"):
		p.otherReporter = true
	case len(c.Args) > 0 && (len(tests) == 0 || says("[setup failed]")): // a file is not in this commit
		p.allFiles = true
	case p.only.Name != "" && !found && !p.allNodeTests && says(nodeEnd):
		// Node reaches a subtest only if its parent matches
		p.allNodeTests = true
	case p.only.Name != "" && found && p.deselect == nil:
		for _, t := range tests {
			if t.failed && t.name != "" && strings.HasSuffix(t.group, ".py") && !t.named(p.only.Name) {
				p.deselect = append(p.deselect, t.id())
			}
		}
		return p.deselect != nil
	default:
		return false
	}
	return true
}

// keepSelected keeps the selected tests, and whatever failed to load, since they may be in that.
// If a changed file has no tests that can be told by name, any test may be for it.
func (p *plan) keepSelected(tests []test, byArguments bool) []test {
	files := p.sources()
	untested := func(file string) bool {
		return !slices.ContainsFunc(tests, func(t test) bool { return t.covers(file) })
	}
	if len(files) > 0 && !byArguments && !slices.ContainsFunc(files, untested) {
		tests = slices.DeleteFunc(tests, func(t test) bool { return !slices.ContainsFunc(files, t.covers) })
	}
	return slices.DeleteFunc(tests, func(t test) bool {
		return p.only.Name != "" && t.name != "" && !t.named(p.only.Name)
	})
}
