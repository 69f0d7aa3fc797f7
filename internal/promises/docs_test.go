package promises

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"

	"sotto/internal/testbed/expect"
)

const root = "../.."

// code is the text that some Markdown sets as code, which is how the docs write every name.
type code string

func codeIn(markdown string) code {
	return code(strings.Join(regexp.MustCompile("(?s)```.*?```|`[^`]+`").FindAllString(markdown, -1), "\n"))
}

// names reports whether a piece of the code is a term, or ends with it as `files[].path` ends with "path".
func (c code) names(term string) bool {
	return slices.ContainsFunc([]string{"`", ".", " "}, func(before string) bool {
		return strings.Contains(string(c), before+term+"`")
	})
}

// has reports whether a term is in the code as a whole word.
func (c code) has(term string) bool {
	inWord := func(i int) bool {
		const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
		return i >= 0 && i < len(c) && strings.IndexByte(letters, c[i]) >= 0
	}
	for from := 0; term != ""; {
		i := strings.Index(string(c[from:]), term)
		if i < 0 {
			break
		}
		if from += i; !inWord(from-1) && !inWord(from+len(term)) {
			return true
		}
		from++
	}
	return false
}

// userDocs returns the code in the README and the pages that are for users.
func userDocs(t *testing.T) code {
	pages, err := doublestar.FilepathGlob(filepath.Join(root, "docs", "**", "*.md"))
	expect.NoError(t, err)
	var all code
	for _, page := range append(pages, filepath.Join(root, "README.md")) {
		if !slices.Contains([]string{"architecture.md", "development.md"}, filepath.Base(page)) {
			all += codeIn(string(read(t, page))) + "\n"
		}
	}
	return all
}

// upgradeNotes returns the code in those entries of a changelog's newest section that have an upgrade step.
func upgradeNotes(changelog string) (notes code) {
	_, newest, _ := strings.Cut(changelog, "\n## ")
	newest, _, _ = strings.Cut(newest, "\n## ")
	for _, entry := range regexp.MustCompile(`\n(- |#)`).Split(newest, -1) {
		if regexp.MustCompile(`Upgrade:\**\s+\S`).MatchString(entry) {
			notes += codeIn(entry) + "\n"
		}
	}
	return notes
}

// The functions below return the terms of a line: the words in which docs would name it, from the outermost in.

// goTerms gives "review.Input" and "review.Input.Change" for "sotto/review.Input.Change field models.Change".
func goTerms(line string) (terms []string) {
	name, _, _ := strings.Cut(line, " ")
	parts := strings.Split(name[strings.LastIndex(name, "/")+1:], ".")
	for i := 2; i <= len(parts); i++ {
		terms = append(terms, strings.Join(parts[:i], "."))
	}
	return terms
}

// jsonTerms gives "files" and "path" for "report.files[].path string", and adds the value of a constant.
func jsonTerms(line string) []string {
	path, kind, _ := strings.Cut(line, " ")
	terms := fieldNames(path)[1:]
	if value, ok := strings.CutPrefix(kind, "= "); ok && value != `""` {
		terms = append(terms, strings.Trim(value, `"`))
	}
	return terms
}

// settingTerms gives "sandbox" and "env" for "key sandbox.env" and for "type sotto.yaml.sandbox.env[] string".
func settingTerms(line string) []string {
	name := strings.Fields(line)[1]
	if _, key, ok := strings.Cut(name, "sotto.yaml."); ok {
		name = key
	}
	return fieldNames(name)
}

func fieldNames(path string) []string {
	return regexp.MustCompile(`[\w$-]+`).FindAllString(regexp.MustCompile(`\(.*?\)`).ReplaceAllString(path, ""), -1)
}

// commandTerms gives "sotto review", "--format" and "json" for "sotto review --format json".
func commandTerms(line string) []string {
	command, flag, ok := strings.Cut(strings.TrimSuffix(line, " VALUE"), " -")
	if !ok {
		return []string{command}
	}
	return append([]string{command}, strings.Fields("-"+flag)...)
}

// wordTerms gives a route's path, a command in a comment or a trailer's name. An exit code is its number.
func wordTerms(line string) []string {
	words := strings.Fields(strings.NewReplacer(`"`, "", ": ", "", "{$}", "").Replace(line))
	if words[0] == "/sotto" {
		return []string{strings.Join(words, " ")}
	}
	return words[len(words)-1:]
}

// metricTerms gives "sotto_jobs_total" and "failed" for `sotto_jobs_total{outcome="failed"}`.
func metricTerms(line string) (terms []string) {
	for _, m := range regexp.MustCompile(`^(\w+)|"(.*?)"`).FindAllStringSubmatch(line, -1) {
		terms = append(terms, m[1]+m[2])
	}
	return terms
}

func TestTerms(t *testing.T) {
	for want, got := range map[string][]string{
		"gitea.Client|gitea.Client.Issue": goTerms("sotto/forge/gitea.Client.Issue pointer method func() ()"),
		"checks|status|ok":                jsonTerms(`doctor.checks[].status(omitempty) = "ok"`),
		"sandbox|env":                     settingTerms("type sotto.yaml.sandbox.env[] string"),
		"SOTTO_MODEL":                     settingTerms("variable SOTTO_MODEL"),
		"sotto model pull|--model-url":    commandTerms("sotto model pull --model-url VALUE"),
		"sotto review|--format|json":      commandTerms("sotto review --format json"),
		"/sotto fix":                      wordTerms(`/sotto "fix"`),
		"Sotto-Base":                      wordTerms(`trailer "Sotto-Base: "`),
		"/review":                         wordTerms("route POST /review"),
		"sotto_jobs_total|failed":         metricTerms(`sotto_jobs_total{outcome="failed"}`),
	} {
		expect.Equal(t, "terms", strings.Join(got, "|"), want)
	}
}
