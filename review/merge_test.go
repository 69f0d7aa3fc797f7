package review

import (
	"strconv"
	"testing"

	"sotto/models"
)

func TestMergeSplitsEachFindingOnce(t *testing.T) {
	allocations := func(n int) float64 {
		var found []models.Finding
		for i := range n {
			name := strconv.Itoa(i)
			found = append(found, models.Finding{Path: name, Fingerprint: name, Title: "Defect " + name})
		}
		return testing.AllocsPerRun(1, func() {
			if kept, _ := merge(found); len(kept) != n {
				t.Errorf("%d of %d were kept", len(kept), n)
			}
		})
	}
	if few, many := allocations(50), allocations(500); many > 20*few {
		t.Errorf("ten times the findings took %.0f times the allocations", many/few)
	}
}
