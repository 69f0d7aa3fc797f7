package analysers

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"

	"sotto/internal/check/lint"
	"sotto/internal/config"
	"sotto/internal/source/pathkind"
)

// maxCodeBytes is how much of a line is kept with a result. A minified file may have many results on one huge line.
const maxCodeBytes = 1000

// placeInMessage matches a compiler's message, which some analysers pass on as a result with no place.
var placeInMessage = regexp.MustCompile(`(?m)^([^\s:][^:\n]*):(\d+)(?::\d+)?: (.+)$`)

// A result is an entry that matches a rule. Its Path is the repository's, and its Message is one line.
type result struct {
	lint.Entry
	rule config.AnalyserRule
	// code is the text of Line, if that is in a changed file.
	code string
}

// addEntries keeps the entries that match a rule. Their paths are from the folder that the analyser ran in.
func (o *outcome) addEntries(a Analyser, entries []lint.Entry, l layout, folder string) {
	for _, e := range entries {
		res, placed := l.locate(e, folder, a.Project != "")
		rule, ok := a.ruleFor(e.Rule, e.Message, res.code)
		switch skipped := a.skipMessage(e.Message); {
		case !ok:
		case rule.Fatal && skipped != "":
			o.skipped = cmp.Or(o.skipped, skipped)
		case !placed:
			o.failure = cmp.Or(o.failure, "reports something in no file of the change: "+res.Message)
		case !rule.SkipTests || pathkind.Of(res.Path) != pathkind.Test:
			res.rule = rule
			o.results = append(o.results, res)
		}
	}
	// What an analyser says of a file that it could not parse is a guess. The file may be in another dialect.
	unread := map[string]bool{}
	for _, res := range o.results {
		unread[res.Path] = unread[res.Path] || res.rule.Fatal
	}
	o.results = slices.DeleteFunc(o.results, func(res result) bool { return unread[res.Path] && !res.rule.Fatal })
}

// locate returns an entry as a result with no rule yet, and whether it is in a file that the analyser was shown.
// In a project, that need not be a changed file.
func (l layout) locate(e lint.Entry, folder string, project bool) (res result, placed bool) {
	if match := placeInMessage.FindStringSubmatch(e.Message); e.Path == "" && match != nil {
		e.Path, e.Message = match[1], match[3]
		e.Line, _ = strconv.Atoi(match[2]) // A number that is too large is as good as none.
	}
	res = result{Entry: e}
	res.Path, res.Line, res.EndLine = path.Join(folder, e.Path), max(e.Line, 1), max(e.EndLine, e.Line, 1)
	res.Message = shorten(e.Message, maxMessage)
	// The sandbox has made absolute paths relative to the root, where others are relative to the analyser's folder.
	for _, name := range []string{res.Path, path.Clean(e.Path)} {
		if source, ok := l.sources[name]; ok {
			code := source.lines[min(res.Line, len(source.lines))-1]
			res.Path, res.code = source.path, code[:min(len(code), maxCodeBytes)]
			return res, true
		}
	}
	return res, project && e.Path != "" && !path.IsAbs(e.Path)
}
