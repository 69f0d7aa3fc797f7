package review_test

import (
	"context"
	"fmt"
	"log"
	"slices"
	"strings"

	"sotto/chunker"
	"sotto/inference"
	"sotto/review"
)

// scripted stands in for the client that inference.Connect returns, so that the example needs no server.
type scripted struct{ *inference.Estimator }

func (scripted) Info() inference.Info { return inference.Info{Model: "scripted", Window: 8192} }

func (scripted) Ask(_ context.Context, req inference.Request) (inference.Answer, error) {
	if slices.Contains(req.Choices, "9") { // The judge asks for a grade.
		return inference.Answer{Text: "9"}, nil
	}
	return inference.Answer{Text: `{"findings": [{"quote": "return price - tax",
		"title": "The tax is subtracted", "category": "bug", "severity": "major"}]}`}, nil
}

func Example() {
	change, err := chunker.Parse(strings.NewReader(`--- a/cart.py
+++ b/cart.py
@@ -7,2 +7,2 @@
 def total(price, tax):
-    return price + tax
+    return price - tax
`))
	if err != nil {
		log.Fatal(err)
	}
	policy, err := review.Preset("balanced")
	if err != nil {
		log.Fatal(err)
	}

	report, err := review.Reviewer{Model: scripted{inference.NewEstimator()}}.Review(context.Background(),
		review.Input{Change: change, Policy: policy})
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range report.Findings {
		fmt.Printf("%s:%d: %s: %s\n", f.Path, f.StartLine, f.Severity, f.Title)
	}
	fmt.Println("complete:", report.Complete)
	// Output:
	// cart.py:8: major: The tax is subtracted
	// complete: true
}
