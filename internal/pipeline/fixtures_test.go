package pipeline_test

import (
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"sotto/forge"
	"sotto/inference"
	"sotto/internal/config"
	"sotto/internal/pipeline"
	"sotto/internal/pipeline/target"
	"sotto/internal/source/syntax"
	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/fakemodel"
	"sotto/internal/testbed/forgebed"
	"sotto/models"
	"sotto/review"
)

func TestMain(m *testing.M) { forgebed.Main(m) }

// parser is shared, as it is in a server, so that each grammar is loaded once.
var parser = syntax.NewParser("")

type files = map[string]string

// A defect is what the model says of each added line that has some code.
type defect struct {
	code, title, category string
	severity              models.Severity
	// fixedBy is code whose presence makes the judge deny the defect.
	fixedBy string
}

var (
	division = defect{code: "/ 0", title: "Division by zero", category: "bug", severity: models.SeverityBlocker}
	noOwner  = defect{
		code: "db.delete(", title: "Nobody checks who owns it", category: "security", severity: models.SeverityCritical,
		fixedBy: "owner != user",
	}
	unused    = defect{code: "db.execute(q)", title: "Result is not used", category: "bug", severity: models.SeverityMajor}
	injection = defect{
		code: "db.execute(q)", title: "SQL injection", category: "security", severity: models.SeverityBlocker,
	}
)

// A model knows some defects. Its judge believes in one while the code is there, and the fix is not.
type model struct {
	defects []defect
	// silent makes the finder report nothing, and judgeDown makes the judge fail.
	silent, judgeDown bool
	// rewords makes the judge take any two claims on the same code for one.
	rewords bool
	// fromLine makes the finder pass over the lines before it.
	fromLine int
	judged   int
}

func (*model) Count(text string) int { return len(text) / 4 }
func (*model) Info() inference.Info  { return inference.Info{Model: "fake", Window: 8192} }

var addedLine = regexp.MustCompile(`(?m)^(\d+) \+ (.*)$`)

func (m *model) Ask(_ context.Context, req inference.Request) (inference.Answer, error) {
	if strings.Contains(req.Prompt, "Two reviewers") {
		return inference.Answer{Text: map[bool]string{true: "9", false: "0"}[m.rewords]}, nil
	}
	if !strings.Contains(string(req.Schema), `"findings"`) {
		if m.judged++; m.judgeDown {
			return inference.Answer{}, errors.New("the judge is down")
		}
		return inference.Answer{Text: fakemodel.Judge(req.Prompt, m.grade)}, nil
	}
	found := []map[string]any{}
	for _, file := range fakemodel.Files(req.Prompt) {
		found = append(found, m.find(file)...)
	}
	text, err := json.Marshal(map[string]any{"findings": found})
	return inference.Answer{Text: string(text)}, err
}

func (d defect) isIn(text string) bool {
	return strings.Contains(text, d.code) && (d.fixedBy == "" || !strings.Contains(text, d.fixedBy))
}

func (m *model) grade(prompt string) int {
	if slices.ContainsFunc(m.defects, func(d defect) bool { return strings.Contains(prompt, d.title) && d.isIn(prompt) }) {
		return 9
	}
	return 0
}

func (m *model) find(file fakemodel.File) (found []map[string]any) {
	for _, line := range addedLine.FindAllStringSubmatch(file.Text, -1) {
		number, _ := strconv.Atoi(line[1])
		for _, d := range m.defects {
			if !m.silent && number >= m.fromLine && strings.Contains(line[2], d.code) && d.isIn(file.Text) {
				found = append(found, map[string]any{
					"path": file.Path, "line": number, "quote": line[2], "title": d.title, "evidence": d.title + ".",
					"fix": "Mend it.", "suggestion": "", "category": d.category, "severity": d.severity,
				})
			}
		}
	}
	return found
}

// A pull is a pull request whose target branch fails on a major finding.
type pull struct {
	forgebed.PR
	t        *testing.T
	bed      *forgebed.Bed
	model    *model
	settings config.Settings
	// adjust, if set, changes each request before it is run.
	adjust func(*pipeline.Request)
}

const gate = "review:\n  fail_on: major\n  request_changes: true\n"

