package worker_test

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"sotto/forge"
	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/fakemodel"
	"sotto/internal/testbed/forgebed"
)

var sequences = flag.Int("sequences", 1, "how many random sequences of events to try")

// The titles of the defects that the sequence's two functions can have.
var titles = []string{"Division by zero", "Anyone may erase records"}

// A function is one of the pull request's, each in a file of its own.
type function struct {
	// The function exists if present, and has its defect unless it is guarded or mended.
	present, guarded, mended bool
	// These count its renames, and the lines above it.
	variable, file, above int
	// reported is true while its defect has an open comment, and dismissed once a writer has ignored that.
	reported, dismissed bool
}

func (f function) defective() bool { return f.present && !f.guarded && !f.mended }

func (f function) path(n int) string { return fmt.Sprintf("part%d_%d.py", n, f.file) }

func (f function) code(n int) string {
	var b strings.Builder
	for i := range f.above + 8 {
		fmt.Fprintf(&b, "SETTING_%d_%d = %d\n", n, i, i)
	}
	fmt.Fprintf(&b, "def part%d(value%d):\n", n, f.variable)
	if f.guarded {
		b.WriteString("    check_first()\n")
	}
	call := "risky"
	if f.mended {
		call = "careful"
	}
	return b.String() + fmt.Sprintf("    return %s%d(value%d, limit)\n", call, n, f.variable)
}

// A sequence is a gated pull request to which things happen at random, and a model of how it should stand.
type sequence struct {
	forgebed.PR
	*fixture
	functions [2]function
	// draft and labelled are the pull request's state. read is true if its head has been reviewed.
	draft, labelled, read bool
	// silent has a bit for each function that the finder passes over.
	silent atomic.Int32
}

var riskyLine = regexp.MustCompile(`(?m)^(\d+) \+ +(return risky(\d).*)$`)

// answer is a judge that is always right, and a finder that may not repeat itself.
func (s *sequence) answer(call fakemodel.Call) fakemodel.Reply {
	defective := func(code string) bool {
		return strings.Contains(code, "return risky") && !strings.Contains(code, "check_first")
	}
	if !strings.Contains(string(call.Schema), `"findings"`) {
		return judge(call, defective)
	}
	found := []map[string]any{}
	for _, file := range fakemodel.Files(call.Prompt) {
		if m := riskyLine.FindStringSubmatch(file.Text); m != nil && defective(file.Text) {
			if n := m[3][0] - '0'; s.silent.Load()&(1<<n) == 0 {
				found = append(found, proposal(file.Path, m[1], m[2], titles[n], "blocker"))
			}
		}
	}
	return findings(found)
}

func newSequence(t *testing.T) *sequence {
	s := &sequence{functions: [2]function{{present: true}, {}}}
	s.fixture = newFixture(t, forgebed.NewGitHub(t, forgebed.Options{}), s.answer)
	s.PR = s.bed.OpenPullRequest(files{".sotto.yaml": "review: {fail_on: major}\n"}, s.files())
	return s
}

func (s *sequence) files() map[string]string {
	files := map[string]string{"notes.py": "NOTES = []\n"}
	for n, f := range s.functions {
		if f.present {
			files[f.path(n)] = f.code(n)
		}
	}
	return files
}

// step makes one thing happen, and says what.
func (s *sequence) step(random *rand.Rand) string {
	n := random.IntN(len(s.functions))
	f, before := &s.functions[n], s.files()
	edits := map[string]func(){
		"add or remove":     func() { f.present = !f.present },
		"rename a variable": func() { f.variable++ },
		"rename its file":   func() { f.file++ },
		"move it down":      func() { f.above++ },
		"guard or revert":   func() { f.guarded = !f.guarded },
		"mend or revert":    func() { f.mended = !f.mended },
		"empty commit":      func() {},
	}
	events := []string{"draft", "label", "dismiss", "force push"}
	events = append(events, slices.Sorted(maps.Keys(edits))...)
	event := events[random.IntN(len(events))]
	switch event {
	case "draft":
		s.draft = !s.draft
		s.SetDraft(s.draft)
	case "label":
		s.labelled = !s.labelled
		if s.labelled {
			s.SetLabels(s.Settings.SkipLabel)
		} else {
			s.SetLabels()
		}
	case "dismiss":
		if open := s.openComments(n); len(open) > 0 {
			expect.NoError(s.t, s.bed.Other.Reply(s.t.Context(), s.Ref, s.Head(), open[0], "/sotto ignore"))
			f.reported, f.dismissed = false, true
		}
	case "force push":
		f.variable++
		files := s.files()
		files["notes.py"] += fmt.Sprintf("# %d\n", random.Int())
		s.ForcePush(files)
		s.read = false
	default:
		edits[event]()
		files := s.files()
		for path := range before {
			files[path] = cmp.Or(files[path], forgebed.Deleted)
		}
		s.Push(files)
		s.read = false
	}
	return fmt.Sprintf("%s (%d)", event, n)
}

// openComments returns the comments on a function's defect that are not marked as ended.
func (s *sequence) openComments(n int) []forge.Comment {
	return slices.DeleteFunc(s.inline(s.PR), func(c forge.Comment) bool {
		return !strings.Contains(c.Body, titles[n]) || strings.Contains(c.Body, `"state":`)
	})
}

// check runs the server's job, and checks the status and the comments against the model.
func (s *sequence) check(random *rand.Rand) {
	s.silent.Store(0)
	for n, f := range s.functions {
		if f.reported && random.IntN(2) == 0 {
			s.silent.Or(1 << n)
		}
	}
	s.handle(s.PR)

	s.read = s.read || !s.draft && !s.labelled
	want := forge.StateSuccess
	if s.draft && !s.read {
		want = forge.StatePending
	}
	for n := range s.functions {
		f := &s.functions[n]
		if s.read {
			f.reported = f.defective() && !f.dismissed
		}
		wantOpen := 0
		if f.reported {
			want, wantOpen = forge.StateFailure, 1
		}
		expect.Equal(s.t, "open comments on "+titles[n], len(s.openComments(n)), wantOpen)
	}
	statuses := s.bed.Statuses(s.Head())
	last := statuses[len(statuses)-1]
	expect.Equal(s.t, "the status, which says "+last.Description, last.State, want)
	if want == forge.StateSuccess && !s.read && !strings.HasPrefix(last.Description, "Not reviewed") {
		s.t.Fatalf("a head that the label skipped has the status %q", last.Description)
	}
}

// The status is green only when nothing grave is open, and the head was read or
// carries the skip label. A defect has one open comment for as long as it stands.
func TestTheStatusIsTrueAfterAnySequenceOfEvents(t *testing.T) { testSequences(t, 0, *sequences) }

func testSequences(t *testing.T, firstSeed, endSeed int) {
	t.Parallel()
	for seed := firstSeed; seed < endSeed; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			s, random := newSequence(t), rand.New(rand.NewPCG(uint64(seed), 0))
			s.check(random)
			for range 14 {
				t.Log(s.step(random))
				s.check(random)
			}
		})
	}
}
