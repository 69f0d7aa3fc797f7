package review_test

import (
	"testing"

	"sotto/internal/testbed/expect"
	"sotto/models"
	"sotto/review"
)

func checked(source models.Source, key, path string, line int, title string) models.Finding {
	return models.Finding{
		Source: source, Key: key, Path: path, StartLine: line, EndLine: line, Code: "run(query)",
		Severity: models.SeverityMajor, Category: "security", Title: title, Evidence: title + ".",
	}
}

func TestACheckFindingPassesTheSameFiltersAsAnyOther(t *testing.T) {
	const both, onlyA = "a.py:1, lib/b.py:1", "a.py:1, lib/b.py:1 ignored"
	for name, c := range map[string]struct {
		adjust func(*review.Input)
		want   string
	}{
		"by default":    {func(*review.Input) {}, both},
		"ignored":       {func(in *review.Input) { in.Policy.Ignore = []string{"lib/"} }, onlyA},
		"not asked for": {func(in *review.Input) { in.Only = []string{"/a.py"} }, onlyA},
		"ignored, and asked for": {func(in *review.Input) {
			in.Policy.Ignore, in.Only = []string{"lib/"}, []string{"/a.py", "/lib/b.py"}
		}, both},
		"allowlisted": {
			func(in *review.Input) { in.Policy.Allow = []review.Allowance{{Path: "lib/"}} }, "a.py:1, lib/b.py:1 allowlisted",
		},
		"off for a path": {func(in *review.Input) {
			policy := in.Policy
			in.FilePolicy = func(path string) review.Policy {
				p := policy
				p.Checks.References = path == "a.py"
				return p
			}
		}, onlyA},
	} {
		t.Run(name, func(t *testing.T) {
			in := input(edit("a.py", 1, "+run(query)"), edit("lib/b.py", 1, "+run(query)"))
			in.Proven = []models.Finding{
				checked(models.SourceReferences, "1", "a.py", 1, "The call is broken"),
				checked(models.SourceReferences, "2", "lib/b.py", 1, "The call is broken"),
			}
			c.adjust(&in)
			model := claiming()
			equal(t, "with a model", placements(run(t, model, in)), c.want)
			equal(t, "questions to the judge", len(model.asked(judge)), 0)
			equal(t, "with no model", placements(review.ChecksOnly(in)), c.want)
		})
	}
}

func TestTheModelIsToldWhatACheckFoundAndItsRepeatIsMerged(t *testing.T) {
	in := input(edit("a.py", 1, "+run(query)"), edit("b.py", 1, "+stop()"))
	in.Proven = []models.Finding{checked(models.SourceAnalysers, "", "a.py", 1, "Possible SQL injection in the query")}
	model := claiming(
		claim{Quote: "run(query)", Title: "SQL injection", Category: "security", Severity: models.SeverityBlocker},
		claim{Quote: "run(query)", Title: "Rows that come back are thrown away"},
	)
	r := run(t, model, in)
	expect.Contains(t, model.shown(finder, "run(query)"), "A check has already found this", "Possible SQL injection")
	expect.Contains(t, model.shown(finder, ""), "found this in a.py")
	equal(t, "placements", placements(r), "a.py:1, a.py:1 cap, a.py:1 merged")
	equal(t, "the source that is kept", r.Findings[0].Source, models.SourceAnalysers)
	equal(t, "the severity that is kept", r.Findings[0].Severity, models.SeverityBlocker)
}

func TestAReviewWithNoModelSaysSo(t *testing.T) {
	in := input(edit("a.py", 1, "+run(query)"))
	in.Policy.FailOn = models.SeverityMajor
	r := review.ChecksOnly(in)
	equal(t, "coverage", coverage(r), "a.py checked")
	equal(t, "summary", r.Summary, "No findings in 1 file. Only the checks ran: no model read the change.")
	in.Proven = []models.Finding{checked(models.SourceReferences, "1", "a.py", 0, "The call is broken")}
	equal(t, "the verdict on a finding with no line", review.ChecksOnly(in).Verdict, models.VerdictFail)
}

func TestOnlyItsOwnCheckFixesAFinding(t *testing.T) {
	const references, secrets = models.SourceReferences, models.SourceSecrets
	ran := []models.Source{references}
	for name, c := range map[string]struct {
		source    models.Source
		concluded []models.Source
		only      []string
		// raised is the key of a finding that the check now raises in another file.
		raised      string
		open, fixed int
	}{
		"it is not raised again":     {source: references, concluded: ran, fixed: 1},
		"the check did not conclude": {source: references, concluded: []models.Source{secrets}, open: 1},
		"its path was not asked for": {source: references, concluded: ran, only: []string{"b.py"}, open: 1},
		"it is raised elsewhere":     {source: references, concluded: ran, raised: "1", open: 1},
		"another one is raised":      {source: references, concluded: ran, raised: "2", open: 1, fixed: 1},
		"it is a secret":             {source: secrets, concluded: []models.Source{secrets}, open: 1},
		"it is the model's":          {source: models.SourceModel, concluded: ran, open: 1},
	} {
		t.Run(name, func(t *testing.T) {
			in := input(edit("a.py", 1, "+calm()"), edit("b.py", 1, "+run(query)"))
			in.CompletedChecks, in.Only = c.concluded, c.only
			if c.raised != "" {
				in.Proven = []models.Finding{checked(c.source, c.raised, "b.py", 1, "The call is broken")}
			}
			was := checked(c.source, "1", "a.py", 1, "The call is broken")
			was.ID = "0000aaaa"
			earlier := []review.Earlier{{
				Finding: was, CurrentPlaces: []review.FollowedPlace{{Place: was.Place(), Rewritten: true, FileChanged: true}},
			}}
			r := review.Conclude(review.Reviewer{}.Recheck(t.Context(), review.ChecksOnly(in), in, earlier), in, earlier)
			expect.Equal(t, "open and fixed", []int{len(r.Open()), len(r.Fixed)}, []int{c.open, c.fixed})
		})
	}
}

