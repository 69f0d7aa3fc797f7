package render

import (
	"strings"

	"sotto/models"
)

// proofSentence returns a label and a sentence for what a finding's test showed, or nothing if it showed nothing.
func proofSentence(f models.Finding) (label, sentence string) {
	switch p := f.Proof; {
	case p.Is(models.ProofReproduced) && p.PassesOnBase:
		return "Reproduced", "A test fails with this change, and passes without it."
	case p.Is(models.ProofReproduced):
		return "Reproduced", "A test fails with this change, and passes with the fix."
	case f.Lowered():
		return "Not reproduced", "A test runs these lines and passes, so this is only a note."
	default:
		return "", ""
	}
}

// proofRemark returns a few words on a finding's test, to follow its title in a list.
func proofRemark(f models.Finding) string {
	if label, _ := proofSentence(f); label != "" {
		return " (" + strings.ToLower(label) + " by a test)"
	}
	return ""
}

// testedPatch returns the diff of a tested fix that is not the finding's suggestion, or "".
func testedPatch(f models.Finding) string {
	if p := f.Proof; p != nil && p.FixTested && (f.Suggestion == "" || f.Suggestion != p.Suggestion) {
		return strings.TrimSuffix(p.Patch, "\n")
	}
	return ""
}

// change appends a finding's fix as code. A fix that was tested takes the place of one that was not.
func (d *Document) change(f models.Finding, applicable bool) {
	block := suggestionBlock(f, applicable)
	if patch := testedPatch(f); patch != "" {
		block = codeBlock("diff", codeLines(patch, "\t"))
	}
	if block == "" || len([]rune(block)) > suggestionRoom*d.room {
		return
	}
	if f.Proof != nil && f.Proof.FixTested {
		d.Add("**Tested fix:** with this, the test passes and no other test breaks.")
	}
	d.Add(block)
}

// proof appends what a finding's test showed, with the test and its output folded.
func (d *Document) proof(f models.Finding) {
	label, sentence := proofSentence(f)
	if label == "" {
		return
	}
	p, title := f.Proof, "The test"
	if p.Output != "" {
		title += " and its output"
	}
	d.Add("**" + label + ".** " + sentence)
	d.Add("<details>\n<summary>" + title + "</summary>")
	d.Add(d.Span(p.Name) + " in " + d.Span(p.Path) + ":")
	for _, text := range []string{p.Code, p.Output} {
		d.Add(codeBlock("", codeLines(Shorten(strings.TrimRight(text, "\n"), 2*d.room), "\t")))
	}
	d.Add("</details>")
}

// proof adds a finding's test and its output.
func (t *Terminal) proof(f models.Finding) {
	label, sentence := proofSentence(f)
	if label == "" {
		return
	}
	t.Gap()
	t.Prose("  ", Bold, label+". "+sentence)
	for _, part := range [][2]string{{f.Proof.Path, f.Proof.Code}, {"Its output", f.Proof.Output}} {
		if part[1] != "" {
			t.Gap()
			t.Prose("  ", Normal, part[0]+":")
		}
		for _, line := range SourceLines(strings.TrimRight(part[1], "\n")) {
			t.Line("    " + line)
		}
	}
}

// change adds a finding's fix as code, as [Document.change] does.
func (t *Terminal) change(f models.Finding) {
	patch, title := testedPatch(f), "  Suggested change:"
	if patch == "" && f.Suggestion == "" {
		return
	}
	if f.Proof != nil && f.Proof.FixTested {
		title = "  Tested fix:"
	}
	t.Gap()
	t.Line(title)
	if patch != "" {
		for _, line := range SourceLines(patch) {
			t.Line("    " + line)
		}
		return
	}
	for _, line := range codeLines(f.Code, tabSpaces) {
		t.Line("    " + t.Paint(Red, "- "+Shorten(line, maxCodeLine)))
	}
	for _, line := range codeLines(f.Suggestion, tabSpaces) {
		t.Line("    " + t.Paint(Green, "+ "+line))
	}
}
