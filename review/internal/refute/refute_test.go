package refute_test

import (
	"strings"
	"testing"

	"sotto/review/internal/refute"
)

func TestChangesNothing(t *testing.T) {
	for _, c := range []struct {
		suggestion, fix string
		want            bool
	}{
		{"return a - b", "Correct the sign.", true},
		{"", "Replace `a - b` with `a - b`.", true},
		{"", "Change 'a' to 'a' to mend it", true},
		{"return a + b", "Replace `a - b` with `a + b`.", false},
		{"", "Check the sign.", false},
		{"return a - b", "Indent it less.", false},
		{"return a - b", "Move it out of the loop.", false},
		{"", "Change `b` to `b` + 1.", false},
		{"", "Replace 'Hi ${name}' with `Hi ${name}`.", false},
		{"", "Replace `a` with `a`, and `b` with `c`.", false},
	} {
		if got := refute.ChangesNothing("\treturn a - b", c.suggestion, c.fix); got != c.want {
			t.Errorf("%q, %q: %v", c.suggestion, c.fix, got)
		}
	}
}

func TestCalledUndefined(t *testing.T) {
	for _, c := range [][3]string{
		{"a.py", "`total` is not defined.", "total"},
		{"a.py", "The load() function is never imported", "load"},
		{"a.go", "Undefined variable: 'total'. It will not compile.", "total"},
		{"a.go", "The variable total is undefined in this scope.", "total"},
		{"a.js", "total is not declared anywhere", "total"},
		{"a.py", "Missing import for `os`. It is not imported.", "os"},
		{"a.py", "The json module is used but not imported.", "json"},
		{"a.py", "`a`, `b` and `c` are not defined in this file", "a b c"},
		{"a.py", "`a` is not defined. Also, `b` has not been imported.", "a b"},
		{"a.py", "`load` is not defined in the provided code snippet.", "load"},
		{"a.py", "`os` is not imported at the top of the file.", "os"},
		{"a.py", "`os` is not imported and will raise a NameError.", "os"},
		{"a.py", "`os` is used without importing it.", "os"},
		{"a.py", "It calls json.loads without importing the json module.", "json"},
		{"a.py", "The file does not import `re`.", "re"},
		{"a.py", "The file does not import `re` before it is used.", ""},
		{"a.js", "total is undefined.", ""},
		{"a.py", "total is not defined when the list is empty.", ""},
		{"a.py", "self.total is not defined.", ""},
		{"a.py", "The attribute `total` is not defined.", ""},
		{"a.c", "For a negative shift the result is undefined.", ""},
	} {
		if got := strings.Join(refute.CalledUndefined(c[0], c[1]), " "); got != c[2] {
			t.Errorf("%s, %q: %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func TestCalledUnused(t *testing.T) {
	for claim, want := range map[string]string{
		"Unused import: `os`. The module is never used.":       "os",
		"`os` and `sys` are imported but never used":           "os sys",
		"Unused variable total":                                "total",
		"The helper() function is never called in this file.":  "helper",
		"Unused parameter `name`":                              "name",
		"The result of `save` is never used.":                  "",
		"The value assigned to the variable err is never read": "",
		"`timeout` is not used in the request.":                "",
		"`lock` is not used when writing.":                     "",
		"`limit` is not used in this function.":                "",
	} {
		if got := strings.Join(refute.CalledUnused("Dead code", claim), " "); got != want {
			t.Errorf("%q: %q, want %q", claim, got, want)
		}
	}
	if got := refute.CalledUnused("The wrong total is charged", "`net` is never used."); got != nil {
		t.Errorf("under the title of another defect: %q", got)
	}
}
