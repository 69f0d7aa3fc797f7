package words_test

import (
	"strings"
	"testing"

	"sotto/review/internal/words"
)

func TestSplit(t *testing.T) {
	for text, want := range map[string]string{
		"src/userAuth_test.go": "src user auth test go",
		"Größe: 42!":           "größe 42",
		"nil指针":                "nil 指 针",
		"सूची खाली":            "सूची खाली",
		" -- ":                 "",
	} {
		if got := strings.Join(words.Split(text), " "); got != want {
			t.Errorf("%q: %q, want %q", text, got, want)
		}
	}
}

func TestLikeness(t *testing.T) {
	for _, c := range []struct {
		a, b        string
		least, most float64
	}{
		{"The file is never closed", "never closes a file", 1, 1},
		{"file leaks", "socket leaked", 1.0 / 3, 1.0 / 3},
		{"It is in the loop", "It is in the query", 0, 0},
		{"", "", 0, 0},
		{"文件没有关闭", "这个文件没有关闭", 0.5, 1},
		{"ไฟล์ไม่ได้ถูกปิดหลังจากการอ่านข้อมูล", "การหารด้วยศูนย์เมื่อรายการไม่มีข้อมูล", 0, 0.29},
	} {
		if got := words.NewSet(c.a).Likeness(words.NewSet(c.b)); got < c.least || got > c.most || got != words.NewSet(c.b).Likeness(words.NewSet(c.a)) {
			t.Errorf("%q and %q: %v, want %v to %v both ways", c.a, c.b, got, c.least, c.most)
		}
	}
}

func TestCovered(t *testing.T) {
	for part, want := range map[string]float64{"unchecked error": 1, "unchecked index": 0.5, "the": 0} {
		if got := words.Covered(part, "The errors of Close go unchecked"); got != want {
			t.Errorf("%q: %v, want %v", part, got, want)
		}
	}
}
