package marker_test

import (
	"testing"

	"sotto/forge"
	"sotto/internal/publish/marker"
	"sotto/internal/testbed/expect"
	"sotto/models"
)

func TestAProofIsReadOnlyFromSottosOwnMarker(t *testing.T) {
	t.Parallel()
	proof := models.Proof{State: models.ProofReproduced, Path: "test_a.py", Name: "test_a", Code: "# --> @all\n"}
	body := func(p models.Proof) string {
		return marker.Marker{Kind: marker.KindFinding, Proof: marker.EncodeProof(&p)}.String() + "\n\nText."
	}
	expect.Equal(t, "the proof", marker.ProofOf(forge.Comment{Author: "Bot", Body: body(proof)}, "bot"), &proof)

	outside, inconclusive := proof, proof
	outside.Path, inconclusive.State = "../test_a.py", models.ProofInconclusive
	for name, c := range map[string]forge.Comment{
		"someone else's":   {Author: "author", Body: body(proof)},
		"quoted":           {Author: "bot", Body: "See:\n" + body(proof)},
		"outside the tree": {Author: "bot", Body: body(outside)},
		"inconclusive":     {Author: "bot", Body: body(inconclusive)},
	} {
		expect.Equal(t, name, marker.ProofOf(c, "bot"), nil)
	}
}
