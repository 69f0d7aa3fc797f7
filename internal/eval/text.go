package eval

import (
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"sotto/internal/estimate"
	"sotto/internal/render"
)

// WriteText writes the report for a terminal: each run, then all side by side.
func (r Report) WriteText(w io.Writer) error {
	var b strings.Builder
	for _, run := range r.Runs {
		r.writeRun(&b, run)
	}
	if len(r.Runs) > 1 {
		b.WriteString("Side by side\n\n")
		rows := [][]string{columns("")}
		for _, run := range r.Runs {
			rows = append(rows, row(run.Name, run.Overall))
		}
		table(&b, rows)
	}
	writeCleanCosts(&b, r.Runs)
	b.WriteString("Brackets hold 95% intervals. " +
		"Tokens are the prompt outside the shared prefix, plus three for each output token.\n")
	_, err := io.WriteString(w, b.String())
	return err
}

func (r Report) writeRun(b *strings.Builder, run Run) {
	f := run.Overall
	fmt.Fprintf(b, "%s: %d cases, %d failed\n\n", render.Plain(run.Name), f.Cases, f.Failed)
	rows := [][]string{
		{"Recall", percent(f.Recall), fmt.Sprintf("%d of %d defects", f.Found, f.Defects)},
		{"Precision", percent(f.Precision), fmt.Sprintf("%d of %d comments stand on a defect", f.Right, f.Comments)},
		{"With repeats", percent(f.OnDefectRate), fmt.Sprintf("%d of %d, if several may be on one", f.OnDefect, f.Comments)},
		{"Right defect", percent(f.DescribedRate), fmt.Sprintf("%d of %d hits describe it (model-labelled by %s)",
			f.Described, f.Graded, r.Grader)},
		{"F1", percent(f.F1), ""},
		{"False alarms", percent(f.FalseAlarms), fmt.Sprintf("%d of %d clean changes", f.Flagged, f.Clean)},
		{"Judge's AUC", number(f.JudgeAUC, 2), "0.5 is chance"},
		{"Screen's AUC", number(f.ScreenAUC, 2), ""},
		{"Tokens", number(f.Tokens, 0), costRemark(f.CleanTokens, 0)},
		{"Seconds", number(f.Seconds, 1), costRemark(f.CleanSeconds, 1)},
		{"Own time", percent(f.OwnShare), "spent outside the model"},
	}
	if f.OnDefect == f.Right {
		rows = slices.Delete(rows, 2, 3)
	}
	table(b, slices.DeleteFunc(rows, func(row []string) bool { return row[1] == none }))

	if p := run.Proofs; p != nil {
		of := func(n, total int) string { return fmt.Sprintf("%d of %d", n, total) }
		table(b, [][]string{
			{"Proofs", "Defects", "Clean changes"},
			{"Reproduced", of(p.Reproduced, f.Defects), of(p.CleanReproduced, f.Clean)},
			{"Lowered to a note", of(p.Lowered, f.Defects), of(p.CleanLowered, f.Clean)},
		})
	}
	if len(run.Needs) > 0 {
		rows = [][]string{{"Needs", "Defects found"}}
		for _, needs := range slices.Sorted(maps.Keys(run.Needs)) {
			rows = append(rows, []string{needs, fmt.Sprintf("%d of %d", run.Needs[needs].Found, run.Needs[needs].Defects)})
		}
		table(b, rows)
	}
	if len(run.Languages) > 1 {
		rows = [][]string{columns("Language")}
		for _, language := range slices.Sorted(maps.Keys(run.Languages)) {
			rows = append(rows, row(language, run.Languages[language]))
		}
		table(b, rows)
	}
	if len(run.Sources) > 0 {
		rows = [][]string{{"Source", "Defects found", "Comments on a defect", "Clean changes flagged"}}
		for _, source := range slices.Sorted(maps.Keys(run.Sources)) {
			f := run.Sources[source]
			rows = append(rows, []string{
				string(source), fmt.Sprintf("%d of %d", f.Found, f.Defects), fmt.Sprintf("%d of %d", f.Right, f.Comments),
				fmt.Sprintf("%d of %d", f.Flagged, f.Clean),
			})
		}
		table(b, rows)
	}
	plot(b, run.Sweep, run.Threshold)

	var lost []string
	for _, stage := range slices.Sorted(maps.Keys(run.Lost)) {
		lost = append(lost, fmt.Sprintf("%s %d", stage, run.Lost[stage]))
	}
	if len(lost) > 0 {
		fmt.Fprintf(b, "  Missed defects, by what lost them: %s.\n", strings.Join(lost, ", "))
	}
	if i := slices.IndexFunc(run.Results, func(r Result) bool { return r.Error != "" }); i >= 0 {
		fmt.Fprintf(b, "  Run it again to retry what failed. The first was %s\n",
			render.Plain(run.Results[i].ID+": "+run.Results[i].Error))
	}
	for _, remark := range run.Remarks {
		fmt.Fprintf(b, "  %s\n", render.Plain(remark))
	}
	b.WriteString("\n")
}

