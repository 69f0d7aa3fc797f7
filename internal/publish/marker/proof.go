package marker

import (
	"encoding/json"
	"io/fs"

	"sotto/forge"
	"sotto/internal/secret"
	"sotto/models"
)

// EncodeProof returns a proof as a marker holds it. It is nil unless the proof is conclusive.
func EncodeProof(p *models.Proof) []byte {
	if !p.Conclusive() {
		return nil
	}
	encoded, _ := json.Marshal(p) // Strings always encode.
	return encoded
}

// proof returns the marker's proof with its secrets masked, or nil if it has none that can be used.
func (m Marker) proof() *models.Proof {
	var p models.Proof
	if json.Unmarshal(m.Proof, &p) != nil || !p.Conclusive() || !fs.ValidPath(p.Path) || p.Name == "" || p.Code == "" {
		return nil
	}
	secret.MaskAll(&p)
	return &p
}

// ProofOf returns the proof in one of login's comments on a finding, or nil. It reads only the marker, so
// neither the comment's text nor anyone else's comment can supply a test.
func ProofOf(c forge.Comment, login string) *models.Proof {
	if _, m, own := Read(c, login); own && m.Kind == KindFinding {
		return m.proof()
	}
	return nil
}
