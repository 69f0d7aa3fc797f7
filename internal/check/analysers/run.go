package analysers

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"sotto/internal/check/lint"
	"sotto/internal/run/sandbox"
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

// An outcome is what an analyser made of one side.
type outcome struct {
	results []result
	// folders are those of a project that were analysed as a whole.
	folders map[string]bool
	// skipped is the analyser's message if it could not read some code here, as when a dependency is missing.
	skipped string
	// failure says how the analyser went wrong, in words that can follow its name.
	failure string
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
	o := outcome{folders: l.folders}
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
