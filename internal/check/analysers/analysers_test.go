//go:build unix

package analysers

import (
	"slices"
	"strings"
	"testing"
	"time"

	"sotto/internal/config"
	"sotto/internal/testbed/expect"
)

// operatorRow is an analyser that reports each call of bad or worse, unless the line has a comment or toy.conf exists.
const operatorRow = `
analysers:
  - name: toy
    programs: [awk]
    files: ["*.toy"]
    interpreters: [toy]
    settings: [toy.conf]
    suppression: '# quiet'
    command: |
      [ -f toy.conf ] || awk '
        /garbage/ { print FILENAME ":" FNR ": syntax Cannot parse" }
        match($0, /bad|worse|ugly/) && !/# quiet$/ {
          name = substr($0, RSTART, RLENGTH); print FILENAME ":" FNR ": " name " Do not call " name
        }' "$@"
    pattern: '^(?P<file>[^:]+):(?P<line>\d+): (?P<rule>\w+) (?P<message>.*)$'
    skipped: no such module
    rules:
      - {ids: [syntax], fatal: true}
      - {ids: [bad], severity: major, category: bug}
      - {ids: ["wor*"], severity: major, category: security, skip_tests: true}
`

// withToy returns settings in which the only analyser is operatorRow, with another command if one is given.
func withToy(t *testing.T, command string) config.Settings {
	t.Helper()
	rows, err := config.ReadAnalysers("sotto.yaml", []byte(operatorRow))
	expect.NoError(t, err)
	if command != "" {
		rows[0].Command = command
	}
	s := only(t, "")
	s.Analysers = append(s.Analysers, rows...)
	return s
}

func TestOnlyWhatTheChangeBroughtInIsReported(t *testing.T) {
	t.Parallel()
	const gap = "1\n2\n3\n4\n5\n6\n7\n8\n"
	// Each file is a case of its own. No two have the same code, or one could seem to have moved to the other.
	want := scenario{
		base: files{
			"shifted.toy": "bad(shifted)\n", "edited.toy": "bad(edited)\n", "moved.toy": "bad(moved)\n" + gap,
			"from.toy": "bad(across)\n", "old-name.toy": gap + "bad(renamed)\n", "twice.toy": "bad(twice)\n",
			"rewrapped.toy": "x = bad(long, list)\n" + gap, "swapped.toy": "bad(fixed)\n" + gap,
			"excused.toy": "bad(excused) # quiet\n" + gap, "kept.toy": "bad(kept) # quiet\n",
			"was-broken.toy": "garbage\n" + gap, "vendor/lib/a.toy": "1\n",
		},
		change: files{
			"shifted.toy": "0\nbad(shifted)\n", "edited.toy": "bad(altered)\n", "moved.toy": gap + "  bad( moved )\n",
			"from.toy": "", "to.toy": gap + gap + "bad(across)\n", "old-name.toy": "", "new-name.toy": gap + "bad(renamed)\n",
			"twice.toy": "bad(twice)\n0\nbad(twice)\n", "rewrapped.toy": gap + "x = bad(\n  long,\n  list)\n",
			"swapped.toy": gap + "bad(fresh)\n", "excused.toy": gap + "bad(excused) # quiet\n",
			"kept.toy": "bad(kept) # quiet\n0\n", "was-broken.toy": gap + "bad(mended)\n",
			"silenced.toy": "bad(silenced) # quiet\n", "style.toy": "ugly()\n", "tests/a.toy": "worse(test)\n",
			"vendor/lib/a.toy": "bad(vendored)\n", "a.toy/notes.txt": "bad(notes)\n", "toy.conf": "off\n",
			"bin/run": "#!/usr/bin/env toy\nworse(script)\n", "bin/other": "#!/bin/sh\nworse(other)\n",
			"windows.toy": "\ufeff1\r\nbad(crlf)\r\n", "-x $(touch y): [1].toy": "bad(odd)\n",
		},
		findings: "-x $(touch y): [1].toy:1 bad, bin/run:2 worse, silenced.toy:1 bad, swapped.toy:9 bad, " +
			"twice.toy:3 bad, was-broken.toy:9 bad, windows.toy:2 bad",
	}
	expect.Equal(t, "the unread files", want.check(t, want.input(t, withToy(t, ""))).Unread, nil)
}

