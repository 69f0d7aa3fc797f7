// Package dependencies is the check that compares lockfiles before and after a change. It lists the packages that
// were added, removed or moved to another major version. Its findings are a package that now comes from another
// host, a checksum that changed while the version did not, and a new version that has a known advisory.
package dependencies

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"sotto/internal/check"
	"sotto/internal/check/dependencies/lockfile"
	"sotto/internal/render"
	"sotto/models"
)

const (
	// maxFindings is the most findings of one review, and maxNamed the most names in one sentence.
	maxFindings = 100
	maxNamed    = 5
	// maxText is the most characters shown of a name, a version or a host, and maxCode of a lockfile's line.
	maxText = 150
	maxCode = 500
)

// Check compares the lockfiles that a change touches.
type Check struct{}

// Source returns the source of the check's findings.
func (Check) Source() models.Source { return models.SourceDependencies }

// Run reads only the change's lockfiles, and the advisories at the setting osv_dir.
func (Check) Run(ctx context.Context, in check.Input) (check.Result, error) {
	var result check.Result
	changes, err := readChanges(ctx, in, &result)
	if err != nil {
		return result, err
	}
	result.Dependencies = summarize(changes)
	var defects []defect
	var unverified []string
	for _, c := range changes {
		altered, lost := c.changedChecksums()
		defects, unverified = append(append(defects, c.newOrigins()...), altered...), append(unverified, lost...)
	}
	if len(unverified) > 0 {
		result.Warn("A checksum was dropped or replaced by a weaker one, with no change of version, for %s.",
			list(unverified))
	}
	defects = append(defects, advisories(ctx, in.Settings, changes, &result)...)

	rank := func(d defect) int { return slices.Index(models.Severities(), d.severity) }
	slices.SortStableFunc(defects, func(a, b defect) int { return cmp.Compare(rank(a), rank(b)) })
	if len(defects) > maxFindings {
		result.Warn("Only the gravest %d of the %d findings on dependencies are shown.", maxFindings, len(defects))
		defects, result.Partial = defects[:maxFindings], true
	}
	for _, d := range defects {
		result.Findings = append(result.Findings, d.finding())
	}
	return result, nil
}

// A defect is a finding whose line has yet to be looked for.
type defect struct {
	in *change
	// heading starts the package's entry, and marks are texts that the line to comment on may hold, the best first.
	heading string
	marks   []string
	// key is the same for the same defect in another lockfile, or after another push. It may hold a credential.
	key                  string
	severity             models.Severity
	title, evidence, fix string
}

func (d defect) finding() models.Finding {
	number, text := d.in.lines.find(d.heading, d.marks)
	return models.Finding{
		Key: findingKey(d.key), Path: d.in.path, StartLine: number, EndLine: number,
		Code:     render.Shorten(strings.ToValidUTF8(lockfile.Redact(text), "\ufffd"), maxCode),
		Severity: d.severity, Category: "security", Title: d.title, Evidence: d.evidence, Fix: d.fix,
	}
}

func findingKey(defectKey string) string {
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(defectKey)))
}

// show returns text from a lockfile as one short line with no credential.
func show(text string) string { return render.Shorten(render.Plain(lockfile.Redact(text)), maxText) }

// release returns a package's name and version, for a sentence.
func release(p lockfile.Package) string {
	return strings.TrimSpace(show(p.Name) + " " + show(p.Version))
}

// list joins the first few different items, and counts the rest.
func list(items []string) string { return render.Names(distinct(items), maxNamed) }

// distinct returns the items without their repeats, in the same order.
func distinct(items []string) (first []string) {
	seen := map[string]bool{}
	for _, item := range items {
		if !seen[item] {
			seen[item], first = true, append(first, item)
		}
	}
	return first
}
