package secret

import (
	"fmt"
	"slices"

	"github.com/zricethezav/gitleaks/v8/config"
)

// An allowlist applies to the rules with these IDs or, if there are none, to all.
type allowlist struct {
	*config.Allowlist
	rules []string
}

// Allows reports whether the repository has made an exception for a leak. It is masked all the same.
func (c Config) Allows(l Leak) bool {
	return slices.Contains(c.disabled, l.Rule) ||
		c.ignored[fmt.Sprintf("%s:%s:%d", l.Path, l.Rule, l.Line)] ||
		c.ignored[fmt.Sprintf("%s:%s:%s:%d", l.Commit, l.Path, l.Rule, l.FirstLine)] ||
		slices.ContainsFunc(c.allowlists, func(a allowlist) bool { return a.allows(l) })
}

func (a allowlist) allows(l Leak) bool {
	if len(a.rules) > 0 && !slices.Contains(a.rules, l.Rule) {
		return false
	}
	target := l.Value
	switch a.RegexTarget {
	case "match":
		target = l.Match
	case "line":
		target = l.Lines
	}
	var results []bool
	test := func(entries int, matches bool) {
		if entries > 0 {
			results = append(results, matches)
		}
	}
	commit, _ := a.CommitAllowed(l.Commit)
	stopWord, _ := a.ContainsStopWord(l.Value)
	test(len(a.Commits), commit)
	test(len(a.Paths), a.PathAllowed(l.Path))
	test(len(a.Regexes), a.RegexAllowed(target))
	test(len(a.StopWords), stopWord)
	if a.MatchCondition == config.AllowlistMatchAnd {
		return !slices.Contains(results, false)
	}
	return slices.Contains(results, true)
}
