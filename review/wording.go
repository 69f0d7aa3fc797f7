package review

import (
	"cmp"

	"sotto/models"
	"sotto/review/internal/words"
)

// Two findings are compared by their titles first. A model writes the evidence of
// any two defects in much the same sentences, but a title has little besides the defect.
const (
	// The share of one title that the other finding must repeat, in its title or its evidence.
	wholeTitle, mostOfTitle, halfOfTitle = 0.85, 0.7, 0.5
	// How alike all the words of the two findings must be.
	closeText, similarText, relatedText = 0.7, 0.5, 0.2
)

// A wording is a finding's text split into words, once for all comparisons.
type wording struct {
	category          string
	title, text, code words.Set
	// first and last are the words at the ends of the title.
	first, last string
	// claimTitle and claimText lack the words of the finding's code, which say where it is and not what is wrong.
	claimTitle, claimText words.Set
}

func wordingOf(f models.Finding) wording {
	w := wording{
		category: f.Category, code: words.NewSet(f.Code),
		title: words.NewSet(cmp.Or(f.Title, f.Evidence)), text: words.NewSet(f.Title + "\n" + f.Evidence),
	}
	if all := words.Split(f.Title); len(all) > 0 {
		w.first, w.last = all[0], all[len(all)-1]
	}
	w.claimTitle, w.claimText = w.title.Without(w.code), w.text.Without(w.code)
	if !w.claimTitle.Meaningful() {
		w.claimTitle, w.claimText = w.title, w.text
	}
	return w
}

// sameClaim reports whether two findings that stand at the same place make the same
// claim, perhaps in other words. A name in the code may have changed between them,
// provided that each finding has its Code. When in doubt, it reports false.
func sameClaim(a, b models.Finding) bool { return wordingOf(a).sameClaim(wordingOf(b)) }

func (w wording) sameClaim(other wording) bool {
	if w.namesMoreThan(other) && other.namesMoreThan(w) {
		return false // They are about different parts of the line.
	}
	title := max(w.claimTitle.ShareIn(other.text), other.claimTitle.ShareIn(w.text))
	text := w.claimText.Similarity(other.claimText)
	switch {
	case w.claimTitle.Similarity(other.claimTitle) >= wholeTitle:
		return true
	case w.category != other.category:
		return title >= wholeTitle && text >= relatedText
	default:
		return title >= mostOfTitle && text >= relatedText
	}
}

// similarClaim is a looser sameClaim, for findings that already agree in their code, category and severity.
func similarClaim(a, b models.Finding) bool { return wordingOf(a).similarClaim(wordingOf(b)) }

func (w wording) similarClaim(other wording) bool {
	title := max(w.claimTitle.ShareIn(other.text), other.claimTitle.ShareIn(w.text))
	return title >= halfOfTitle && w.claimText.Similarity(other.claimText) >= relatedText
}

// namesMoreThan reports whether the title names something in both findings' code that the other finding never mentions.
func (w wording) namesMoreThan(other wording) bool {
	return w.title.Within(w.code).Within(other.code).Without(other.text).Meaningful()
}

// sameNearby reports whether findings on neighbouring lines describe one defect.
func (w wording) sameNearby(other wording) bool {
	return w.repeatsTitle(other) && w.text.Similarity(other.text) >= relatedText || w.sameKind(other)
}

// sameKind reports whether findings at different places make the same point, each of its own code.
func (w wording) sameKind(other wording) bool {
	if w.category != other.category {
		return false
	}
	return w.repeatsTitle(other) && w.text.Similarity(other.text) >= similarText ||
		w.claimTitle.Similarity(other.claimTitle) >= wholeTitle && w.claimText.Similarity(other.claimText) >= closeText
}

// repeatsTitle reports whether either finding says all that the other's title does. Most of it
// is enough in another order: titles that begin or end alike may be one pattern filled in twice.
func (w wording) repeatsTitle(other wording) bool {
	reordered := w.first != other.first && w.last != other.last
	return max(w.title.ShareIn(other.text), other.title.ShareIn(w.text)) >= wholeTitle ||
		reordered && w.title.Similarity(other.title) >= mostOfTitle
}
