// Package refute recognises claims that the code itself shows to be false. When
// in doubt it refutes nothing, and leaves the claim to the judge. It reads
// English wording only.
package refute

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// ChangesNothing reports whether a fix proposes the code that is already there:
// as its suggestion, or in words such as "replace `x` with `x`".
func ChangesNothing(code, suggestion, fix string) bool {
	// Indentation can be the fix, so it is passed over only if the model left it out.
	if suggestion != "" && (suggestion == code || suggestion == strings.TrimSpace(code)) && !regexp.MustCompile(`(?i)indent|\bmove|\bbefore\b|\bafter\b`).MatchString(fix) {
		return true
	}
	const span = "[`'\"]([^`]+?)[`'\"]"
	m := regexp.MustCompile(span + ` (?:with|to|should be|instead of) ` + span + `(?:[.,; ]|$)`).FindStringSubmatch(fix)
	return m != nil && m[1] == m[2]
}

// CalledUndefined returns the name that a claim says is not defined, if any.
func CalledUndefined(file, claim string) string {
	const name = "(?:^|[\\s(])[`'\"]?([A-Za-z_$][\\w$]*)(?:\\(\\))?[`'\"]?"
	const kind = `(?:variable|function|name|identifier|symbol|constant|class|module|package)`
	missing := `(?:not|never) (?:defined|declared|imported)|undeclared`
	if !slices.Contains(strings.Fields(".js .jsx .mjs .cjs .ts .tsx .mts .vue .svelte"), path.Ext(file)) {
		missing += "|undefined" // In these, undefined is a value.
	}
	// A claim that goes on, as in "not defined when the list is empty", is about a path through the code.
	const end = `(?:[.,;]|$| in (?:this|the) (?:file|code|scope|function)[.,;]| anywhere)`
	for _, pattern := range []string{
		name + `(?: ` + kind + `)? is (?:` + missing + `)` + end,
		`(?i:undefined|undeclared) ` + kind + `:?` + name + end,
	} {
		if m := regexp.MustCompile(pattern).FindStringSubmatch(claim); m != nil {
			return m[1]
		}
	}
	return ""
}

// Defined reports whether a name is defined where lines[at] can see it: earlier
// in a block that holds that line, or anywhere at the file's top level.
func Defined(name string, lines []string, at int) bool {
	if at >= len(lines) {
		return false
	}
	n := regexp.QuoteMeta(name) + `(?:[^\w$]|$)`
	declares := `^(?:\w+ )*(?:func|function|def|fn|class|type|interface|struct|enum)\s+` + n
	anywhere := regexp.MustCompile(declares)
	earlier := regexp.MustCompile(strings.Join([]string{
		declares,
		`\b(?:var|let|const|val|as|for)\s+(?:mut\s+)?(?:\w+,\s*)*` + n,
		`^(?:\w+,\s*)*` + regexp.QuoteMeta(name) + `(?:,\s*\w+)*\s*:=`,
		`^(?:from\s+\S+\s+)?import\s+(?:\{\s*)?(?:\w+,\s*)*"?` + n,
		`^(?:[\w.<>\[\]]+ )+` + regexp.QuoteMeta(name) + `\s*=[^=]`,
	}, "|"))
	parameter := regexp.MustCompile(`\b(?:func|function|def|fn)\b.*[(,]\s*` + n)
	assigned := regexp.MustCompile(`^` + regexp.QuoteMeta(name) + `\s*=[^=]`)

	depth, python := indentation(lines[at]), false
	for _, line := range lines {
		python = python || strings.HasPrefix(strings.TrimSpace(line), "def ")
	}
	for i := at - 1; i >= 0; i-- {
		text, d := strings.TrimSpace(lines[i]), indentation(lines[i])
		if text == "" || d > depth || isComment(text) {
			continue
		}
		opens := d < depth // The line opens a block that holds ours.
		depth = d
		if strings.HasPrefix(text, "for ") && !opens {
			continue
		}
		if earlier.MatchString(text) || opens && parameter.MatchString(text) || python && assigned.MatchString(text) {
			return true
		}
	}
	return indentation(lines[at]) > 0 && slices.ContainsFunc(lines, anywhere.MatchString)
}

func indentation(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

func isComment(text string) bool {
	return strings.HasPrefix(text, "//") || strings.HasPrefix(text, "#") || strings.HasPrefix(text, "*") || strings.HasPrefix(text, "/*")
}
