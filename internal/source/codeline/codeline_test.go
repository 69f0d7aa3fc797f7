package codeline_test

import (
	"testing"

	"sotto/internal/source/codeline"
)

func TestSameShape(t *testing.T) {
	const before = "def mean(total):\n    return total / 0\n"
	for after, want := range map[string]bool{
		"def mean(amount):\n\treturn amount/0\n":            true,
		"def mean(total):\n    return count / 0\n":          false,
		"def median(total):\n    return total / 0\n":        false,
		"def mean(total):\n    return total / 2\n":          false,
		"def mean(total):\n    raise total / 0\n":           false,
		"def mean(total):\n    log()\n    return total / 0": false,
	} {
		if got := codeline.SameShape(before, after); got != want {
			t.Errorf("%q: got %v", after, got)
		}
	}
}

func TestAWordInAStringIsNotAVariable(t *testing.T) {
	const before = `q = "WHERE name = '" + name + "'"`
	if !codeline.SameShape(before, `q = "WHERE name = '" + term + "'"`) {
		t.Error("renaming the variable alone changed the shape")
	}
	if codeline.SameShape(before, `q = "WHERE term = '" + term + "'"`) {
		t.Error("editing the string kept the shape")
	}
}

func TestCommonplace(t *testing.T) {
	for line, want := range map[string]bool{"} else {": true, "return nil, err": true, "": true, "return total": false} {
		if got := codeline.Commonplace(line); got != want {
			t.Errorf("%q: got %v", line, got)
		}
	}
}
