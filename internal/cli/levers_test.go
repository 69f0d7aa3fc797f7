package cli_test

import (
	"testing"

	"sotto/models"
)

func TestEveryPresetAndLeverFindsABugAndPassesCleanCode(t *testing.T) {
	t.Parallel()
	const edit = "--- a/cart.py\n+++ b/cart.py\n@@ -7,3 +7,3 @@\n start()\n-add()\n+boom(\"major\")\n finish()\n"
	for _, setting := range []string{
		"PRESET=fast", "PRESET=balanced", "PRESET=deep", "SCREEN=true", "SCREEN=false", "VIEW=diff", "VIEW=before_after",
		"QUOTE=free", "QUOTE=line", "SAMPLES=3", "REFUTE=false", "JUDGE=examples", "JUDGE=before", "JUDGE=fix",
		"JUDGE=thinking",
	} {
		t.Run(setting, func(t *testing.T) {
			sh := newShell(t, newMarkedModel(t).URL).withPresetLevers().with("SOTTO_REVIEW_" + setting)
			patch := sh.write("change.diff", edit+newFile("tax.py", "fine()"))
			found := printed[models.Report](sh.run(0, "review", patch, "--format", "json")).Findings
			if len(found) != 1 || found[0].Path != "cart.py" || found[0].StartLine != 8 {
				t.Errorf("found %+v", found)
			}
		})
	}
}
