package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
)

// quiet prints all that the checks say of the last commits. Only a reader can tell which alarms are false.
func (c *clone) quiet(ctx context.Context, limit int) error {
	commits, err := c.merged(ctx)
	if err != nil {
		return err
	}
	commits = commits[:min(len(commits), cmp.Or(limit, 200))]
	alarms, incomplete := 0, 0
	for _, commit := range commits {
		report, err := c.review(ctx, commit)
		if err != nil {
			return err
		}
		findings := slices.Concat(report.Findings, report.Notes)
		printFindings(commit, findings)
		for _, sentence := range slices.Concat(report.Gaps, report.Warnings) {
			fmt.Printf("  %.9s (%s)\n", commit, sentence)
		}
		alarms, incomplete = alarms+min(1, len(findings)), incomplete+min(1, len(report.Gaps))
	}
	fmt.Printf(
		"%s: %d of %d commits raised an alarm, and %d were incomplete\n",
		c.source,
		alarms,
		len(commits),
		incomplete,
	)
	return nil
}
