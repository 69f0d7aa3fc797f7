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
		"nil指针":                "nil 指针",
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
		{"The file is never closed", "never closes a file", 0.9, 1},
		{"file leaks", "socket leaked", 0.5, 0.5},
		{"It is in the loop", "It is in the query", 0, 0.5},
		{"Está en la lista", "Es en la consulta", 0, 0.2},
		{"утечка файла", "утечки файлов", 1, 1},
		{"파일이 누수", "파일을 누수", 1, 1},
		{"Größe", "gro\u0308ße", 1, 1},
		{"overflow", "overwrite", 0, 0},
		{"36000", "36001", 0, 0},
		{"", "", 0, 0},
		{"文件没有关闭", "这个文件没有关闭", 0.8, 1},
		{"ไฟล์ไม่ได้ถูกปิดหลังจากการอ่านข้อมูล", "การหารด้วยศูนย์เมื่อรายการไม่มีข้อมูล", 0, 0.29},
	} {
		a, b := words.NewSet(c.a), words.NewSet(c.b)
		if got := a.Similarity(b); got < c.least || got > c.most || got != b.Similarity(a) {
			t.Errorf("%q and %q: %v, want %v to %v both ways", c.a, c.b, got, c.least, c.most)
		}
	}
}

func TestShareIn(t *testing.T) {
	for part, want := range map[string]float64{"unchecked error": 1, "unchecked index": 0.5, "SQL error": 0.5, "": 0} {
		if got := words.NewSet(part).ShareIn(words.NewSet("The errors of Close go unchecked")); got != want {
			t.Errorf("%q: %v, want %v", part, got, want)
		}
	}
}
