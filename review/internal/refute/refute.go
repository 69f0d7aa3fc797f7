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
	if suggestion != "" && (suggestion == code || suggestion == strings.TrimSpace(code)) &&
		!regexp.MustCompile(`(?i)indent|\bmove|\bbefore\b|\bafter\b`).MatchString(fix) {
		return true
	}
	// The quote marks are compared too: they can be the fix.
	const span = "(`[^`]+`|'[^'`]+'|\"[^\"`]+\")"
	const end = `(?:[.,;]|$| (?:to|in|on|so|for|because) )`
	swaps := regexp.MustCompile(span+` (?:with|to|should be|instead of) `+span+end).FindAllStringSubmatch(fix, -1)
	return len(swaps) > 0 && !slices.ContainsFunc(swaps, func(m []string) bool { return m[1] != m[2] })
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
	// These name a member, which no variable defines, or are plain prose: "the result is undefined".
	other := regexp.MustCompile(`(?i)\b(?:attribute|method|field|property|member|key|column|environment variable)` + name +
		` is |\bthe \w+ is undefined`)
	claim = other.ReplaceAllString(claim, "")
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
	b := newBindings(name, lines)
	depth := indentation(lines[at])
	// found is for the block being read, which may turn out to be a class.
	found, inFunction := false, false
	for i := at - 1; i >= 0; i-- {
		text, d := b.code(lines[i]), indentation(lines[i])
		if text == "" || d > depth {
			continue
		}
		if d < depth { // The line opens a block that holds ours.
			// A Python method sees its class's names only through self.
			hidden := b.python && inFunction && strings.HasPrefix(text, "class ")
			if found && !hidden || b.opener.MatchString(text) {
				return true
			}
			found, depth = false, d
			inFunction = inFunction || isDef(text)
		}
		found = found || b.statement.MatchString(text)
	}
	return found || importsPackage(name, lines) || indentation(lines[at]) > 0 &&
		slices.ContainsFunc(lines, b.declaration.MatchString)
}

// bindings holds the ways to define one name.
type bindings struct {
	// A declaration is of a function or a type. A statement defines the name for
	// the lines after it, and an opener only inside its block.
	declaration, statement, opener *regexp.Regexp
	prose                          *regexp.Regexp
	python                         bool
}

func newBindings(name string, lines []string) bindings {
	const others = `(?:\w+,\s*)*`
	name = regexp.QuoteMeta(name)
	word := name + `(?:[^\w$]|$)`
	declaration := `^(?:\w+ )*(?:func|function|def|fn|class|type|interface|struct|enum)\s+` + word
	statements := []string{
		declaration,
		`^(?:\w+ )*(?:var|let|const|val)\s+(?:mut\s+)?` + others + word,
		`^` + others + name + `(?:,\s*\w+)*\s*:=`,
		`^(?:from\s+\S+\s+)?import\s+(?:\{\s*)?` + others + name + `(?:\.\w+)*\s*(?:[,;}"]|from\b|$)`,
		`^(?:import|from|with)\b.*\bas\s+` + word,
		`^(?:[\w.<>\[\]]+ )+` + name + `\s*=[^=]`,
	}
	python := slices.ContainsFunc(lines, isDef)
	if python {
		statements = append(statements, `^`+name+`\s*=[^=]`)
	}
	return bindings{
		declaration: regexp.MustCompile(declaration),
		statement:   regexp.MustCompile(strings.Join(statements, "|")),
		opener: regexp.MustCompile(strings.Join([]string{
			`\b(?:func|function|def|fn)\b(?:[^=\[]|\[[^\]]*\])*[(,]\s*` + word,
			`^for\s+` + others + name + `(?:,\s*\w+)*\s*(?::=|\sin\b)`,
			`^for\s*\(\s*\w+\s+` + word,
			`^except\b.*\bas\s+` + word,
		}, "|")),
		prose:  regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|//.*|/\*.*|#.*|^\s*\*.*`),
		python: python,
	}
}

// code returns a line without its margin and comments, and with its strings emptied.
func (b bindings) code(line string) string {
	return strings.TrimSpace(b.prose.ReplaceAllStringFunc(line, func(text string) string {
		if text[0] == '"' || text[0] == '\'' {
			return `""`
		}
		return ""
	}))
}

// importsPackage reports whether Go's imports have a package of that name.
func importsPackage(name string, lines []string) bool {
	name = regexp.QuoteMeta(name)
	spec := `(?:"(?:[^"\n]*/)?` + name + `"|` + name + ` ")`
	return regexp.MustCompile(`(?m)^import (?:\((?:\s*[^)\s].*\n)*?\s*)?` + spec).MatchString(strings.Join(lines, "\n"))
}

func isDef(line string) bool {
	return strings.HasPrefix(strings.TrimPrefix(strings.TrimSpace(line), "async "), "def ")
}

func indentation(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
