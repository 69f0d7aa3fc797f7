// Package refute recognises the claims that the code itself can show to be false. When
// in doubt it recognises nothing, and leaves the claim to the judge. It reads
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

// These are the parts of a claim about a name.
const (
	name = "[`'\"]?([A-Za-z_$][\\w$]*)(?:\\(\\))?[`'\"]?"
	// names is one name, or a list such as "`a`, `b` and `c`".
	names = "(?:^|[\\s(])((?:[`'\"][\\w$]+[`'\"], )*(?:" + name + ",? and )?" + name + ")"
	kind  = `(?:variable|function|name|identifier|symbol|constant|class|type|module|package|library|import|parameter|` +
		`argument|method|field)s?`
	// A claim that goes on, as in "not defined when the list is empty", is about a path through the code.
	end = `(?:[.,;:]|$|(?: (?:anywhere |elsewhere )?(?:in|at the top of) ` + shown + `| anywhere)(?:[.,;]|$)` + outcome
	// shown is what a model calls the code that it was given.
	shown = `(?:this|the)(?: (?:provided|given|current|shown|visible))? ` +
		`(?:file|code|module|script|diff|(?:code )?snippet)(?: provided| shown)?`
	// outcome is a consequence that follows with no comma.
	outcome = `| (?:and|which|so it) (?:will|would) (?:cause|raise|throw|result in|lead to) `
)

// CalledUndefined returns the names that a claim says are not defined or not imported.
func CalledUndefined(file, claim string) []string {
	missing := `(?:not|never)(?: been)? (?:defined|declared|imported)(?: or (?:defined|declared|imported))?|undeclared`
	if !slices.Contains(strings.Fields(".js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte"), path.Ext(file)) {
		missing += "|undefined" // In these, undefined is a value.
	}
	const end = end + `| in (?:this|the)(?: current)? (?:scope|function)(?:[.,;]|$))`
	// These name a member, which no variable defines, or are plain prose: "the result is undefined".
	other := regexp.MustCompile(`(?i)\b(?:attribute|method|field|property|member|key|column|environment variable) ` +
		name + ` is |\bthe \w+ is undefined`)
	return namesIn(other.ReplaceAllString(claim, ""),
		names+`(?: `+kind+`)? (?:is|are|was|has|have) (?:(?:used|called|referenced),? but (?:is )?)?(?:`+missing+`)`+end,
		names+`(?: `+kind+`)? (?:is|are) (?:used|called) without being (?:defined|declared|imported)`+end,
		names+`(?: `+kind+`)? (?:is|are) (?:used|called) without (?:an import|importing (?:it|them))`+end,
		`(?:(?:does not|doesn't) import|without importing)(?: the)?`+names+`(?: `+kind+`)?`+end,
		`(?i:undefined|undeclared) `+kind+`:?`+names+end,
		`(?i:missing import)(?: statement)?(?: of| for|:)?(?: the)?`+names+`(?: `+kind+`)?`+end,
	)
}

// CalledUnused returns the names that a finding says are never used. Under the title of some
// other defect, such as a wrong variable, that is a remark which the finding does not depend on.
func CalledUnused(title, evidence string) []string {
	if !regexp.MustCompile(`(?i)\b(?:unused|not used|never|dead|unnecessary|redundant)\b`).MatchString(title) {
		return nil
	}
	const end = end + `)`
	const unused = `(?:(?:imported|declared|defined|assigned),? but (?:is )?)?(?:unused|(?:not|never) ` +
		`(?:used|read|called|referenced))`
	// These are about what a function returns, or about one of the values of a variable.
	other := regexp.MustCompile(`(?i)\b(?:of|from|by|to|in)(?: the)?(?: ` + kind + `)? ` + name + `(?: ` + kind + `)? is `)
	return namesIn(other.ReplaceAllString(title+". "+evidence, ""),
		names+`(?: `+kind+`)? (?:is|are) `+unused+end,
		`(?i:unused)(?: local)? `+kind+`(?::| of)?`+names+end,
	)
}

// namesIn returns the names that any of the patterns has in its first group.
func namesIn(claim string, patterns ...string) (found []string) {
	for _, pattern := range patterns {
		for _, m := range regexp.MustCompile(pattern).FindAllStringSubmatch(claim, -1) {
			for _, word := range strings.Fields(m[1]) {
				word = strings.Trim(word, "`'\",()")
				isName := !regexp.MustCompile(`^(?:and|[Ii]t|[Tt]h(?:e|is|at)|[Aa]n|which|but|` + kind + `)$`).MatchString(word)
				if (isName || strings.Contains(m[1], "`"+word+"`")) && !slices.Contains(found, word) {
					found = append(found, word)
				}
			}
		}
	}
	return found
}
