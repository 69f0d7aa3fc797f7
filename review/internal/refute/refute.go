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
