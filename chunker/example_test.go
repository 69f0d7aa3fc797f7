package chunker_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"sotto/chunker"
)

// words stands in for a model's tokeniser.
type words struct{}

func (words) Count(text string) int { return len(strings.Fields(text)) }

func Example() {
	const patch = `--- a/go.sum
+++ b/go.sum
@@ -1,0 +2 @@
+example.com/money v1.2.0 h1:c3Vt
--- a/cart.go
+++ b/cart.go
@@ -46,3 +46,3 @@ func Total(items []Item) (sum int) {
   for _, item := range items {
-    sum += item.Price
+    sum = item.Price
   }
`
	change, err := chunker.Parse(strings.NewReader(patch))
	if err != nil {
		log.Fatal(err)
	}
	ctx, opts := context.Background(), chunker.Options{Budget: 500, Counter: words{}}
	for _, file := range change.Files {
		if reason, _ := chunker.Skip(ctx, file, opts); reason != "" {
			fmt.Println(file.Path, "is skipped:", reason)
			continue
		}
		chunks, err := chunker.Split(ctx, file, opts)
		if err != nil {
			log.Fatal(err)
		}
		for _, c := range chunks {
			fmt.Printf("%s, part %d of %d\n%s", c.Path, c.Part, c.Parts, c.Text())
		}
	}
	// Output:
	// go.sum is skipped: lockfile
	// cart.go, part 1 of 1
	// @@ func Total(items []Item) (sum int) {
	// 46     for _, item := range items {
	// -     sum += item.Price
	// 47 +     sum = item.Price
	// 48     }
}
