package marker

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"sotto/internal/secret"
	"sotto/models"
	"sotto/review"
)

// These bound a marker's length.
const (
	maxPlaces, maxTracedPlaces = 400, 40
	maxClaimText               = 1500
)

// A claim is what a finding says, as a marker stores it.
type claim struct {
	Path     string `json:"path"`
	Title    string `json:"title"`
	Evidence string `json:"evidence"`
	Fix      string `json:"fix"`
}

// maskClaim returns an encoded claim as it is, unless it has a secret to mask.
func maskClaim(encoded []byte) []byte {
	var said claim
	if json.Unmarshal(encoded, &said) != nil {
		return encoded
	}
	masked := said
	masked.Path = secret.MaskNames(said.Path)
	if secret.MaskAll(&masked); masked != said {
		encoded, _ = json.Marshal(masked) // Strings always encode.
	}
	return encoded
}

// Finding returns the finding that a comment was made for, at its places in the
// marker's Head. It has no code, and its other places have no paths.
func (c Comment) Finding() models.Finding {
	m := c.Marker
	var said claim
	if json.Unmarshal(m.Claim, &said) != nil {
		said = claimOfFormat1(c.Text())
	}
	f := models.Finding{
		ID: m.ID, Source: m.Source, Key: m.Key, URL: c.URL, Path: cmp.Or(said.Path, c.Path),
		Title: said.Title, Evidence: said.Evidence, Fix: said.Fix, Proof: m.proof(),
		Severity: m.Severity, Category: m.Category, Confidence: m.Confidence, AlsoAt: []models.Place{},
	}
	if len(m.Places) > 0 {
		f.StartLine, f.EndLine, f.Fingerprint = m.Places[0].From, m.Places[0].To, m.Places[0].Fingerprint
		if Hash(c.Path) == m.Places[0].File {
			f.Path = c.Path
		}
	}
	f.ID = cmp.Or(f.ID, review.FingerprintID(f.Fingerprint), fmt.Sprintf("%08x", c.ID))
	return f
}

// A Builder makes the markers of one review's findings.
type Builder struct {
	head, model string
	in          review.Input
	files       map[string]Source
}

// NewBuilder returns a Builder for a review of the commit head by a model.
func NewBuilder(head, model string, in review.Input) *Builder {
	return &Builder{head: head, model: model, in: in, files: map[string]Source{}}
}

// For returns a finding's marker.
func (b *Builder) For(ctx context.Context, f models.Finding) Marker {
	short := func(text string) string { return fmt.Sprintf("%.*s", maxClaimText, text) }
	// Strings always encode. A path that has a mask is found again by the hash in its place.
	said, _ := json.Marshal(claim{secret.MaskNames(f.Path), short(f.Title), short(f.Evidence), short(f.Fix)})
	m := Marker{
		Kind: KindFinding, Head: b.head, ID: f.ID, Source: f.Source, Key: f.Key, Claim: said,
		Proof:    EncodeProof(f.Proof),
		Severity: f.Severity, Category: f.Category, Confidence: f.Confidence,
		Model: b.model, Threshold: b.in.PolicyFor(f.Path).MinConfidence,
	}
	places := f.Places()
	for i, at := range places[:min(len(places), maxPlaces)] {
		place := Place{File: Hash(at.Path), From: at.StartLine, To: at.EndLine}
		if i < maxTracedPlaces {
			code := f.Code
			if i > 0 {
				code = b.in.Change.Code(at)
			}
			place.Fingerprint, place.Lines, place.Trace = at.Fingerprint, LineHashes(code), b.trace(ctx, at)
		}
		m.Places = append(m.Places, place)
	}
	m.Origin = b.origin(ctx, places[0], m.Places[0].Trace)
	return m
}

func (b *Builder) source(ctx context.Context, path string) Source {
	s, ok := b.files[path]
	if !ok {
		s, _ = ReadSource(ctx, b.in.Source, path) // A place in a file that cannot be read gets no trace.
		b.files[path] = s
	}
	return s
}

// addedLines returns the lines of a place that the change added.
func (b *Builder) addedLines(at models.Place) (added []string) {
	for _, f := range b.in.Change.Files {
		if f.Path != at.Path {
			continue
		}
		for l := range models.Lines(f.Hunks) {
			if l.Kind == models.LineAdded && at.StartLine <= l.Number && l.Number <= at.EndLine {
				added = append(added, l.Text)
			}
		}
	}
	return added
}
