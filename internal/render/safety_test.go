package render_test

import (
	"encoding/json"
	"flag"
	"html"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldhtml "github.com/yuin/goldmark/renderer/html"
	"pgregory.net/rapid"

	"sotto/internal/render"
	"sotto/models"
)

// TestMain seeds the property tests. The command line can still override it.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "400", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// hostile draws text made of whatever means something to Markdown, a forge or a terminal.
func hostile() *rapid.Generator[string] {
	fragment := rapid.OneOf(rapid.StringN(1, 2, -1), rapid.SampledFrom([]string{
		" ", "\n", "\n\n", "\r", "\r\n", "\t", "    ", "a", "7", "語", "\u00a0", "\u200f", "\u2028", "\xff",
	}), rapid.SampledFrom([]string{
		"`", "``", "```", "\n```\n", "\n````suggestion\n", "~~~", `\`, "*", "**", "_", "~", "|", "\n|-|-|\n", "\n:-|-\n",
		"#", "- ", "+ ", "1. ", "1) ", "> ", "---", "===", "[", "]", "(", ")", "!", "<", ">", "&", ":", "/", ".",
		"$", `"`, "@",
	}), rapid.SampledFrom([]string{
		"@ada", "@org/team", "&#64;ada", "&commat;ada", "#12", "&#35;12", "o/r#1", "GH-1", "a@example.com", "www.example.com",
		"https://example.com", "![i](x.png)", "[l](x)", "[r]: x", "[^1]", "[[x.png]]", "- [ ] ", "<img src=x>",
		"<x:y>", "</code>",
		"<details>", "<!--", "-->", marker, " sotto", "/sotto ignore", "\n/sotto ignore", "\n /approve\n", ":octocat:",
		"deadbeef1",
		"\x1b[2J", "\x00", "\x7f", "\u009b", "\u0085", "\u202e", "\u2066",
	}))
	return rapid.Custom(func(t *rapid.T) string {
		return strings.Join(rapid.SliceOfN(fragment, 0, 12).Draw(t, "parts"), "")
	})
}

func hostileReport(t *rapid.T) models.Report {
	draw := func() string { return hostile().Draw(t, "text") }
	f := models.Finding{
		Path: draw(), StartLine: 1, EndLine: 2, Severity: models.SeverityMajor, Category: draw(), Title: draw(),
		Evidence: draw(),
		Fix:      draw(), Code: draw(), Suggestion: draw(), AlsoAt: []models.Place{{Path: draw(), StartLine: 1}},
	}
	return models.Report{
		Model: draw(), Summary: draw(), Warnings: []string{draw()}, Usage: models.Usage{Calls: 1},
		Findings: []models.Finding{f}, Notes: []models.Finding{f},
		Overview: &models.Overview{Summary: draw(), LookFirst: draw(), Unmentioned: draw()},
		Dependencies: models.Dependencies{Major: 1, Changes: []models.DependencyChange{
			{Kind: models.DependencyMajor, Path: draw(), Name: draw(), From: draw(), To: draw(), Host: draw()},
		}},
		Files: []models.FileReport{
			{Path: draw(), Coverage: models.CoverageFailed, Detail: draw()}, {Path: draw(), Coverage: models.CoverageSkipped},
		},
	}
}

func planOf(r models.Report) models.Plan {
	return models.Plan{
		Summary: r.Summary, Warnings: r.Warnings, Files: []models.PlannedFile{{FileReport: r.Files[0]}},
		Chunks: []models.PlannedChunk{{Path: r.Findings[0].Path, Text: r.Findings[0].Code}},
	}
}

func promptsOf(r models.Report) models.Plan {
	p, f := planOf(r), r.Findings[0]
	p.Window, p.WindowReason = 8192, f.Title
	p.Calls = []models.PlannedCall{{Paths: []string{f.Path}, System: f.Evidence, Prompt: f.Code}}
	return p
}

func toHTML(t fataler, markdown string) string {
	t.Helper()
	md := goldmark.New(goldmark.WithExtensions(extension.GFM, extension.Footnote),
		goldmark.WithRendererOptions(goldhtml.WithUnsafe()))
	return written(t, func(w io.Writer) error { return md.Convert([]byte(markdown), w) })
}

var (
	anyTag = regexp.MustCompile(`<[^>]*>?`)
	ownTag = regexp.MustCompile(
		`^</?(p|blockquote|strong|em|code|pre|ul|li|h[234]|hr|code class="language-(diff|suggestion)")>$`,
	)
	codeElement = regexp.MustCompile(`(?s)<code[^>]*>.*?</code>`)
	// actedOn matches what a forge acts on in rendered text outside code.
	actedOn    = regexp.MustCompile(`(?i)@|#\d|\bgh-\d|://|www\.|\[\[|\$|:octocat:|\bdeadbeef1\b`)
	command    = regexp.MustCompile(`(?im)^\s*/(sotto|approve\s)`)
	markerText = regexp.MustCompile(`<!--\s*sotto`)
)