func TestDismissingACheckFindingHidesNoOtherOnItsLine(t *testing.T) {
	in := input(edit("a.py", 1, "+run(query)"))
	first, second := checked(
		models.SourceSecrets,
		"1",
		"a.py",
		1,
		"A key",
	), checked(
		models.SourceSecrets,
		"2",
		"a.py",
		1,
		"A key",
	)
	in.Proven = []models.Finding{first, second}
	first.ID = "0000aaaa"
	earlier := []review.Earlier{{
		Finding: first, State: review.StateIgnored, CurrentPlaces: []review.FollowedPlace{{Place: first.Place()}},
	}}
	r := review.Conclude(review.ChecksOnly(in), in, earlier)
	equal(t, "placements", placements(r), "a.py:1, a.py:1 dismissed")
	equal(t, "the key that stays open", r.Findings[0].Key, "2")
}

func TestAMergedFindingFailsIfAnyOfItsPlacesWould(t *testing.T) {
	in := input(edit("examples/a.py", 1, "+run(query)"), edit("src/a.py", 1, "+run(query)"))
	lenient, strict := in.Policy, in.Policy
	lenient.FailOn, strict.FailOn = "none", models.SeverityMajor
	in.FilePolicy = func(path string) review.Policy {
		if path == "src/a.py" {
			return strict
		}
		return lenient
	}
	in.Proven = []models.Finding{checked(models.SourceSecrets, "1", "examples/a.py", 1, "A key")}
	equal(t, "the verdict on the example", review.ChecksOnly(in).Verdict, models.VerdictPass)
	in.Proven = append(in.Proven, checked(models.SourceSecrets, "1", "src/a.py", 1, "A key"))
	equal(t, "the verdict on both", review.ChecksOnly(in).Verdict, models.VerdictFail)
	in.Proven[1].StartLine, in.Proven[1].EndLine = 0, 0
	equal(t, "the verdict once only the history has it there", review.ChecksOnly(in).Verdict, models.VerdictFail)
}

func TestOnlyAFindingAboutASecretIsMergedIntoIt(t *testing.T) {
	for title, open := range map[string]int{
		"Hardcoded GitHub token": 1, "API key is committed to the repository": 1, "Password in source code": 1,
		"TLS verification is disabled": 2, "The token is compared in variable time": 2,
	} {
		for _, quote := range []string{"run(query)", "send(query)"} { // The secret's first place, and its second.
			in := input(edit("a.py", 1, "+run(query)"), edit("b.py", 1, "+send(query)"))
			in.Proven = []models.Finding{
				checked(models.SourceSecrets, "1", "a.py", 1, "Leaked secret (github-pat)"),
				checked(models.SourceSecrets, "1", "b.py", 1, "Leaked secret (github-pat)"),
			}
			in.Proven[1].Code = "send(query)"
			r := run(t, claiming(claim{Quote: quote, Title: title, Category: "security"}), in)
			equal(t, title+": "+placements(r), len(r.Open()), open)
		}
	}
}

func TestAnAdvisoryIsNeitherFixedUnreadNorHiddenOnceGraver(t *testing.T) {
	const source = models.SourceDependencies
	for name, c := range map[string]struct {
		state       review.State
		raised      models.Severity
		unread      string
		open, fixed int
	}{
		"it was not looked up":      {unread: "1", open: 1},
		"another was not looked up": {unread: "2", fixed: 1},
		"dismissed, and the same":   {state: review.StateIgnored, raised: models.SeverityMajor},
		"dismissed, and now graver": {state: review.StateIgnored, raised: models.SeverityBlocker, open: 1},
		"resolved, and now graver":  {state: review.StateResolved, raised: models.SeverityBlocker, open: 1},
	} {
		in := input(edit("go.mod", 1, "+run(query)"))
		in.CompletedChecks, in.Unread = []models.Source{source}, map[models.Source][]string{source: {c.unread}}
		was := checked(source, "1", "go.mod", 1, "It has an advisory")
		if c.raised != "" {
			in.Proven = []models.Finding{was}
			in.Proven[0].Severity = c.raised
		}
		was.ID = "0000aaaa"
		earlier := []review.Earlier{{
			Finding: was, State: c.state, CurrentPlaces: []review.FollowedPlace{{Place: was.Place(), Rewritten: true}},
		}}
		r := review.Conclude(review.Reviewer{}.Recheck(t.Context(), review.ChecksOnly(in), in, earlier), in, earlier)
		expect.Equal(t, name, []int{len(r.Open()), len(r.Fixed)}, []int{c.open, c.fixed})
	}
}
