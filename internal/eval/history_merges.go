package eval

import (
	"slices"
	"time"

	"sotto/internal/git"
)

// maxBranchCommits is the most commits that pass for one pull request. A longer branch has had reviews of its own.
const maxBranchCommits = 100

// escaped reports whether a bug was merged before its fix was, and so got past review. It did not if both commits
// came in by one merge, or were rebased together.
func escaped(bug, fix *commit) bool {
	rebased := fix.Committed.Sub(fix.Authored) > time.Minute && fix.Committed.Sub(bug.Committed).Abs() < time.Minute
	return !rebased && (bug.merge == "" || bug.merge != fix.merge)
}

// branchMerges returns, for each commit of a short branch, the merge that brought it into the main line. That is the
// line of first parents from the first of the commits.
func branchMerges(commits []git.Commit) map[string]string {
	unvisited := map[string][]string{}
	for _, c := range commits {
		unvisited[c.ID] = c.Parents
	}
	var mainLine []string
	for id := commits[0].ID; len(unvisited[id]) > 0; id = unvisited[id][0] {
		mainLine = append(mainLine, id)
	}
	merges := map[string]string{}
	for _, merge := range slices.Backward(mainLine) {
		var branch []string
		for queue := []string{merge}; len(queue) > 0; queue = queue[1:] {
			if parents, ok := unvisited[queue[0]]; ok {
				delete(unvisited, queue[0])
				branch, queue = append(branch, queue[0]), append(queue, parents...)
			}
		}
		for i := 1; i < len(branch) && len(branch) <= maxBranchCommits; i++ {
			merges[branch[i]] = merge
		}
	}
	return merges
}
