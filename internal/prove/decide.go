package prove

import (
	"context"
	"slices"
	"strings"

	"sotto/internal/source/syntax"
	"sotto/models"
)

// decide runs the model's test, and returns what it shows. The Detail and Output of an inconclusive proof are
// written for the model, which may try again.
func (s *subject) decide(ctx context.Context, a answer) (*models.Proof, error) {
	proof := &models.Proof{Path: a.Path, Name: a.Name, Code: strings.TrimRight(a.Test, "\n") + "\n"}
	if why, err := s.refusal(ctx, *proof); why != "" || err != nil {
		return inconclusive(why), err
	}
	head, err := s.run(ctx, trialOf(*proof))
	proof.Output = head.Output
	switch {
	case err != nil:
		return nil, err
	case head.Passed:
		return s.decidePassing(ctx, proof)
	case !head.Failed:
		return reject(proof, "The test did not build, or the runner did not run a test of that name."), nil
	case !head.showsDefect():
		return reject(proof, "The test failed neither at an assertion nor in the changed code."), nil
	}
	return s.decideFailing(ctx, proof, a.Fix)
}

func (r result) showsDefect() bool { return r.Failed && (!r.Errored || r.InChange) }

func reject(proof *models.Proof, why string) *models.Proof {
	proof.State, proof.Detail = models.ProofInconclusive, why
	proof.PassesOnBase, proof.FixTested, proof.Patch, proof.Suggestion = false, false, "", ""
	return proof
}

// decidePassing lets a passing test count if it checks something, runs the finding's lines, and passes again.
func (s *subject) decidePassing(ctx context.Context, proof *models.Proof) (*models.Proof, error) {
	proof.Output = ""
	if !assertion.MatchString(proof.Code) {
		return reject(proof, "The test passes, but it checks nothing."), nil
	}
	t := trialOf(*proof)
	if reached, err := s.reaches(ctx, t, s.source, s.lastStatement()); !reached {
		return reject(proof, "The test passes, but it was not seen to run the last of the finding's lines."), err
	}
	t.Repeat++
	if again, err := s.run(ctx, t); !again.Passed {
		return reject(proof, "The test passed only once in two runs."), err
	}
	proof.State, proof.FileDigest = models.ProofPassed, digest(s.source.Source)
	return proof, nil
}

// decideFailing lets a failing test count if it runs the finding's function, passes on the base or with the fix, and
// fails again. Each side has the other's lines in comments, so that only what the code does can make the difference.
func (s *subject) decideFailing(ctx context.Context, proof *models.Proof, edits []edit) (*models.Proof, error) {
	t, entry := trialOf(*proof), entries(s.function())
	var base string
	if len(entry) > 0 { // Outside a function, only the fix can tie a failure to the finding.
		reached, err := s.reaches(ctx, t, s.source, entry)
		if !reached {
			return reject(proof, "The test fails without running the function that the finding is in."), err
		}
		if base, err = s.passingBase(ctx, t); err != nil {
			return nil, err
		}
	}
	proof.PassesOnBase = base != ""
	fixed, mistake := s.fixed(edits)
	var output string
	if mistake == "" {
		var err error
		if mistake, output, err = s.testFix(ctx, t, fixed); err != nil && !proof.PassesOnBase {
			return nil, err
		}
	}
	if mistake == "" {
		proof.FixTested, proof.Patch, proof.Suggestion = true, s.patch(fixed), s.suggestion(fixed)
	} else if !proof.PassesOnBase {
		proof.Output = output
		return reject(proof, "The test fails, which proves nothing yet. "+mistake), nil
	}
	t.Repeat++
	again, err := s.run(ctx, t.with(s.language.withComments(s.source.Source, base+"\n"+fixed)))
	if !again.showsDefect() {
		return reject(proof, "The test failed only once in two runs. It must depend on what the code does, alone."), err
	}
	proof.State = models.ProofReproduced
	return proof, nil
}

// reaches reports whether a test fails at a probe in front of any of some statements.
func (s *subject) reaches(ctx context.Context, t trial, file *syntax.Tree, at []syntax.Node) (bool, error) {
	if len(at) == 0 {
		return false, nil
	}
	r, err := s.run(ctx, t.with(withProbes(file, s.language, at, t.token())))
	return r.Probed, err
}

// passingBase returns the finding's file as the base has it, if the test passes there and runs some of that file.
// Otherwise it returns "": a test that finds nothing to test has not passed.
func (s *subject) passingBase(ctx context.Context, t trial) (string, error) {
	t.Commit = s.diff.Base()
	text, err := s.diff.ReadOldFile(ctx, s.finding.Path)
	if err != nil || t.Commit == "" {
		return "", ctx.Err()
	}
	file, err := s.Syntax.Parse(ctx, s.finding.Path, text)
	if err != nil {
		return "", ctx.Err()
	}
	if r, err := s.run(ctx, t.with(s.language.withComments(file.Source, s.source.Source))); !r.Passed {
		return "", err
	}
	if reached, err := s.reaches(ctx, t, file, entries(functions(file)...)); !reached {
		return "", err
	}
	return file.Source, nil
}

// testFix says why a fix does not count, with the output that shows it. It counts if the test passes with it,
// and the suite has no new failure and loses no test.
func (s *subject) testFix(ctx context.Context, t trial, fixed string) (mistake, output string, err error) {
	if r, err := s.run(ctx, t.with(s.language.withComments(fixed, s.source.Source))); !r.Passed {
		return "It does not pass with the fix either.", r.Output, err
	}
	t.Suite = true
	after, err := s.run(ctx, t.with(fixed))
	if !after.Passed || !after.Finished {
		return "It does not pass as a part of the whole suite, with the fix.", after.Output, err
	}
	if len(after.AllFailures) == 0 {
		return "", "", nil
	}
	before, err := s.run(ctx, trial{Suite: true})
	kept := containsAll(before.AllFailures, after.AllFailures) && containsAll(after.AllPassed, before.AllPassed)
	if err != nil || !kept {
		return "The fix breaks other tests.", after.Output, err
	}
	return "", "", nil
}

// containsAll takes lists that are in order.
func containsAll(list, wanted []string) bool {
	return !slices.ContainsFunc(wanted, func(name string) bool {
		_, found := slices.BinarySearch(list, name)
		return !found
	})
}

// retest runs a test that reproduced the finding on an earlier commit. It replaces any file of the same name, so
// the author's own version of the test has no say. A pass counts if it comes twice, and the test still runs the file.
func (s *subject) retest(ctx context.Context, proof models.Proof) (*models.Proof, error) {
	if !s.mayHoldTest(proof.Path) || !plainName.MatchString(proof.Name) {
		return inconclusive("The test has no place in the suite."), nil
	}
	t := trialOf(proof)
	first, err := s.run(ctx, t)
	if first.showsDefect() {
		return &proof, nil
	} else if !first.Passed {
		return inconclusive("The test no longer builds or runs."), err
	}
	if !s.function().IsZero() {
		if reached, err := s.reaches(ctx, t, s.source, entries(functions(s.source)...)); !reached {
			return inconclusive("The test no longer runs the finding's file."), err
		}
	}
	t.Repeat++
	if second, err := s.run(ctx, t); !second.Passed {
		return inconclusive("The test passed only once in two runs."), err
	}
	return &models.Proof{
		State: models.ProofPassed, Path: proof.Path, Name: proof.Name, Code: proof.Code,
		FileDigest: digest(s.source.Source),
	}, nil
}
