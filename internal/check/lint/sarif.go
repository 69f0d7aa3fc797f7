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

	"sotto/internal/secret"
	"sotto/models"
)

const formatAdvice = "have the linter write SARIF 2.1, or lines of file:line: message"

// A Log is what one or more SARIF logs report.
type Log struct {
	Entries []Entry
	// Failed is true if a tool says that its own run did not succeed.
	Failed bool
	// Notifications are what the tools say about their own runs, such as that a file could not be parsed.
	Notifications []string
}

// An Entry is one result at one of its places. A result with no place has no Path, and its lines are 0.
type Entry struct {
	// Path is as the tool gave it. EndLine may be 0.
	Path          string
	Line, EndLine int
	// Message may have several lines. HelpURL leads to the rule's documentation, if the tool says where that is.
	Rule, Message, HelpURL string
}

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
	Invocations        []struct {
		ExecutionSuccessful        *bool
		ToolExecutionNotifications []struct{ Message sarifMessage }
	}
}

type sarifRule struct {
	ID, HelpURI      string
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
			Region           struct{ StartLine, EndLine int }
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

// ParseSARIF reads one SARIF 2.1 log, or several in a row. It passes over a banner before the log, and a count
// after it.
func ParseSARIF(text string) (Log, error) {
	start := startOfJSON(text)
	if start < 0 {
		return Log{}, errors.New("it is not SARIF")
	}
	text = text[start:]
	var found Log
	for more := true; more; more = anyJSON.MatchString(text) {
		var log sarifLog
		decoder := json.NewDecoder(strings.NewReader(text))
		err := decoder.Decode(&log)
		_, wrongType := errors.AsType[*json.UnmarshalTypeError](err)
		switch {
		case errors.Is(err, io.ErrUnexpectedEOF):
			return Log{}, errors.New("the JSON is cut off: check that the linter ran to its end")
		case err != nil && !wrongType:
			return Log{}, fmt.Errorf("the JSON is damaged: keep the linter's other output out of the file: %w", err)
		case log.Runs == nil:
			return Log{}, errors.New("this JSON is not SARIF, as it has no runs: " + formatAdvice)
		case !strings.HasPrefix(log.Version, "2.1"):
			return Log{}, fmt.Errorf("the SARIF version is %q: %s", secret.Cut(log.Version, 20), formatAdvice)
		case err != nil:
			return Log{}, fmt.Errorf("this JSON is not valid SARIF: %s: %w", formatAdvice, err)
		}
		for _, run := range log.Runs {
			found.add(run)
		}
		text = text[decoder.InputOffset():]
	}
	return found, nil
}

func (log *Log) add(run sarifRun) {
	log.Entries = append(log.Entries, run.entries()...)
	for _, invocation := range run.Invocations {
		log.Failed = log.Failed || invocation.ExecutionSuccessful != nil && !*invocation.ExecutionSuccessful
		for _, notification := range invocation.ToolExecutionNotifications {
			log.Notifications = append(log.Notifications, notification.Message.Text)
		}
	}
}

func (run sarifRun) entries() []Entry {
	rules := map[string]sarifRule{}
	for _, rule := range run.Tool.Driver.Rules {
		rules[rule.ID] = rule
	}
	var found []Entry
	for _, r := range run.Results {
		if !r.reported() {
			continue
		}
		entry := Entry{Rule: r.RuleID, Message: r.text(rules[r.RuleID]), HelpURL: rules[r.RuleID].HelpURI}
		if len(r.Locations) == 0 {
			found = append(found, entry)
		}
		for _, l := range r.Locations {
			at := l.PhysicalLocation
			entry.Path, entry.Line, entry.EndLine = run.path(at.ArtifactLocation), at.Region.StartLine, at.Region.EndLine
			found = append(found, entry)
		}
	}
	return found
}

// diagnostics returns the entries that have a place, each with its rule after its message.
func (log *Log) diagnostics() []models.Diagnostic {
	var found []models.Diagnostic
	for _, e := range log.Entries {
		message := oneLine(e.Message)
		if message != "" && e.Rule != "" {
			message += " (" + e.Rule + ")"
		}
		if e.Path != "" {
			found = append(found, models.Diagnostic{Path: e.Path, Line: e.Line, Message: cmp.Or(message, e.Rule)})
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
	text := cmp.Or(m.Text, rule.MessageStrings[m.ID].Text, m.Markdown, rule.ShortDescription.Text)
	if len(m.Arguments) > 0 {
		var pairs []string
		for i, argument := range m.Arguments {
			pairs = append(pairs, "{"+strconv.Itoa(i)+"}", oneLine(argument))
		}
		text = strings.NewReplacer(pairs...).Replace(oneLine(text)) // oneLine bounds how much the arguments can add.
	}
	return text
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