// inert checks that Markdown does nothing but show text, and returns its HTML.
func inert(t *rapid.T, markdown string) string {
	page := toHTML(t, markdown)
	for _, tag := range anyTag.FindAllString(page, -1) {
		if !ownTag.MatchString(tag) {
			t.Fatalf("%s got into:\n%s", tag, markdown)
		}
	}
	prose := html.UnescapeString(anyTag.ReplaceAllString(codeElement.ReplaceAllString(page, " code "), ""))
	for _, live := range []string{
		actedOn.FindString(prose), command.FindString(markdown), markerText.FindString(markdown),
	} {
		if live != "" {
			t.Fatalf("%q is live in:\n%s", live, markdown)
		}
	}
	noControls(t, strings.NewReplacer("\r\n", "\n", "\t", "").Replace(markdown))
	return page
}

func noControls(t *rapid.T, text string) {
	if !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool {
		return r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
	}) {
		t.Fatalf("a control code got into %q", text)
	}
}

// ownFold matches the lines with which a summary folds the findings that have no comment.
var ownFold = regexp.MustCompile(
	`\n<details>\n<summary>Details of the \d findings? with no comment</summary>|\n\n</details>`,
)

func TestCommentsAreInert(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := hostileReport(t)
		limit := rapid.OneOf(rapid.Just(65536), rapid.IntRange(len(marker), 1500)).Draw(t, "limit")
		for _, body := range []string{
			render.Comment{Marker: marker, Finding: r.Findings[0]}.Body(limit),
			render.Comment{Marker: marker, Finding: r.Findings[0], Suggest: true}.Body(limit),
			render.Summary{Marker: marker, Head: "abc", Report: r}.Body(limit),
		} {
			rest, ok := strings.CutPrefix(body, marker)
			if !ok || utf8.RuneCountInString(body) > limit {
				t.Fatalf("lost the marker or passed the limit:\n%s", body)
			}
			if page := inert(t, ownFold.ReplaceAllString(rest, "")+"\n\nend"); !strings.HasSuffix(page, "<p>end</p>\n") {
				t.Fatalf("a block was left open:\n%s", body)
			}
		}
	})
}

func TestMarkdownIsInert(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := hostileReport(t)
		inert(t, written(t, func(w io.Writer) error { return render.Markdown(w, r) }))
		inert(t, written(t, func(w io.Writer) error { return render.PlanMarkdown(w, planOf(r)) }))
		inert(t, written(t, func(w io.Writer) error { return render.PlanMarkdown(w, promptsOf(r)) }))
	})
}

func TestOnlyTheSuggestionCanBeApplied(t *testing.T) {
	block := regexp.MustCompile(`(?s)<code class="language-suggestion">(.*?)</code>`)
	rapid.Check(t, func(t *rapid.T) {
		f := hostileReport(t).Findings[0]
		for _, match := range block.FindAllStringSubmatch(toHTML(t, render.Comment{Finding: f, Suggest: true}.Body(0)), -1) {
			if got := html.UnescapeString(match[1]); got != f.Suggestion+"\n" {
				t.Fatalf("the block holds %q, not %q", got, f.Suggestion)
			}
		}
	})
}

// Escaping may add code spans, but the reader must see every character and no
// structure of the model's making.
func TestProseKeepsItsCharacters(t *testing.T) {
	bare := strings.NewReplacer("`", "", " ", "", "\n", "", `\`, "")
	rapid.Check(t, func(t *rapid.T) {
		prose := hostile().Draw(t, "prose")
		page := toHTML(t, render.Summary{Report: models.Report{Complete: true, Summary: prose}}.Body(0))
		_, page, _ = strings.Cut(page, "</h3>")
		tags := slices.DeleteFunc(anyTag.FindAllString(page, -1), func(tag string) bool {
			return strings.Contains(tag, "code")
		})
		shown := html.UnescapeString(anyTag.ReplaceAllString(page, ""))
		if bare.Replace(shown) != bare.Replace(render.Plain(prose)) || len(tags) > 0 &&
			!slices.Equal(tags, []string{"<p>", "</p>"}) {
			t.Fatalf("%q became %s", prose, page)
		}
	})
}

func TestTerminalOutputHasNoControlCodes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := hostileReport(t)
		noControls(t, text(t, r, render.Options{Width: 30}))
		noControls(t, written(t, func(w io.Writer) error { return render.PlanText(w, planOf(r), render.Options{}) }))
		prompts := written(t, func(w io.Writer) error { return render.PlanText(w, promptsOf(r), render.Options{}) })
		noControls(t, strings.ReplaceAll(prompts, "\t", ""))
		noControls(t, written(t, func(w io.Writer) error { return render.SARIF(w, r, "1") }))

		encoded := written(t, func(w io.Writer) error { return render.JSON(w, r) })
		noControls(t, encoded)
		var back models.Report
		if err := json.Unmarshal([]byte(encoded), &back); err != nil || back.Summary != string([]rune(r.Summary)) {
			t.Fatalf("%q came back as %q: %v", r.Summary, back.Summary, err)
		}
	})
}
