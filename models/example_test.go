package models_test

import (
	"encoding/json"
	"fmt"
	"log"

	"sotto/models"
)

// A program can read what `sotto review --format json` prints.
func Example() {
	const output = `{"schema": 1, "kind": "report", "complete": false,
	  "files": [{"path": "cart.go", "coverage": "reviewed"},
	            {"path": "go.sum", "coverage": "skipped", "reason": "lockfile"},
	            {"path": "tax.go", "coverage": "failed", "reason": "model_error"}],
	  "findings": [{"path": "cart.go", "start_line": 47, "severity": "critical", "title": "The total is overwritten"},
	               {"path": "cart.go", "start_line": 60, "severity": "major", "title": "The error is lost"}]}`
	var report models.Report
	if err := json.Unmarshal([]byte(output), &report); err != nil {
		log.Fatal(err)
	}
	for _, f := range report.Findings {
		if f.Severity.AtLeast(models.SeverityCritical) {
			fmt.Printf("%s:%d: %s\n", f.Path, f.StartLine, f.Title)
		}
	}
	for _, f := range report.Files {
		if !f.Complete() {
			fmt.Println(f.Path, "went unread:", f.Reason)
		}
	}
	// Output:
	// cart.go:47: The total is overwritten
	// tax.go went unread: model_error
}