func open(t *testing.T, bed *forgebed.Bed, policy string, head files, defects ...defect) *pull {
	bed.GrantWrite()
	settings := config.Defaults()
	settings.CacheDir, settings.DataDir = t.TempDir(), ""
	pr := bed.OpenPullRequest(files{".sotto.yaml": policy}, head)
	return &pull{PR: pr, t: t, bed: bed, model: &model{defects: defects}, settings: settings}
}

func onGitHub(t *testing.T, head files, defects ...defect) *pull {
	t.Parallel()
	return open(t, forgebed.NewGitHub(t, forgebed.Options{}), gate, head, defects...)
}

func (p *pull) destination() *pipeline.Destination {
	return &pipeline.Destination{
		Client: p.bed.Bot, Driver: p.bed.Driver, Ref: p.Ref, Login: p.bed.BotLogin,
	}
}

// post runs one of the pipeline's functions on the head, posts the result, and expects a status on the commit.
func (p *pull) post(
	run func(context.Context, pipeline.Request) (pipeline.Result, error), want forge.State,
) pipeline.Posted {
	p.t.Helper()
	ctx, account := p.t.Context(), p.destination()
	t, err := target.PullRequest(ctx, account.Client, account.Driver, account.Ref, p.settings)
	expect.NoError(p.t, err)
	defer t.Close()
	t.Syntax = parser
	expect.NoError(p.t, t.Configure(ctx, p.settings))
	req := pipeline.Request{
		Settings:    p.settings,
		Target:      t,
		Reviewer:    review.Reviewer{Model: p.model},
		Destination: account,
	}
	if p.adjust != nil {
		p.adjust(&req)
	}
	result, err := run(ctx, req)
	expect.NoError(p.t, err)
	posted, err := pipeline.Post(ctx, req, result)
	expect.NoError(p.t, err)
	_, err = account.SetStatus(ctx, p.settings, t.PullRequest.HeadSHA, posted.Status)
	expect.NoError(p.t, err)
	expect.Equal(p.t, "the status, beside "+posted.Report.Summary, p.status().State, want)
	return posted
}

func (p *pull) review(want forge.State) pipeline.Posted {
	p.t.Helper()
	return p.post(pipeline.Run, want)
}

func (p *pull) skip(want forge.State) pipeline.Posted {
	p.t.Helper()
	return p.post(func(ctx context.Context, req pipeline.Request) (pipeline.Result, error) {
		return pipeline.Skip(ctx, req, "it is skipped")
	}, want)
}

func (p *pull) status() forge.Status {
	statuses := p.bed.Statuses(p.Head())
	return statuses[len(statuses)-1]
}

func (p *pull) bots(comments []forge.Comment, err error) []forge.Comment {
	p.t.Helper()
	expect.NoError(p.t, err)
	return slices.DeleteFunc(comments, func(c forge.Comment) bool { return c.Author != p.bed.BotLogin })
}

func (p *pull) inline() []forge.Comment {
	return p.bots(p.bed.Other.InlineComments(p.t.Context(), p.Ref))
}

// summary returns the summary's text, without its marker.
func (p *pull) summary() string {
	_, text, _ := strings.Cut(p.bots(p.bed.Other.Comments(p.t.Context(), p.Ref))[0].Body, "\n")
	return text
}

// wantComments expects the states of the inline comments, oldest first: open, fixed or ignored.
func (p *pull) wantComments(want ...string) {
	p.t.Helper()
	var got []string
	for _, c := range p.inline() {
		state := regexp.MustCompile(`"state":"(\w+)"`).FindStringSubmatch(c.Body + `"state":"open"`)
		got = append(got, state[1])
	}
	expect.Equal(p.t, "the comments", got, want)
}

func (p *pull) ignore(c forge.Comment) {
	expect.NoError(p.t, p.bed.Other.Reply(p.t.Context(), p.Ref, p.Head(), c, "It is meant.\r\n/sotto ignore"))
}

func lacks(t *testing.T, text string, unwanted ...string) {
	t.Helper()
	for _, part := range unwanted {
		if strings.Contains(text, part) {
			t.Errorf("%q should not be in:\n%s", part, text)
		}
	}
}
