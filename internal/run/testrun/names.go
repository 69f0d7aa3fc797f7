package testrun

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"sotto/internal/source/pathkind"
)

// Declared splits a test's name into its package, file or class, and the name that its source gives it. That is
// without its parents, its parameters and Go's subtests, which are often worked out as the tests run.
func Declared(id string) (group, name string) {
	if i := strings.Index(id, "["); i > 0 && strings.HasSuffix(id, "]") && id[i-1] != ' ' {
		id = id[:i]
	}
	group, name, found := strings.Cut(id, "::")
	if !found {
		return "", id
	}
	if parent, _, _ := strings.Cut(name, "/"); goName.MatchString(parent) && !strings.Contains(parent, "::") {
		return group, parent
	}
	return group, name[strings.LastIndex("::"+name, "::"):]
}

const namePunctuation = "_-.,:/=+@"

// ValidName reports whether name is safe to hand to a runner. Spaces are allowed, for Node, and are always quoted.
func ValidName(name string) bool {
	if name == "" || len(name) > 200 || name != strings.TrimSpace(name) || strings.Contains(" "+name, " -") {
		return false
	}
	return !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(namePunctuation+" ", r)
	})
}

// named reports whether t is the test called name, or one of its subtests or parameters.
func (t test) named(name string) bool {
	candidates := []string{t.id(), t.group + "." + t.name}
	for rest, more := t.name, true; more; _, rest, more = strings.Cut(rest, "::") {
		candidates = append(candidates, rest)
	}
	if name == t.group {
		candidates = candidates[2:]
	}
	if !strings.Contains(t.name, " ") && strings.Contains(t.name, "/") {
		name = strings.ReplaceAll(name, " ", "_") // as Go does in a subtest's name
	}
	return slices.ContainsFunc(candidates, func(candidate string) bool {
		rest, ok := strings.CutPrefix(candidate, name)
		if !ok || len(name) < len(t.group) && strings.HasPrefix(candidate, t.group) {
			return ok && rest == ""
		}
		return rest == "" || strings.HasPrefix(rest, "::") || rest[0] == '[' || rest[0] == '/' && goName.MatchString(t.name)
	})
}

var (
	sourceFile = regexp.MustCompile(`\.(go|py|[cm]?[jt]sx?|java|kt|sh)$`)
	testAffix  = regexp.MustCompile(`^test[_-]|^Test|[._-](test|spec)$|Tests?$`)
)

// testedName returns what a file or class is about: "cart" for cart.py, test_cart.py, cart.test.js and
// com.shop.CartTest.
func testedName(name string) string {
	name = path.Base(name)
	if sourceFile.MatchString(name) {
		name = strings.TrimSuffix(name, path.Ext(name))
	} else {
		name = name[strings.LastIndex(name, ".")+1:]
	}
	return strings.ToLower(testAffix.ReplaceAllString(name, ""))
}

// covers reports whether t is among the tests for file.
func (t test) covers(file string) bool {
	switch {
	case strings.HasSuffix(file, ".go"):
		return strings.HasSuffix(t.group, "/"+path.Dir(file))
	case pathkind.IsTestFile(file) && sourceFile.MatchString(t.group):
		return t.group == file
	}
	return t.group != "" && testedName(t.group) == testedName(file)
}
