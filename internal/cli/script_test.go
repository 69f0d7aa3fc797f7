package cli_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"sotto/internal/cli"
	"sotto/internal/testbed/fakemodel"
	"sotto/internal/testbed/gitrepo"
)

type modelKey struct{}

// A scriptModel is a script's own model server.
type scriptModel struct {
	*markedModel
	// seen counts the calls from before the last run of sotto.
	seen int
	// env is the environment that the script starts with.
	env []string
}

// TestScripts runs the files in testdata/script. Each has a markedModel at SOTTO_MODEL_URL.
// They run sotto in this process, so this test is not a parallel one.
func TestScripts(t *testing.T) {
	testscript.RunT(serialT{t}, testscript.Params{
		Dir: filepath.Join("testdata", "script"), RequireExplicitExec: true, RequireUniqueNames: true,
		Setup: func(env *testscript.Env) error {
			model := newMarkedModel(t)

			env.Vars = append(env.Vars, slices.DeleteFunc(gitrepo.Env(), func(v string) bool {
				return !strings.HasPrefix(v, "GIT_")
			})...)
			env.Vars = append(env.Vars, fixedLevers()...)
			env.Vars = append(env.Vars, fixedWindow)
			env.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(env.WorkDir))
			env.Setenv("HOME", filepath.Join(env.WorkDir, "home"))
			env.Setenv("SOTTO_MODEL_URL", model.URL)
			env.Values[modelKey{}] = &scriptModel{markedModel: model, env: env.Vars}
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": cmdExits, "field": cmdField, "asked": cmdAsked, "server": cmdServer,
			"commit": cmdCommit, "grow": cmdGrow, "cases": cmdCases,
		},
	})
}

func modelOf(ts *testscript.TestScript) *scriptModel { return ts.Value(modelKey{}).(*scriptModel) }

// "exits CODE PROGRAM ARGS..." runs a program and expects an exit code. If that is sotto, it runs in this
// process with an empty standard input; use "sh -c" for a process of its own.
func cmdExits(ts *testscript.TestScript, _ bool, args []string) {
	model := modelOf(ts)
	model.seen = len(model.Calls())
	var got int
	if args[1] == "sotto" {
		leave, err := enter(ts.MkAbs("."), model.env)
		ts.Check(err)
		got = cli.Run(context.Background(), args[2:], ts.Getenv, ts.Stdout(), ts.Stderr())
		ts.Check(leave())
	} else {
		got = exitCodeOf(ts.Exec(args[1], args[2:]...))
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit code %d, want %s", got, args[0])
	}
}

// "field PATH VALUES..." checks the JSON on standard output. A path such as
// files.path goes through lists, and takes a value for each item.
func cmdField(ts *testscript.TestScript, _ bool, args []string) {
	var document any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &document))
	var got []string
	var walk func(value any, keys []string)
	walk = func(value any, keys []string) {
		switch value := value.(type) {
		case []any:
			for _, item := range value {
				walk(item, keys)
			}
		case map[string]any:
			if len(keys) == 0 {
				got = append(got, fmt.Sprint(value))
			} else if inner, ok := value[keys[0]]; ok {
				walk(inner, keys[1:])
			} else {
				ts.Fatalf("there is no field %s", keys[0])
			}
		default:
			got = append(got, fmt.Sprint(value))
		}
	}
	if walk(document, strings.Split(args[0], ".")); !slices.Equal(got, args[1:]) {
		ts.Fatalf("%s is %q, want %q", args[0], got, args[1:])
	}
}

// "[!] asked [PATTERN]" checks that the last run sent the model something that
// matches, in its name or its prompt.
func cmdAsked(ts *testscript.TestScript, neg bool, args []string) {
	model, pattern := modelOf(ts), regexp.MustCompile(strings.Join(args, " "))
	calls := model.Calls()[model.seen:]
	if slices.ContainsFunc(calls, func(c fakemodel.Call) bool {
		return pattern.MatchString(c.Model + "\n" + c.System + c.Prompt)
	}) == neg {
		ts.Fatalf("in %d calls, a match for %q is %v", len(calls), pattern, neg)
	}
}

// "server STATE" changes the model server.
func cmdServer(ts *testscript.TestScript, _ bool, args []string) {
	switch model := modelOf(ts); args[0] {
	case "down":
		model.SetDown(true)
	case "mended":
		model.mend()
	case "empty":
		model.SetModel(fakemodel.Model{Missing: true})
	case "forwarding":
		model.SetModel(fakemodel.Model{RemoteHost: model.URL})
	default:
		ts.Fatalf("unknown state %s", args[0])
	}
}

// "commit SUBJECT" commits the whole work tree.
func cmdCommit(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.Exec("git", "add", "--all"))
	ts.Check(ts.Exec("git", "commit", "--quiet", "--message", args[0]))
}

// "grow FILE BYTES" pads a file with a hole.
func cmdGrow(ts *testscript.TestScript, _ bool, args []string) {
	size, err := strconv.ParseInt(args[1], 10, 64)
	ts.Check(err)
	ts.Check(os.Truncate(ts.MkAbs(args[0]), size))
}

// "cases FILE N [LINE]" writes N twins for eval: one with boom at baselineLine
// and one with fine(). The first of all also has LINE.
func cmdCases(ts *testscript.TestScript, _ bool, args []string) {
	twins, err := strconv.Atoi(args[1])
	ts.Check(err)
	var text strings.Builder
	for i := range 2 * twins {
		lines, expected := []string{fmt.Sprintf("step(%d)", i), "fine()"}, []map[string]any{}
		if i%2 == 0 {
			lines[baselineLine-1] = `boom("major")`
			expected = append(expected, map[string]any{"path": "a.py", "start_line": baselineLine, "note": "It blows up."})
		}
		if i == 0 {
			lines = append(lines, args[2:]...)
		}
		ts.Check(json.NewEncoder(&text).Encode(map[string]any{
			"id": fmt.Sprint("case-", i), "pair": fmt.Sprint(i / 2), "language": "Python", "title": "Add a step",
			"diff": newFile("a.py", lines...), "expected": expected,
		}))
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text.String()), 0o600))
}
