package lint

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sotto/models"
)

const formatAdvice = "have the linter write SARIF 2.1, or lines of file:line: message"

type sarifLog struct {
	Version string
	Runs    []sarifRun
}

type sarifRun struct {
	Tool struct {
		Driver struct{ Rules []sarifRule }
	}
	OriginalURIBaseIDs map[string]sarifFile
	Artifacts          []struct{ Location sarifFile }
	Results            []sarifResult
}

type sarifRule struct {
	ID               string
	ShortDescription sarifMessage
	MessageStrings   map[string]sarifMessage
}

type sarifResult struct {
	RuleID, Kind, BaselineState string
	Message                     sarifMessage
	Suppressions                []sarifSuppression
	Locations                   []struct {
		PhysicalLocation struct {
			ArtifactLocation sarifFile
			Region           struct{ StartLine int }
		}
	}
}

type sarifSuppression struct{ Status string }

type sarifMessage struct {
	Text, Markdown, ID string
	Arguments          []string
}

type sarifFile struct {
	URI, URIBaseID string
	Index          *int
}

var (
	anyJSON = regexp.MustCompile(`^\s*(?:\{\s*(?:["}]|$)|\[\s*(?:[{"\]]|$))`)
	// sarifKey matches the first key of a log.
	sarifKey = regexp.MustCompile(`^\s*"(?:\$schema|version|runs)"`)
)

// startOfJSON returns where text's JSON starts, or -1 if it is made of lines. A
// log may follow a banner, such as the one of npm run.
func startOfJSON(text string) int {
	if anyJSON.MatchString(text) {
		return 0
	}
	if before, after, ok := strings.Cut(text, "\n{"); ok && sarifKey.MatchString(after) &&
		strings.Contains(after, `"runs"`) {
		return len(before)
	}
	return -1
}

// parseSARIF reads one log, or several in a row. Some linters print a count
// after the log, which is passed over.
func parseSARIF(text string) ([]models.Diagnostic, error) {
	var found []models.Diagnostic
	for more := true; more; more = anyJSON.MatchString(text) {
		var log sarifLog
		decoder := json.NewDecoder(strings.NewReader(text))
		err := decoder.Decode(&log)
		_, wrongType := errors.AsType[*json.UnmarshalTypeError](err)
		switch {
		case errors.Is(err, io.ErrUnexpectedEOF):
			return nil, errors.New("the JSON is cut off: check that the linter ran to its end")
		case err != nil && !wrongType:
			return nil, fmt.Errorf("the JSON is damaged: keep the linter's other output out of the file: %w", err)
		case log.Runs == nil:
			return nil, errors.New("this JSON is not SARIF, as it has no runs: " + formatAdvice)
		case !strings.HasPrefix(log.Version, "2.1"):
			return nil, fmt.Errorf("the SARIF version is %.20q: %s", log.Version, formatAdvice)
		case err != nil:
			return nil, fmt.Errorf("this JSON is not valid SARIF: %s: %w", formatAdvice, err)
		}
		for _, run := range log.Runs {
			found = append(found, run.diagnostics()...)
		}
		text = text[decoder.InputOffset():]
	}
	return found, nil
}

func (run sarifRun) diagnostics() []models.Diagnostic {
	rules := map[string]sarifRule{}
	for _, rule := range run.Tool.Driver.Rules {
		rules[rule.ID] = rule
	}
	var found []models.Diagnostic
	for _, r := range run.Results {
		if !r.reported() {
			continue
		}
		for _, l := range r.Locations {
			at := l.PhysicalLocation
			found = append(found, models.Diagnostic{
				Path: run.path(at.ArtifactLocation), Line: at.Region.StartLine, Message: r.text(rules[r.RuleID]),
			})
		}
	}
	return found
}

// reported is false of a result that passed, was fixed or is suppressed.
func (r sarifResult) reported() bool {
	suppressed := slices.ContainsFunc(r.Suppressions, func(s sarifSuppression) bool {
		return s.Status == "" || s.Status == "accepted"
	})
	return !suppressed && r.Kind != "pass" && r.Kind != "notApplicable" && r.BaselineState != "absent"
}

func (r sarifResult) text(rule sarifRule) string {
	m := r.Message
	text := oneLine(cmp.Or(m.Text, rule.MessageStrings[m.ID].Text, m.Markdown, rule.ShortDescription.Text))
	if len(m.Arguments) > 0 {
		var pairs []string
		for i, argument := range m.Arguments {
			pairs = append(pairs, "{"+strconv.Itoa(i)+"}", oneLine(argument))
		}
		text = strings.NewReplacer(pairs...).Replace(text)
	}
	if text == "" || r.RuleID == "" {
		return text + r.RuleID
	}
	return text + " (" + r.RuleID + ")"
}

func (run sarifRun) path(file sarifFile) string {
	if i := file.Index; file.URI == "" && i != nil && *i >= 0 && *i < len(run.Artifacts) {
		file = run.Artifacts[*i].Location
	}
	uri := file.URI
	if base := run.OriginalURIBaseIDs[file.URIBaseID].URI; base != "" && !isAbsolute(uri) &&
		!strings.HasPrefix(uri, "file:") {
		uri = strings.TrimSuffix(base, "/") + "/" + uri
	}
	return fromURI(uri)
}

// fromURI returns the path in a URI. Not every tool escapes a percent sign.
func fromURI(uri string) string {
	uri = strings.TrimPrefix(uri, "file:")
	if decoded, err := url.PathUnescape(uri); err == nil {
		return decoded
	}
	return uri
}
