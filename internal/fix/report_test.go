package fix

import (
	"errors"
	"strings"
	"testing"
)

func TestAReportIsCountedBeforeItIsRead(t *testing.T) {
	report := func(findings int) *strings.Reader {
		return strings.NewReader(`{"schema":1,"kind":"report","findings":[` + strings.Repeat("{},", findings-1) +
			`{"path":"a.go","start_line":7}]}`)
	}
	findings, err := readFindings(report(maxFindings))
	if err != nil || len(findings) != maxFindings || findings[maxFindings-1].StartLine != 7 {
		t.Errorf("at the limit, got %d findings and %v", len(findings), err)
	}
	if _, err := readFindings(report(maxFindings + 1)); !errors.Is(err, ErrSetup) ||
		!strings.Contains(err.Error(), "limit of 10000") {
		t.Errorf("past the limit, got %v", err)
	}
}
