package osv

import (
	"cmp"
	"slices"
	"strings"

	cvss30 "github.com/pandatix/go-cvss/30"
	cvss31 "github.com/pandatix/go-cvss/31"
	cvss40 "github.com/pandatix/go-cvss/40"

	"sotto/internal/check/dependencies/ecosystem"
)

// An Advisory is one vulnerability of a release.
type Advisory struct {
	// IDs holds the ID of its record, and then the aliases.
	IDs     []string
	Summary string
	Rating  Rating
	// Fixed is the next version that is not affected, or empty if none is known.
	Fixed string
}

// SameAs reports whether two advisories have an ID in common.
func (a Advisory) SameAs(other Advisory) bool {
	return slices.ContainsFunc(a.IDs, func(id string) bool { return slices.Contains(other.IDs, id) })
}

// A Rating says how grave an advisory is. A higher one is graver.
type Rating int

// The ratings. Informational is for a notice that is not of a vulnerability, such as that a package is unmaintained.
const (
	Informational Rating = iota
	Low
	Moderate
	Unrated
	High
	Critical
	Malicious
)

func (r Rating) String() string {
	return [...]string{"informational", "low", "moderate", "unrated", "high", "critical", "malicious"}[r]
}

// rating prefers the database's own word to a CVSS score.
func (r record) rating(a affected) Rating {
	if strings.HasPrefix(r.ID, "MAL-") {
		return Malicious
	}
	word, _ := r.Specific.Severity.(string)
	words := map[string]Rating{"LOW": Low, "MODERATE": Moderate, "MEDIUM": Moderate, "HIGH": High, "CRITICAL": Critical}
	if rating, ok := words[strings.ToUpper(word)]; ok {
		return rating
	}
	for _, s := range slices.Concat(a.Severity, r.Severity) {
		switch score, ok := cvssScore(s.Score); {
		case !ok:
		case score >= 9:
			return Critical
		case score >= 7:
			return High
		case score >= 4:
			return Moderate
		default:
			return Low
		}
	}
	if a.Specific.Informational != nil {
		return Informational
	}
	return Unrated
}

func cvssScore(vector string) (float64, bool) {
	if v, err := cvss31.ParseVector(vector); err == nil {
		return v.BaseScore(), true
	}
	if v, err := cvss30.ParseVector(vector); err == nil {
		return v.BaseScore(), true
	}
	if v, err := cvss40.ParseVector(vector); err == nil {
		return v.Score(), true
	}
	return 0, false
}

// mergeAliases makes one advisory of those that are linked by their IDs, and puts the gravest first.
func mergeAliases(advisories []Advisory, e ecosystem.Ecosystem) (merged []Advisory) {
	for _, a := range advisories {
		merged = slices.DeleteFunc(merged, func(other Advisory) bool {
			same := a.SameAs(other)
			if same {
				a = merge(a, other, e)
			}
			return same
		})
		merged = append(merged, a)
	}
	slices.SortFunc(merged, func(a, b Advisory) int {
		return cmp.Or(cmp.Compare(b.Rating, a.Rating), cmp.Compare(a.IDs[0], b.IDs[0]))
	})
	return merged
}

// merge leads with the advisory that has a rating, or the graver one, and takes the later fix.
func merge(a, b Advisory, e ecosystem.Ecosystem) Advisory {
	rank := func(x Advisory) Rating {
		if x.Rating == Unrated {
			return Informational - 1
		}
		return x.Rating
	}
	if cmp.Or(cmp.Compare(rank(b), rank(a)), cmp.Compare(a.IDs[0], b.IDs[0])) > 0 {
		a, b = b, a
	}
	for _, id := range b.IDs {
		if !slices.Contains(a.IDs, id) {
			a.IDs = append(a.IDs, id)
		}
	}
	a.Summary = cmp.Or(a.Summary, b.Summary)
	if a.Fixed == "" || b.Fixed != "" && e.Compare(b.Fixed, a.Fixed) > 0 {
		a.Fixed = b.Fixed
	}
	return a
}
