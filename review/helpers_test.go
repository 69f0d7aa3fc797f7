package review_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"testing"

	"sotto/inference"
	"sotto/internal/git"
	"sotto/internal/source/related"
	"sotto/internal/source/syntax"
	"sotto/internal/source/verify"
	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/gitrepo"
	"sotto/models"
	"sotto/review"
)

// The stages are told apart by their schemas, never by their wording.
const screen, finder, judge, joiner = "boolean", "object", "integer", "overview"

func stageOf(req inference.Request) string {
	switch kind, members := schemaOf(req); {
	case members["claim_1"] != nil:
		return judge
	case members["summary"] != nil:
		return joiner
	default:
		return kind
	}
}

func schemaOf(req inference.Request) (kind string, members map[string]any) {
	var schema struct {
		Type       string
		Properties map[string]any
	}
	_ = json.Unmarshal(req.Schema, &schema) // The fake refuses a request with no stage.
	return schema.Type, schema.Properties
}

// A claim is a finding that the fake proposes when it sees the quote. It is a
// major bug, titled as its quote, unless it says otherwise.
type claim struct {
	Path       string          `json:"path"`
	Needs      string          `json:"needs"`
	Line       int             `json:"line"`
	Quote      string          `json:"quote"`
	Title      string          `json:"title"`
	Evidence   string          `json:"evidence"`
	Fix        string          `json:"fix"`
	Suggestion string          `json:"suggestion"`
	Category   string          `json:"category"`
	Severity   models.Severity `json:"severity"`

	// when replaces the quote as the text to look for in the prompt.
	when string
	// only, if set, picks the requests that get the claim.
	only func(inference.Request) bool
	// grade is the judge's digit, or 9 if it is 0. A claim with one needs a Title.
	grade int
}

// A fake is a model with exact answers. Its screen says yes where it has a claim.
type fake struct {
	info   inference.Info
	claims []claim
	// answers, by stage, replace its own.
	answers map[string]inference.Answer
	fail    func(inference.Request) error

	mu    sync.Mutex
	calls []inference.Request
}

func claiming(claims ...claim) *fake { return &fake{claims: claims} }

func (f *fake) Count(text string) int { return (len(text) + 3) / 4 }

func (f *fake) Info() inference.Info {
	info := f.info
	info.Model, info.Window = "fake", cmp.Or(info.Window, 8192)
	return info
}

func (f *fake) Ask(ctx context.Context, req inference.Request) (inference.Answer, error) {
	f.mu.Lock()
	f.calls = append(f.calls, req)
	f.mu.Unlock()
	err := ctx.Err()
	if err == nil && f.fail != nil {
		err = f.fail(req)
	}
	answer, fixed := f.answers[stageOf(req)]
	if err == nil && !fixed {
		answer.Text, err = f.reply(req)
	}
	answer.Usage = inference.Usage{Calls: 1, PromptTokens: 100, OutputTokens: 10}
	return answer, err
}

func (f *fake) reply(req inference.Request) (string, error) {
	seen := []claim{}
	_, members := schemaOf(req)
	for _, c := range f.claims {
		if strings.Contains(req.Prompt, cmp.Or(c.when, c.Quote)) && (c.only == nil || c.only(req)) {
			c.Title, c.Category, c.Severity = cmp.Or(c.Title, c.Quote), cmp.Or(c.Category, "bug"),
				cmp.Or(c.Severity, models.SeverityMajor)
			c.Evidence = cmp.Or(c.Evidence, c.Title)
			seen = append(seen, c)
		}
	}
	switch stageOf(req) {
	case screen:
		return fmt.Sprint(len(seen) > 0), nil
	case judge:
		if members == nil {
			return fmt.Sprint(f.grade(req.Prompt)), nil
		}
		grades := map[string]int{}
		for name := range members {
			_, text, _ := strings.Cut(req.Prompt, name+":\n")
			text, _, _ = strings.Cut(text, "\n\n")
			grades[name] = f.grade(text)
		}
		text, err := json.Marshal(grades)
		return string(text), err
	case finder:
		answer := map[string]any{"findings": seen}
		if members["overview"] != nil {
			answer["overview"] = models.Overview{Summary: "Part.", LookFirst: "Here.", Unmentioned: "This."}
		}
		text, err := json.Marshal(answer)
		return string(text), err
	case joiner:
		return `{"summary":"Whole.","look_first":"","unmentioned":""}`, nil
	}
	return "", fmt.Errorf("no stage has the schema %s", req.Schema)
}

func (f *fake) grade(text string) int {
	grade := 9
	for _, c := range f.claims {
		if c.grade > 0 && strings.Contains(text, c.Title) {
			grade = c.grade
		}
	}
	return grade
}