// writeCleanCosts writes a row for each run that used a model on a clean case.
func writeCleanCosts(b *strings.Builder, runs []Run) {
	rows := [][]string{{"", "Cases", "Calls", "Diff", "All prompts", "New", "Server's cache", "Output", "Overview"}}
	for _, run := range runs {
		c := run.Overall.CleanCost
		if c == nil {
			continue
		}
		cached := none
		if c.CachedTokens > 0 {
			cached = fmt.Sprintf("%d of %d", c.CachedTokens, c.PromptTokens)
		}
		rows = append(rows, []string{
			run.Name, fmt.Sprint(c.Cases), fmt.Sprint(c.Calls), fmt.Sprint(c.DiffTokens),
			fmt.Sprintf("%d (%.2fx)", c.SentTokens, c.SentRatio), fmt.Sprintf("%d (%.2fx)", c.NewTokens, c.NewRatio),
			cached, fmt.Sprint(c.OutputTokens - c.OverviewTokens), fmt.Sprint(c.OverviewTokens),
		})
	}
	if len(rows) > 1 {
		b.WriteString("Tokens spent on the clean changes. New is what each prompt did not share with the one before.\n\n")
		table(b, rows)
	}
}

func costRemark(clean *estimate.Estimate, decimals int) string {
	if clean == nil {
		return "mean"
	}
	return "mean; the median clean change takes " + number(clean, decimals)
}

func columns(first string) []string {
	return []string{first, "Cases", "Recall", "Precision", "F1", "False alarms", "Judge's AUC", "Tokens", "Seconds"}
}

func row(name string, f Figures) []string {
	return []string{
		name, fmt.Sprint(f.Cases), percent(f.Recall), percent(f.Precision), percent(f.F1), percent(f.FalseAlarms),
		number(f.JudgeAUC, 2), number(f.Tokens, 0), number(f.Seconds, 1),
	}
}

func table(b *strings.Builder, rows [][]string) {
	var aligned strings.Builder
	w := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	for _, cells := range rows {
		for _, cell := range cells {
			fmt.Fprint(w, render.Plain(cell), "\t")
		}
		fmt.Fprintln(w)
	}
	w.Flush()
	for line := range strings.Lines(aligned.String()) {
		fmt.Fprintf(b, "  %s\n", strings.TrimRight(line, " \n"))
	}
	b.WriteString("\n")
}

const none = "-"

func percent(e *estimate.Estimate) string {
	if e == nil {
		return none
	}
	return fmt.Sprintf("%.0f%% (%.0f-%.0f)", 100*e.Value, 100*e.Low, 100*e.High)
}

func number(e *estimate.Estimate, decimals int) string {
	if e == nil {
		return none
	}
	return fmt.Sprintf("%.[1]*[2]f (%.[1]*[3]f-%.[1]*[4]f)", decimals, e.Value, e.Low, e.High)
}

// plot draws the sweep with a column for each threshold, and a letter for each rate.
func plot(b *strings.Builder, points []SweepPoint, threshold int) {
	if len(points) == 0 {
		return
	}
	const levels = 10
	b.WriteString("  By threshold: P precision, R recall, F false alarms\n")
	for level := levels; level >= 0; level-- {
		line := fmt.Sprintf("  %3d%% │", 100*level/levels)
		for _, p := range points {
			marks := ""
			for i, e := range []*estimate.Estimate{p.Precision, p.Recall, p.FalseAlarms} {
				if e != nil && int(math.Round(e.Value*levels)) == level {
					marks += "PRF"[i : i+1]
				}
			}
			if marks == "" && p.Threshold == threshold {
				marks = "┊"
			}
			line += fmt.Sprintf("%3s", marks)
		}
		b.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	b.WriteString("       └" + strings.Repeat("───", len(points)) + "\n        ")
	for i := 1; i < len(points); i += 2 {
		fmt.Fprintf(b, "%6d", points[i].Threshold)
	}
	b.WriteString("\n\n")
}