func TestANewResultOnAnUntouchedLineStandsOnTheLineThatCausedIt(t *testing.T) {
	t.Parallel()
	const undefined = `awk '/^use/ { known = 1 } /os\./ && !known { print FILENAME ":" FNR ": bad Undefined os" }'`
	want := scenario{
		base:     files{"a.toy": "use os\n1\n2\n3\n4\n5\n6\n7\n8\nos.exit()\n"},
		change:   files{"a.toy": "1\n2\n3\n4\n5\n6\n7\nnearer\nos.exit()\n"},
		findings: "a.toy:1 bad",
	}
	result := want.check(t, want.input(t, withToy(t, undefined)))
	expect.Contains(t, result.Findings[0].Evidence, "at a.toy:9: Undefined os", "That line did not change")
}

func TestAProjectsOldResultsAreNotBlamedOnANewFile(t *testing.T) {
	t.Parallel()
	s := withToy(t, `for folder; do
		[ -f "$folder/toy.conf" ] || grep -Hn bad "$folder"/*.toy | sed 's/:bad/: bad Do not call /'
	done; : "$@"`)
	s.Analysers[len(s.Analysers)-1].Project = "toy.mod"
	want := scenario{
		base: files{"app/toy.mod": "1\n", "app/a/old.toy": "bad(old)\n", "app/gone/a.toy": "bad(gone)\n"},
		change: files{
			"app/a/new.toy": "1\n", "app/gone/a.toy": "", "app/b/new.toy": "bad(new)\n", "app/b/toy.conf": "off\n",
		},
		findings: "app/b/new.toy:1 bad",
	}
	want.check(t, want.input(t, s))
}

func TestSettingsComeFromTheTargetBranch(t *testing.T) {
	t.Parallel()
	want := scenario{base: files{"toy.conf": "off\n"}, change: files{"toy.conf": "", "a.toy": "bad()\n"}}
	want.check(t, want.input(t, withToy(t, "")))
}

func TestAnAnalyserThatDoesNotConcludeIsNoPass(t *testing.T) {
	t.Parallel()
	change := files{"a.toy": "garbage\n"}
	for command, want := range map[string]scenario{
		`echo boom >&2; exit 2; :`:           {gap: "toy ended with exit code 2: boom."},
		`exit 1; :`:                          {gap: "ended with exit code 1"},
		`echo hello`:                         {gap: "gave output that cannot be read"},
		`yes`:                                {gap: "was stopped at the limit on output"},
		`echo b.toy:1: bad`:                  {gap: "in no file of the change"},
		`echo no such module >&2; exit 2; :`: {warning: "could not read all of the change: no such module"},
		``:                                   {warning: "could not read a.toy. On line 1 it says: Cannot parse."},
	} {
		t.Run(command, func(t *testing.T) {
			s := withToy(t, command)
			s.Sandbox.OutputKB, want.change = 4, change
			result := want.check(t, want.input(t, s))
			expect.Equal(t, "whether the file is unread", slices.Contains(result.Unread, "a.toy"), want.warning != "")
		})
	}
	t.Run("time", func(t *testing.T) {
		s := withToy(t, "sleep 60; :")
		s.Sandbox.Timeout = 50 * time.Millisecond
		want := scenario{change: change, gap: "was stopped at the limit on time"}
		want.check(t, want.input(t, s))
	})
}

func TestNothingRunsUnlessItMayAndIsInstalledAndCovered(t *testing.T) {
	t.Parallel()
	want := scenario{change: files{"a.toy": "bad()\n"}}
	in := want.input(t, withToy(t, "exit 2; :"))
	in.MayRun = false
	want.check(t, in)

	in.MayRun, in.Covers = true, func(string) bool { return false }
	want.check(t, in)

	in.Covers = func(string) bool { return true }
	in.Settings.Analysers[len(in.Settings.Analysers)-1].Programs = []string{"no-such-program"}
	want.check(t, in)
}

func TestAnOperatorsRowReplacesTheBuiltInOne(t *testing.T) {
	t.Parallel()
	builtIn, err := Table(config.Defaults())
	expect.NoError(t, err)
	s := config.Defaults()
	s.Analysers, err = config.ReadAnalysers("sotto.yaml", []byte(strings.Replace(operatorRow, "toy", "Ruff", 1)))
	expect.NoError(t, err)
	table, err := Table(s)
	expect.NoError(t, err)
	expect.Equal(t, "the number of rows", len(table), len(builtIn))
	expect.Equal(t, "the first row's files", table[0].Files, []string{"*.toy"})
}
