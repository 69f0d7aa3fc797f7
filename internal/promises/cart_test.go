package promises

import (
	"encoding/json"
	"strings"
	"testing"

	"sotto/internal/testbed/fakemodel"
	"sotto/internal/testbed/forgebed"
)

// cart returns the file that the fixtures are about, with three lines put in.
func cart(first, second, third string) map[string]string {
	const text = "start()\n1\nadd()\nweigh()\npack()\nlabel()\nprice()\n2\n" +
		"round()\nstamp()\nsign()\nseal()\nship()\n3\nfinish()\n"
	return map[string]string{"cart.py": strings.NewReplacer("1\n", first, "2\n", second, "3\n", third).Replace(text)}
}

// openCart opens the pull request as the fixtures last saw it: skip(tax) has been mended, and leak(key) dismissed.
func openCart(t *testing.T) (*forgebed.Bed, forgebed.PR) {
	bed, base := forgebed.NewGitHub(t, forgebed.Options{}), cart("", "", "")
	bed.GrantWrite()
	base[".sotto.yaml"] = "review: {request_changes: true, fail_on: blocker}\n"
	return bed, bed.OpenPullRequest(base, cart("charge(twice)\n", "leak(key)\n", "apply(tax)\n"))
}

// A schema is the part of a request's JSON schema that the fake model goes by.
type schema struct {
	Type       string
	Enum       []any
	Items      *schema
	Properties map[string]schema
}

// answer is a model that is sure of each of three defects that a prompt shows.
func answer(call fakemodel.Call) fakemodel.Reply {
	var asked schema
	if json.Unmarshal(call.Schema, &asked) != nil {
		return fakemodel.Reply{Text: "It takes an order."}
	}
	if asked.Type == "integer" && strings.Contains(call.Prompt, "charge(once)") {
		return fakemodel.Reply{Text: "0"}
	}
	findings := []any{}
	for _, defect := range []map[string]any{
		{
			"quote": "charge(twice)", "severity": "blocker", "title": "The customer pays twice",
			"evidence": "Both calls reach the bank.", "fix": "Charge once.",
		},
		{
			"quote": "leak(key)", "severity": "critical", "title": "A secret is logged",
			"evidence": "Anyone can read that file.", "fix": "Remove it.",
		},
		{
			"quote": "skip(tax)", "severity": "major", "title": "Totals lack tax", "evidence": "No rate gets applied.",
			"fix": "Apply one.",
		},
	} {
		if item := asked.Properties["findings"].Items; item != nil &&
			strings.Contains(call.Prompt, defect["quote"].(string)) {
			defect["category"], defect["suggestion"] = "bug", "mended()"
			findings = append(findings, item.fill(defect))
		}
	}
	text, _ := json.Marshal(asked.fill(map[string]any{"findings": findings})) // Strings and numbers always marshal.
	return fakemodel.Reply{Text: string(text)}
}

// fill returns a value that fits the schema, with those of its properties that are known.
func (s schema) fill(known map[string]any) any {
	switch {
	case s.Type == "boolean":
		return true
	case s.Type == "integer":
		return 9
	case len(s.Enum) > 0:
		return s.Enum[0]
	case s.Type == "array":
		return []any{}
	case s.Type == "object":
		object := map[string]any{}
		for name, property := range s.Properties {
			if object[name] = known[name]; known[name] == nil {
				object[name] = property.fill(nil)
			}
		}
		return object
	}
	return "It takes an order."
}
