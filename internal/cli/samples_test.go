package cli_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"sotto/internal/testbed/expect"
	"sotto/models"
)

func TestPlansOfSamplePatches(t *testing.T) {
	type listing struct {
		Files []struct {
			Path  string
			Added []int
		}
	}
	dir, err := filepath.Abs("../../chunker/testdata/diffs")
	expect.NoError(t, err)
	patches, err := filepath.Glob(filepath.Join(dir, "*.diff"))
	if err != nil || len(patches) == 0 {
		t.Fatalf("no sample patches: %v", err)
	}
	model := newMarkedModel(t)
	for _, patch := range patches {
		t.Run(filepath.Base(patch), func(t *testing.T) {
			answer, err := os.ReadFile(strings.TrimSuffix(patch, ".diff") + ".json")
			expect.NoError(t, err)
			var want listing
			expect.NoError(t, json.Unmarshal(answer, &want))
			run := newQuickShell(t, model.URL).run(0, "review", patch, "--plan", "--format", "json")
			if got := printed[listing](run); !reflect.DeepEqual(got, want) {
				t.Errorf("got %v, want %v", got, want)
			}
			checkChunks(t, printed[models.Plan](run))
		})
	}
}

// checkChunks expects each added line of a file that is read in one chunk, within the budget.
func checkChunks(t *testing.T, plan models.Plan) {
	t.Helper()
	covered := map[string][]int{}
	for _, c := range plan.Chunks {
		covered[c.Path] = append(covered[c.Path], c.Added...)
		if c.Tokens > plan.Budget {
			t.Errorf("a chunk of %s has %d tokens, over %d", c.Path, c.Tokens, plan.Budget)
		}
	}
	for _, f := range plan.Files {
		want := f.Added
		if f.Coverage == models.CoverageSkipped {
			want = nil
		}
		if !slices.Equal(covered[f.Path], want) || (f.Reason == "") != (f.Coverage == models.CoverageReviewed) {
			t.Errorf("%+v has chunks for lines %v", f, covered[f.Path])
		}
	}
}
