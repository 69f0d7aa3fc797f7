package publish

import (
	"slices"

	"sotto/models"
)

// An Ignored finding is one that a writer named in "/sotto ignore".
type Ignored struct {
	// Finding keeps its fingerprint through later pushes. It has no code if the
	// report does not raise it again.
	models.Finding
	// URL leads to its comment or, if it has none, to the pull request.
	URL string
}

// ignored lists all that has been ignored so far. It needs the report as it
// was before it was reconciled.
func (p *poster) ignored(h history) (all []Ignored) {
	raised := slices.Concat(p.Report.Findings, p.Report.Notes, p.Report.Dropped)
	for _, e := range h.entries {
		if len(e.marker.Places) == 0 || e.state != stateIgnored && !h.names(e.marker) {
			continue
		}
		f := e.finding()
		if i := slices.IndexFunc(raised, func(now models.Finding) bool { return now.Fingerprint == f.Fingerprint }); i >= 0 {
			f.Code = raised[i].Code
		}
		for _, at := range e.marker.Places[1:] {
			place := models.Place{StartLine: at.From, EndLine: at.To, Fingerprint: at.Fingerprint}
			if files := p.diff[at.File]; len(files) > 0 {
				place.Path = files[0].Path
			}
			f.AlsoAt = append(f.AlsoAt, place)
		}
		all = append(all, Ignored{f, e.URL})
	}
	for _, f := range slices.Concat(p.Report.Findings, p.Report.Notes) {
		if slices.Contains(h.ignoredIDs, shortID(f.Fingerprint)) &&
			!slices.ContainsFunc(all, func(other Ignored) bool { return other.Fingerprint == f.Fingerprint }) {
			f.Reason, f.Detail = "", ""
			all = append(all, Ignored{f, p.pull.URL})
		}
	}
	return all
}
