package render

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"sotto/models"
)

// verdictLabel starts the summary of a review. It is empty if the report has no verdict.
func verdictLabel(r models.Report) string {
	if r.Verdict == "" {
		return ""
	}
	return "Verdict: " + Plain(string(r.Verdict)) + "."
}

// Count returns "1 file" or "2 files".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// lineRange returns "7" or "7-9".
func lineRange(start, end int) string {
	if end <= start {
		return strconv.Itoa(start)
	}
	return fmt.Sprintf("%d-%d", start, end)
}

// Location returns "a.go:7-9", or the path alone if there is no line.
func Location(path string, start, end int) string {
	if start <= 0 {
		return escapeControls(path)
	}
	return escapeControls(path) + ":" + lineRange(start, end)
}

// allLocations returns all of a finding's locations.
func allLocations(f models.Finding) []string {
	return append([]string{Location(f.Path, f.StartLine, f.EndLine)}, otherLocations(f)...)
}

func otherLocations(f models.Finding) []string {
	places := make([]string, len(f.AlsoAt))
	for i, p := range f.AlsoAt {
		places[i] = Location(p.Path, p.StartLine, p.EndLine)
	}
	return places
}

// Names joins the first limit of some untrusted names for a terminal, and counts the rest.
func Names(names []string, limit int) string { return joinFirst(names, limit, escapeControls) }

// joinFirst joins the first limit items, each passed through show, and counts the rest.
func joinFirst(items []string, limit int, show func(string) string) string {
	shown := make([]string, min(len(items), max(limit, 1)))
	for i := range shown {
		shown[i] = show(items[i])
	}
	list := strings.Join(shown, ", ")
	if rest := len(items) - len(shown); rest > 0 {
		list += fmt.Sprintf(" and %d more", rest)
	}
	return list
}

// reasonInWords turns a fixed word such as "size_limit" into "size limit".
func reasonInWords(reason models.Reason) string {
	return strings.ReplaceAll(string(reason), "_", " ")
}

// unreadReason says why a file was not read in full. It is untrusted, because the
// detail may quote a server or the change.
func unreadReason(f models.FileReport) string {
	why := string(f.Coverage)
	if f.Reason != "" {
		why += ", " + reasonInWords(f.Reason)
	}
	if f.Detail != "" {
		why += " (" + f.Detail + ")"
	}
	return why
}

// A fileGroup is the files that were left unread for one cause.
type fileGroup struct {
	why   string
	paths []string
}

// unreadFiles groups the files that make a report incomplete, those that were only
// screened, and those that policy skipped. The groups are in order of first appearance.
func unreadFiles(files []models.FileReport) (missed, screened, skipped []fileGroup) {
	missedAt, screenedAt, skippedAt := map[string]int{}, map[string]int{}, map[string]int{}
	for _, f := range files {
		switch {
		case !f.Complete():
			missed = addToGroup(missed, missedAt, unreadReason(f), f.Path)
		case f.Coverage == models.CoverageScreened:
			screened = addToGroup(screened, screenedAt, "a quick look found no sign of a defect", f.Path)
		case f.Coverage == models.CoverageSkipped:
			skipped = addToGroup(skipped, skippedAt, cmp.Or(reasonInWords(f.Reason), "skipped"), f.Path)
		}
	}
	return missed, screened, skipped
}

func addToGroup(groups []fileGroup, index map[string]int, why, path string) []fileGroup {
	i, ok := index[why]
	if !ok {
		i = len(groups)
		index[why] = i
		groups = append(groups, fileGroup{why: why})
	}
	groups[i].paths = append(groups[i].paths, path)
	return groups
}

func droppedLine(r models.Report) string {
	if len(r.Dropped) == 0 {
		return ""
	}
	return Count(len(r.Dropped), "candidate") + " dropped; the JSON report says why."
}

func usageLine(r models.Report) string {
	u := r.Usage
	if u.Calls+u.CachedCalls == 0 {
		return ""
	}
	line := Count(u.Calls, "call")
	if r.Model != "" {
		line += " to " + r.Model
	}
	if !r.Calibrated {
		line += " (uncalibrated)"
	}
	if u.CachedCalls > 0 {
		line += ", " + Count(u.CachedCalls, "answer") + " from the cache"
	}
	line += fmt.Sprintf(", %d tokens in", u.PromptTokens)
	if u.CachedTokens > 0 {
		line += fmt.Sprintf(" (%d from the server's cache)", u.CachedTokens)
	}
	return fmt.Sprintf("%s and %d out, %.1f s.", line, u.OutputTokens, u.WallSeconds)
}

// plannedLine describes one file of a plan, without its path.
func plannedLine(f models.PlannedFile) string {
	line := string(f.Status) + ", " + Count(len(f.Added), "added line") + ": "
	if f.Coverage == models.CoverageReviewed {
		return line + "to be reviewed"
	}
	return line + unreadReason(f.FileReport)
}

func planBudget(p models.Plan) string {
	if len(p.Chunks) == 0 {
		return ""
	}
	return "A chunk may have " + Count(p.Budget, "token") + "."
}

// incompletePlan is said of a plan that leaves lines unread.
const incompletePlan = "This review would be incomplete: some changed lines would not be read."
