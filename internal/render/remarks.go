package render

import "strings"

// The short things that sotto says on a pull request, beside its reviews.

// Fixed heads a comment whose finding a commit mended.
func Fixed(head string) string {
	return "**Fixed** in " + Commit(head) + "."
}

// Ignored heads a comment whose finding was dismissed.
func Ignored(by string) string {
	if by != "" {
		by = " by " + span(by)
	}
	return "**Dismissed**" + by + ". sotto will not raise it again in this pull request."
}

// ChangeRequest is the text of the review that holds a pull request back.
func ChangeRequest() string {
	return "sotto found a blocker. It lifts this request once each blocker is fixed, or dismissed with `/sotto ignore`."
}

// Failure says that a commit could not be reviewed. The reason is not trusted.
func Failure(marker, head, reason string, limit int) string {
	return Fit(marker, limit, func(d *Document) {
		d.Add("### " + ReviewBody(head))
		d.Add("**The review failed, so this commit has not been read.** Earlier findings still stand.")
		d.Labelled("Reason", reason)
		d.Add("Comment `/sotto review` to try again.")
	})
}

// Answer is a reply to a command: a sentence that is not trusted, and then, if
// asked for, the list of commands.
func Answer(sentence string, help bool) string {
	d := &Document{room: commentRoom}
	d.Add(d.Inline(sentence))
	if help {
		d.Add(strings.Join([]string{
			"| Command | Does |",
			"|---|---|",
			"| `/sotto review` | Reviews the pull request now, even if it would be skipped |",
			"| `/sotto review PATH` | Reviews one file, folder or pattern |",
			"| `/sotto ignore` | As a reply to a finding, dismisses it for good |",
			"| `/sotto ignore ID` | Dismisses a finding that the summary lists with that ID |",
			"| `/sotto fix` | Turns the open review comments into tested commits, in a draft pull request |",
			"| `/sotto walk` | Explains the change hunk by hunk, in one folded comment |",
			"| `/sotto ask QUESTION` | Answers a question about the change, or about the code that it is a comment on |",
			"| `/sotto help` | Shows this list |",
		}, "\n"))
	}
	return d.String()
}
