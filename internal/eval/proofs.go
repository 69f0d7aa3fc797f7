package eval

import (
	"context"
	"embed"
	"io/fs"
	"os/exec"
	"slices"
	"strings"

	"sotto/internal/config"
	"sotto/internal/pipeline"
	"sotto/internal/source/syntax"
	"sotto/models"
	"sotto/review"
)

// projects has, for each runner, the files that make a project of a case that has only a diff. Their names end in .txt,
// so that no tool takes them for sotto's own.
//
//go:embed projects
var projects embed.FS

// ProofCounts says what the proofs of a run showed.
type ProofCounts struct {
	// Reproduced counts the defects that have a reproduced comment, and Lowered those whose finding a test made a note.
	Reproduced int `json:"reproduced"`
	Lowered    int `json:"lowered"`
	// CleanReproduced counts the clean changes with a reproduced finding, and CleanLowered those with a lowered one.
	CleanReproduced int `json:"clean_reproduced"`
	CleanLowered    int `json:"clean_lowered"`
	// Tried counts the findings that were up for a proof, and Inconclusive those of them that stayed as they were.
	Tried        int `json:"tried"`
	Inconclusive int `json:"inconclusive"`
}

// usualProject returns the folder of projects and the commands for a file's language, or nothing.
func usualProject(file string) (string, config.Commands) {
	switch syntax.LanguageOf(file) {
	case syntax.Go:
		return "go", config.Commands{Test: "go test ./..."}
	case syntax.Python:
		if _, err := exec.LookPath("pytest"); err != nil {
			return "unittest", config.Commands{Test: "python3 -m unittest"}
		}
		return "python", config.Commands{Test: "pytest"}
	case syntax.JavaScript:
		return "node", config.Commands{Test: "node --test"}
	case syntax.Java:
		return "java", config.Commands{Test: "java RunAll.java", Results: []string{"results.xml"}}
	default:
		return "", config.Commands{}
	}
}

// projectFiles returns a folder of projects as added files.
func projectFiles(name string) (files []models.File) {
	entries, _ := fs.ReadDir(projects, "projects/"+name) // It is embedded.
	for _, entry := range entries {
		text, _ := projects.ReadFile("projects/" + name + "/" + entry.Name())
		var hunk models.Hunk
		for line := range strings.Lines(string(text)) {
			hunk.Lines = append(hunk.Lines, models.Line{Kind: models.LineAdded, Text: strings.TrimSuffix(line, "\n")})
		}
		files = append(files, models.File{
			Path: strings.TrimSuffix(entry.Name(), ".txt"), Status: models.StatusAdded, Hunks: []models.Hunk{hunk},
		})
	}
	return files
}

// prove tests the findings of a case. One with a repository uses that repository's commands, or else the operator's.
// One that only adds files gets a new project, with the usual runner for its language.
func prove(ctx context.Context, req pipeline.Request, c Case, result pipeline.Result) (pipeline.Result, error) {
	t := req.Target
	wanted := review.ToProve(result.Report, t.Input)
	if len(wanted) == 0 {
		return result, nil
	}
	var err error
	if c.GitDir != "" {
		if t.Repository, err = config.LoadRepository(ctx, t.Input.Target); err != nil {
			return result, err
		}
		return pipeline.Prove(ctx, req, result, nil)
	}
	name, commands := usualProject(wanted[0].Path)
	if name == "" || slices.ContainsFunc(t.Input.Change.Files, func(f models.File) bool {
		return f.Status != models.StatusAdded
	}) {
		return result, nil
	}
	req.Settings.Commands = commands
	remove, err := addNewRepository(ctx, t, projectFiles(name)...)
	if err != nil {
		return result, err
	}
	defer remove()
	if _, err := t.Diff.Change(ctx); err != nil { // This learns the secrets, so that they are masked.
		return result, err
	}
	return pipeline.Prove(ctx, req, result, nil)
}

// countProofs adds up the proofs of some results.
func countProofs(results []Result) *ProofCounts {
	var n ProofCounts
	add := func(total *int, when bool) {
		if when {
			*total++
		}
	}
	reproduced := func(f models.Finding) bool { return f.Proof.Is(models.ProofReproduced) }
	lowered := func(f models.Finding) bool { return f.Reason == models.ReasonTestPassed }
	for _, r := range results {
		all := slices.Concat(r.Findings, r.Others)
		for _, f := range all {
			add(&n.Tried, f.Proof != nil)
			add(&n.Inconclusive, f.Proof.Is(models.ProofInconclusive))
		}
		for _, d := range r.Defects {
			on := slices.DeleteFunc(slices.Clone(all), func(f models.Finding) bool { return !d.isCoveredBy(f) })
			add(&n.Reproduced, slices.ContainsFunc(on, reproduced))
			add(&n.Lowered, d.Finding < 0 && slices.ContainsFunc(on, lowered))
		}
		add(&n.CleanReproduced, r.clean() && slices.ContainsFunc(all, reproduced))
		add(&n.CleanLowered, r.clean() && slices.ContainsFunc(all, lowered))
	}
	return &n
}

// addProofs gives a run the counts of its proofs, and says how they were run.
func (r *Run) addProofs(cases []Case) {
	r.Proofs = countProofs(r.Results)
	if slices.ContainsFunc(cases, func(c Case) bool { return c.GitDir == "" }) {
		_, python := usualProject("a.py")
		r.remark("A case with no repository was proved in a new project, with go test, %s, node --test, or for Java "+
			"a small runner that needs only the JDK. It has no base and no other tests, so the fix decides.", python.Test)
	}
	var failed []string
	for _, result := range r.Results {
		if result.ProofError != "" {
			failed = append(failed, result.ID+": "+result.ProofError)
		}
	}
	if len(failed) > 0 {
		r.remark("A proof failed in %d of the cases; run it again to retry. The first was %s", len(failed), failed[0])
	}
}
