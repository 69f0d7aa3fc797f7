package review_test

import (
	"strings"
	"testing"

	"sotto/internal/testbed/gitrepo"
	"sotto/models"
)

func TestOnlyCodeThatFitsIsSuggested(t *testing.T) {
	python := edit("a.py", 7, "     if o.open:", "+        fee = o.total * 2", "         o.charge(fee)")
	shell := edit("a.sh", 7, "+fee=$((total * 2))")
	settings := edit("a.json", 1, "+{", `+  "fee": 2,`, `+  "open": true`, "+}")
	settings.Status = models.StatusAdded
	for _, c := range []struct {
		file                    models.File
		quote, suggestion, want string
	}{
		{python, "fee = o.total * 2", "fee = o.total * RATE", "        fee = o.total * RATE"},
		{python, "fee = o.total * 2", "fee = o.total ? 2 : 0", ""},
		{python, "fee = o.total * 2", "if o.total:\nfee = o.total * 2", ""},
		{python, "fee = o.total * 2", "Fix: fee = o.total * RATE", ""},
		{python, "o.total * 2", "N/A", ""},
		{shell, "fee=$((total * 2))", "fee=$((total * RATE))", "fee=$((total * RATE))"},
		{shell, "fee=$((total * 2))", "Use fee=$((total * RATE))", ""},
		{shell, "total * 2", "Multipliziere mit RATE", ""},
		{settings, `"fee": 2,`, `"fee": 3,`, `  "fee": 3,`},
		{settings, `"fee": 2,`, `"fee": 3`, ""},
	} {
		r := run(t, claiming(claim{Quote: c.quote, Suggestion: c.suggestion}), input(c.file))
		equal(t, c.suggestion, r.Findings[0].Suggestion, c.want)
	}
}

func TestAClaimAboutANameIsHeldAgainstTheWholeFile(t *testing.T) {
	far := strings.Repeat("\n", 200)
	before := "import os\n" + far + "def f():\n    pass\n" + far + "print(LIMIT)\n"
	repo := gitrepo.New(t)
	repo.Write("a.py", before)
	repo.Commit("Start")
	repo.Git("checkout", "-b", "topic")
	repo.Write("a.py", strings.Replace(before, "def f():\n    pass", "LIMIT = SPARE = os.cpu_count() or sys.maxsize", 1))
	repo.Commit("Change")
	in := withRepository(t, input(), repo)
	in.Policy.Refute = true
	for title, want := range map[string]string{
		"`os` is not imported":            "a.py:202 refuted",
		"`sys` is not imported":           "a.py:202",
		"`os` and `sys` are not imported": "a.py:202",
		"Unused constant `LIMIT`":         "a.py:202 refuted",
		"Unused constant `SPARE`":         "a.py:202",
	} {
		equal(t, title, placements(run(t, claiming(claim{Quote: "os.cpu_count()", Title: title}), in)), want)
	}
}