func (f *fake) asked(stage string) []inference.Request {
	return slices.DeleteFunc(slices.Clone(f.calls), func(req inference.Request) bool { return stageOf(req) != stage })
}

// shown returns all that a stage was shown in the calls that have some text.
func (f *fake) shown(stage, text string) string {
	var b strings.Builder
	for _, req := range f.asked(stage) {
		if strings.Contains(req.Prompt, text) {
			b.WriteString(req.System + "\n" + req.Prompt + "\n")
		}
	}
	return b.String()
}

// counts gives the calls to each stage.
func (f *fake) counts() string {
	return fmt.Sprintf("screen %d, finder %d, judge %d", len(f.asked(screen)), len(f.asked(finder)), len(f.asked(judge)))
}

// input sets every lever, so that no test moves with the defaults.
func input(files ...models.File) review.Input {
	p, _ := review.Preset("balanced") // TestPresets checks the error.
	p.Screen, p.Refute, p.Overview, p.Context = false, false, false, nil
	p.View, p.Quote, p.Judge, p.Passes, p.Samples = "diff", "free", "plain", []string{"general"}, 1
	p.MinConfidence, p.MaxComments, p.MaxChangedLines = 80, 0, 0
	return review.Input{Change: models.Change{Files: files}, Policy: p, Syntax: verify.Verifier{Parser: parser}}
}

// apart gives each file a system prompt of its own, so that no two share a call.
func apart(in review.Input) review.Input {
	in.FilePolicy = func(path string) review.Policy {
		p := in.Policy
		p.Language = path
		return p
	}
	return in
}

// parser is shared, so that each grammar is loaded once.
var parser = syntax.NewParser("")

// edit makes a file of one hunk, from lines that start with their signs.
func edit(path string, first int, lines ...string) models.File {
	var h models.Hunk
	for _, line := range lines {
		h.Lines = append(h.Lines, models.Line{Kind: models.LineKind(line[0]), Number: first, Text: line[1:]})
		if line[0] != '-' {
			first++
		}
	}
	return models.File{Path: path, Status: models.StatusModified, Hunks: []models.Hunk{h}}
}

// steps makes a file that adds step(1) on line 1, and so on.
func steps(path string, n int) models.File {
	lines := make([]string, n)
	for i := range lines {
		lines[i] = fmt.Sprintf("+step(%d)", i+1)
	}
	return edit(path, 1, lines...)
}

// withRepository adds the change since the branch main, and the repository around it.
func withRepository(t *testing.T, in review.Input, r *gitrepo.Repo) review.Input {
	t.Helper()
	repo, err := git.Open(t.Context(), r.Dir)
	expect.NoError(t, err)
	t.Cleanup(func() { _ = repo.Close() })
	diff, err := repo.Range(t.Context(), "main...HEAD")
	expect.NoError(t, err)
	in.Change, err = diff.Change(t.Context())
	expect.NoError(t, err)
	parser := syntax.NewParser("")
	in.Source, in.Index = related.NewSource(diff, parser), related.New(diff, in.Change, parser)
	in.Target = repo.Tree("main")
	return in
}

type tree map[string]string

func (t tree) ReadFile(_ context.Context, path string) ([]byte, error) {
	if text, ok := t[path]; ok {
		return []byte(text), nil
	}
	return nil, fs.ErrNotExist
}

func run(tb testing.TB, model *fake, in review.Input) models.Report {
	tb.Helper()
	return runWith(tb, review.Reviewer{Model: model}, in)
}

func runWith(tb testing.TB, r review.Reviewer, in review.Input) models.Report {
	tb.Helper()
	report, err := r.Review(tb.Context(), in)
	expect.NoError(tb, err)
	return report
}

// placements lists the comments, notes and dropped findings, each as "path:line reason".
func placements(r models.Report) string {
	var all []string
	for _, f := range slices.Concat(r.Findings, r.Notes, r.Dropped) {
		all = append(all, strings.TrimSpace(fmt.Sprintf("%s:%d %s", f.Path, f.StartLine, f.Reason)))
	}
	return strings.Join(all, ", ")
}

// coverage lists the files, each as "path coverage reason".
func coverage(r models.Report) string {
	var all []string
	for _, f := range r.Files {
		all = append(all, strings.TrimSpace(fmt.Sprintf("%s %s %s", f.Path, f.Coverage, f.Reason)))
	}
	return strings.Join(all, ", ")
}

func equal[T comparable](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if got != want {
		tb.Fatalf("%s: got %#v, want %#v", what, got, want)
	}
}

func lacks(tb testing.TB, text string, parts ...string) {
	tb.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			tb.Errorf("%q should not be in:\n%s", part, text)
		}
	}
}
