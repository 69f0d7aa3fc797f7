package render

import (
	"cmp"
	"io"
	"net/url"
	"slices"
	"strings"

	"sotto/models"
)

const sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

// SARIF writes a report as a SARIF 2.1.0 log. Open findings are results, with
// a rule for each category; the verdict is a property of the run; warnings and unread files are notifications.
// The version is sotto's own.
func SARIF(w io.Writer, r models.Report, version string) error {
	rules, results := []sarifRule{}, []sarifResult{}
	for _, f := range r.Open() {
		result := newSarifResult(f)
		result.RuleIndex = slices.IndexFunc(rules, func(rule sarifRule) bool { return rule.ID == result.RuleID })
		if result.RuleIndex < 0 {
			result.RuleIndex = len(rules)
			rules = append(rules, sarifRule{ID: result.RuleID, ShortDescription: sarifMessage("sotto: " + result.RuleID)})
		}
		results = append(results, result)
	}
	return JSON(w, sarifLog{Schema: sarifSchema, Version: "2.1.0", Runs: []sarifRun{{
		Tool:        sarifTool{Driver: sarifDriver{Name: "sotto", Version: version, Rules: rules}},
		Invocations: []sarifInvocation{{Successful: r.Complete, Notifications: sarifNotifications(r)}},
		Results:     results,
		Properties:  sarifRunProperties{Verdict: string(r.Verdict)},
	}}})
}

func newSarifResult(f models.Finding) sarifResult {
	at := sarifPlace(f.Path, f.StartLine, f.EndLine)
	fix := f.Fix
	if fix != "" {
		fix = "Fix: " + fix
	}
	_, proof := proofSentence(f)
	result := sarifResult{
		RuleID:     cmp.Or(Plain(f.Category), "finding"),
		Level:      sarifLevel(f),
		Message:    sarifMessage(f.Title, f.Evidence, fix, proof),
		Locations:  []sarifLocation{{Physical: at}},
		Properties: sarifProperties{Severity: string(f.Severity), Confidence: f.Confidence, Reason: string(f.Reason)},
	}
	for i, p := range f.AlsoAt {
		result.Related = append(result.Related,
			sarifLocation{ID: i + 1, Physical: sarifPlace(p.Path, p.StartLine, p.EndLine)})
	}
	if version, hash, ok := strings.Cut(f.Fingerprint, ":"); ok {
		result.Fingerprints = map[string]string{"sotto/" + version: hash}
	}
	if f.Suggestion != "" && f.StartLine > 0 && showsExactly(f.Suggestion) {
		// A region of whole lines stops before the last line's ending.
		replacement := sarifReplacement{Deleted: at.Region, Inserted: sarifText{strings.TrimSuffix(f.Suggestion, "\r")}}
		result.Fixes = []sarifFix{
			{Changes: []sarifChange{{Artifact: at.Artifact, Replacements: []sarifReplacement{replacement}}}},
		}
	}
	return result
}

func sarifLevel(f models.Finding) string {
	switch s := f.Severity; {
	case f.Lowered():
		return "note"
	case s.AtLeast(models.SeverityCritical):
		return "error"
	case s.AtLeast(models.SeverityMajor):
		return "warning"
	default:
		return "note"
	}
}

func sarifNotifications(r models.Report) []sarifNotification {
	var all []sarifNotification
	if !r.Complete {
		all = append(all, sarifNotification{Level: "error", Message: sarifMessage(r.Summary)})
	}
	for _, warning := range r.Warnings {
		all = append(all, sarifNotification{Level: "warning", Message: sarifMessage(warning)})
	}
	for _, f := range r.Files {
		if f.Coverage == models.CoverageReviewed || f.Coverage == models.CoverageChecked {
			continue
		}
		level := "error"
		if f.Complete() {
			level = "note"
		}
		all = append(all, sarifNotification{
			Level:     level,
			Message:   sarifMessage(f.Path + ": " + unreadReason(f)),
			Locations: []sarifLocation{{Physical: sarifPlace(f.Path, 0, 0)}},
		})
	}
	return all
}

// sarifMessage joins untrusted paragraphs. In a SARIF message, square brackets
// would make a link and braces a placeholder.
func sarifMessage(parts ...string) sarifText {
	var kept []string
	for _, part := range parts {
		if part = Plain(part); part != "" {
			kept = append(kept, part)
		}
	}
	escape := strings.NewReplacer(`\[`, `\\\[`, `\]`, `\\\]`, `\\`, `\\\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")
	return sarifText{escape.Replace(strings.Join(kept, "\n\n"))}
}

// sarifPlace gives the path as a relative URI, and no region if start is 0.
func sarifPlace(path string, start, end int) sarifPhysical {
	segments := strings.FieldsFunc(path, func(r rune) bool { return r == '/' })
	for i, segment := range segments {
		// A colon would make the first segment a scheme.
		segments[i] = strings.ReplaceAll(url.PathEscape(segment), ":", "%3A")
	}
	place := sarifPhysical{Artifact: sarifArtifact{URI: strings.Join(segments, "/")}}
	if start > 0 {
		place.Region = sarifRegion{StartLine: start, EndLine: max(start, end)}
	}
	return place
}
