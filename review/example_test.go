package review_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"sotto/chunker"
	"sotto/review"
)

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
	// A real model comes from inference.Connect. This one has a single answer.
	model := claiming(claim{Quote: "return price - tax", Title: "The tax is subtracted"})

	report, err := review.Reviewer{Model: model}.Review(context.Background(), review.Input{Change: change, Policy: policy})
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
