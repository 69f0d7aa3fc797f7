package analysers

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sotto/internal/check/lint"
	"sotto/internal/config"
	"sotto/internal/run/sandbox"
	"sotto/internal/source/pathkind"
)

// maxArguments keeps a command line within the system's limit.
const maxArguments = 500

// wrapper runs an analyser's command. The sandbox mixes a command's two streams, so this holds the errors back
// and prints them after a separator.
const wrapper = `analyse() (
cd "./$SOTTO_FOLDER" || exit 126
%s
)
main() {
analyse "$@" 2>"$TMPDIR/errors"
status=$?
printf %%s "$SOTTO_SEPARATOR"
tail -c 65536 "$TMPDIR/errors"
exit $status
}
main`

// placeInMessage matches a compiler's message, which some analysers pass on as a result with no place.
var placeInMessage = regexp.MustCompile(`(?m)^([^\s:][^:\n]*):(\d+)(?::\d+)?: (.+)$`)

// An outcome is what an analyser made of one side.
type outcome struct {
	results []result
	// skipped is the analyser's message if it could not read some code here, as when a dependency is missing.
	skipped string
	// failure says how the analyser went wrong, in words that can follow its name.
	failure string
}

// A result is an entry that matches a rule. Its Path is the repository's, and its Message is one line.
type result struct {
	lint.Entry
	rule config.AnalyserRule
	// code is the text of Line, if that is in a changed file.
	code string
}

// run runs an analyser on a side. The error is for a work tree or a sandbox that cannot be used.
func (t *workTree) run(ctx context.Context, a Analyser, s side) (outcome, error) {
	l, err := t.fill(ctx, a, s)
	if err != nil {
		return outcome{}, err
	}
	command := a.Command
	if !strings.Contains(command, "$@") {
		command += ` "$@"`
	}
	var o outcome
	for _, folder := range slices.Sorted(maps.Keys(l.arguments)) {
		for arguments := range slices.Chunk(l.arguments[folder], maxArguments) {
			separator := rand.Text()
			run, err := t.box.Run(ctx, sandbox.Command{
				Line: fmt.Sprintf(wrapper, command), Args: arguments,
				Env: []string{"RULES=" + a.ruleIDs(), "SOTTO_FOLDER=" + folder, "SOTTO_SEPARATOR=" + separator},
			})
			if err != nil {
				return outcome{}, err
			}
			o.addEntries(a, o.read(a, run, separator), l, folder)
			if run.Limit != "" { // Each further run could take as long again.
				return o, nil
			}
		}
	}
	return o, nil
}

// read returns the entries in a run's output, and notes whether the run failed or skipped code.
func (o *outcome) read(a Analyser, run sandbox.Result, separator string) []lint.Entry {
	if run.Limit != "" {
		o.failure = run.Ending()
		return nil
	}
	output, errorOutput, _ := strings.Cut(run.Output, separator)
	log, err := a.parse(output)
	errorOutput = strings.Join(append(log.Notifications, errorOutput), "\n")
	var failure string
	switch {
	case !slices.Contains(a.ExitCodes, run.Exit), run.Exit != 0 && len(log.Entries) == 0:
		failure = run.Ending()
	case err != nil:
		failure = "gave output that cannot be read (" + err.Error() + ")"
	case log.Failed:
		failure = "says that its run failed"
	}
	if skipped := a.skipMessage(errorOutput); skipped != "" && run.Exit < 126 {
		o.skipped = cmp.Or(o.skipped, skipped)
	} else if failure != "" {
		if said := shorten(errorOutput, maxMessage); said != "" {
			failure += ": " + strings.TrimSuffix(said, ".")
		}
		o.failure = cmp.Or(o.failure, failure)
	}
	return log.Entries
}

// skipMessage returns the first line of a text that says that code was skipped, or "".
func (a Analyser) skipMessage(text string) string {
	for line := range strings.Lines(text) {
		if a.skipped != nil && a.skipped.MatchString(line) {
			return strings.TrimRight(shorten(line, maxMessage), ".:")
		}
	}
	return ""
}

func (a Analyser) parse(output string) (lint.Log, error) {
	if a.pattern == nil {
		return lint.ParseSARIF(output)
	}
	var log lint.Log
	for line := range strings.Lines(output) {
		match := a.pattern.FindStringSubmatch(strings.TrimRight(line, "\r\n"))
		if match == nil {
			continue
		}
		group := func(name string) string {
			if i := a.pattern.SubexpIndex(name); i > 0 {
				return match[i]
			}
			return ""
		}
		number, _ := strconv.Atoi(group("line")) // A result with no line is about the whole file.
		if fromZero, err := strconv.Atoi(group("line0")); err == nil {
			number = fromZero + 1
		}
		log.Entries = append(log.Entries,
			lint.Entry{Path: group("file"), Line: number, Rule: group("rule"), Message: group("message")})
	}
	if len(log.Entries) == 0 && strings.TrimSpace(output) != "" {
		return log, errors.New("no line of it matches the pattern")
	}
	return log, nil
}

// addEntries keeps the entries that match a rule. Their paths are from the folder that the analyser ran in.
func (o *outcome) addEntries(a Analyser, entries []lint.Entry, l layout, folder string) {
	lines := map[string][]string{}
	for _, e := range entries {
		rule, ok := a.ruleFor(e.Rule, e.Message)
		if !ok {
			continue
		}
		if skipped := a.skipMessage(e.Message); rule.Fatal && skipped != "" {
			o.skipped = cmp.Or(o.skipped, skipped)
			continue
		}
		if match := placeInMessage.FindStringSubmatch(e.Message); e.Path == "" && match != nil {
			e.Path, e.Message = match[1], match[3]
			e.Line, _ = strconv.Atoi(match[2]) // A number that is too large is as good as none.
		}
		e.Message = shorten(e.Message, maxMessage)
		name, known := l.locate(e.Path, folder)
		if !known && (a.Project == "" || e.Path == "" || path.IsAbs(e.Path)) {
			o.failure = cmp.Or(o.failure, "reports something in no file of the change: "+e.Message)
			continue
		}
		res := result{Entry: e, rule: rule}
		res.Path, res.Line = name, max(e.Line, 1)
		res.EndLine = max(e.EndLine, res.Line)
		if source := l.sources[name]; known {
			if lines[name] == nil {
				lines[name] = strings.Split(source.text, "\n")
			}
			res.Path, res.code = source.path, lines[name][min(res.Line, len(lines[name]))-1]
		}
		if !rule.SkipTests || pathkind.Of(res.Path) != pathkind.Test {
			o.results = append(o.results, res)
		}
	}
}

// locate returns the work tree's path for one that an analyser gave, and whether that is a changed file. The sandbox
// has already made absolute paths relative to the root, where others are relative to the analyser's folder.
func (l layout) locate(given, folder string) (name string, known bool) {
	for _, name := range []string{path.Join(folder, given), path.Clean(given)} {
		if _, ok := l.sources[name]; ok {
			return name, true
		}
	}
	return path.Join(folder, given), false
}
