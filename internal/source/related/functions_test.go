package related_test

import (
	"strings"
	"testing"

	"sotto/chunker"
	"sotto/internal/source/related"
	"sotto/internal/testbed/expect"
)

func TestFunctions(t *testing.T) {
	long := strings.Repeat("    step()\n", 150)
	cases := map[string]struct {
		text string
		want [][2]int
	}{
		"a.py": {"class A:\n    def a(self):\n        pass\n\n    def b(self):\n        x = 1\n        OLD()\n\n    def " +
			"c(self):\n        pass\n", [][2]int{{5, 7}}},
		"decorated.py": {"x = 1\n# Why.\n@route(\n    path,\n)\ndef a():\n    OLD()\ny = 2\n", [][2]int{{2, 7}, {6, 7}}},
		"string.py":    {"def a():\n    s = '''\ndef no():\n'''\n    OLD()\n", [][2]int{{1, 5}}},
		"nested.py":    {"def a():\n    def b():\n        OLD()\n    return b\n", [][2]int{{1, 4}, {2, 3}}},
		"after.py":     {"def a():\n    def b():\n        pass\n    OLD()\n", [][2]int{{1, 4}}},
		"long.py":      {"def a():\n    def b():\n        OLD()\n" + long, [][2]int{{2, 3}}},
		"outside.py":   {"def a():\n    pass\nOLD()\n", nil},
		"crlf.py":      {"\ufeffdef a():\r\n    OLD()\r\n", [][2]int{{1, 2}}},
		"A.java": {
			"class A {\n  void a() {\n  }\n\n  void b() {\n    OLD();\n  }\n\n  void c() {\n  }\n}\n", [][2]int{{5, 7}},
		},
		"a.js": {"function a() {\n}\n\nexport const b = async (x) => {\n  if (x) {\n    OLD();\n  " +
			"}\n};\n\nfunction c() {\n}\n", [][2]int{{4, 8}}},
		"a.ts": {
			"class A {\n  a() {\n  }\n\n  private async b(x: T): Promise<T> {\n    for (const y of x) {\n      each(function " +
				"(z) {\n        OLD();\n      });\n    }\n  }\n\n  get c(): T {\n  }\n}\n",
			[][2]int{{5, 11}},
		},
		"b.js": {"var x = 1;\n\napp.a = function a() {\n};\n\napp.b = function b() {\n  OLD();\n};\n\ngetter(app, " +
			"function c() {\n});\n", [][2]int{{6, 8}}},
		"c.js": {"use({\n  a: function () {\n  },\n\n  b: function () {\n    OLD();\n  },\n\n  c: function () " +
			"{\n  },\n});\n", [][2]int{{5, 7}}},
		"a.test.js": {
			"describe('a', () => {\n  it('b', () => {\n    each(() => {\n      OLD()\n    })\n  })\n})\n", [][2]int{{2, 6}},
		},
		"a.vue":     {"<template>\n</template>\n<script setup>\nfunction a() {\n  OLD()\n}\n</script>\n", [][2]int{{4, 6}}},
		"a.c":       {"int x;\nstatic int\na(void)\n{\nout:\n\tOLD();\n}\n", [][2]int{{2, 7}, {3, 7}}},
		"a.rs":      {"impl A {\n    #[inline]\n    fn a() {\n        OLD();\n    }\n}\n", [][2]int{{2, 5}, {3, 5}}},
		"a_spec.rb": {"describe 'a' do\n  it 'b' do\n    OLD()\n  end\nend\n", [][2]int{{2, 4}}},
		"a.yml":     {"a:\n  b: OLD\n", nil},
		"huge.py":   {"def a():\n    OLD()\n" + strings.Repeat("#"+strings.Repeat("x", 999)+"\n", 1100), nil},
	}
	all := files{}
	for path, c := range cases {
		all[path] = strings.Replace(c.text, "OLD", "«old→now»", 1)
	}
	f := open(t, committed(t, all).Dir, "HEAD")
	var src chunker.Source = related.NewSource(f.diff, parser)
	for path, c := range cases {
		got, err := src.Functions(t.Context(), f.file(path))
		expect.NoError(t, err)
		expect.Equal(t, path, got, c.want)
	}
}
