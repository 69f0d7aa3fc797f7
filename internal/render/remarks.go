package render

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

// Answer is a reply to a command. The sentence is not trusted.
func Answer(sentence string) string { return inline(Shorten(sentence, commentRoom)) }
