package proposal_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"sotto/review/internal/proposal"
)

const entry = `{"evidence":"It raises.","line":2,"quote":"a[n]","title":"Too far","fix":"Stop.","suggestion":"",` +
	`"category":"bug","severity":"major"}`

var parsed = proposal.Proposal{
	Evidence: "It raises.", Line: 2, Quote: "a[n]", Title: "Too far", Fix: "Stop.", Category: "bug", Severity: "major",
}

func list(entries ...string) string { return `{"findings":[` + strings.Join(entries, ",") + `]}` }

func TestNearMissesMeanTheSame(t *testing.T) {
	with := func(old, replacement string) string { return list(strings.Replace(entry, old, replacement, 1)) }
	for name, text := range map[string]string{
		"exact":                 list(entry),
		"capital severity":      with(`"major"`, `"Major"`),
		"synonym":               with(`"major"`, `"HIGH (wrong result)"`),
		"unknown severity":      with(`"major"`, `"grave"`),
		"no severity":           with(`,"severity":"major"`, ``),
		"another category":      with(`"bug"`, `"Logic error"`),
		"line as text":          with(`2`, `"L2-3"`),
		"line as a fraction":    with(`2`, `2.0`),
		"line as a list":        with(`2`, `[2,3]`),
		"null":                  with(`"suggestion":""`, `"suggestion":null`),
		"missing":               with(`"suggestion":"",`, ``),
		"capital key":           with(`"title"`, `"Title"`),
		"another key":           with(`"evidence"`, `"description"`),
		"an extra key":          with(`"line"`, `"confidence":0.9,"line"`),
		"a bare list":           "[" + entry + "]",
		"a bare entry":          entry,
		"an entry for the list": `{"findings":` + entry + `}`,
		"another list name":     `{"summary":"One bug.","issues":[` + entry + `]}`,
		"wrapped":               `[{"review":` + list(entry) + `}]`,
		"words around":          "In xs[0] and {a, b} I see:\n" + list(entry) + "\nUse xs = [] or {} there.",
		"a fence, then code":    "```json\n" + list(entry) + "\n```\nTry:\n```py\nd = {\"a\": x}\n```",
		"an empty list after":   list(entry) + " Otherwise: " + list(),
		"last commas":           list(strings.TrimSuffix(entry, "}")+", }", ""),
		"the empty form too":    list(`{"evidence":"","line":0,"quote":"","title":""}`, entry),
	} {
		if got, err := proposal.Parse(text); err != nil || !slices.Equal(got, []proposal.Proposal{parsed}) {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
}

func TestRepairedValues(t *testing.T) {
	for text, want := range map[string]proposal.Proposal{
		`"It divides by zero."`: {Evidence: "It divides by zero.", Severity: "major"},
		`{"title":"T","severity":"low","category":"vulnerability"}`: {
			Title: "T", Severity: "minor", Category: "security",
		},
		`{"title":"T","quote":["a","b"],"category":"odd"}`: {Title: "T", Quote: "a\nb", Severity: "major"},
		"{\"title\":\"T\",\"quote\":\"[a,\n\t]\"}":         {Title: "T", Quote: "[a,\n\t]", Severity: "major"},
	} {
		if got, err := proposal.Parse(list(text)); err != nil || !slices.Equal(got, []proposal.Proposal{want}) {
			t.Errorf("%s: %+v, %v", text, got, err)
		}
	}
}

func TestOnlyAListSaysThatThereAreNoFindings(t *testing.T) {
	for _, text := range []string{list(), "[]", "```json\n[ ]\n```", "All is well: " + list()} {
		if got, err := proposal.Parse(text); err != nil || len(got) > 0 {
			t.Errorf("%s: %+v, %v", text, got, err)
		}
	}
	for _, text := range []string{
		"", "Looks good!", "It fails for xs = [].", "{}", "null", "[1]", `{"findings":null}`, `{"findings":"none"}`,
		`{"error":{"message":"overloaded"}}`, `{"errors":[]}`,
	} {
		if _, err := proposal.Parse(text); !errors.Is(err, proposal.ErrNoList) {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestABadEntryIsReportedAndTheOthersAreKept(t *testing.T) {
	for _, text := range []string{
		list(`42`, entry), list(`null`, entry), list(`{}`, entry), list(`{"line":3,"severity":"blocker"}`, entry),
		list(`{"title":"","evidence":"","suggestion":"b()"}`, entry), list(`{"title":"say "hi""}`, entry),
		`{"findings":[` + entry + `,{"evid`, `[` + entry + `,{"why": oops}]`,
	} {
		got, err := proposal.Parse(text)
		if !errors.Is(err, proposal.ErrEntry) || !slices.Equal(got, []proposal.Proposal{parsed}) {
			t.Errorf("%s: %+v, %v", text, got, err)
		}
	}
}
