package related_test

import (
	"fmt"
	"strings"
	"testing"

	"sotto/internal/testbed/expect"
	"sotto/models"
)

func TestCallersOfChangedBehaviour(t *testing.T) {
	runExamples(t, models.RelationCallers, map[string]example{
		"None in place of an error": {files{
			"users.py": "def find_user(name):\n    return «USERS[name]→USERS.get(name)»\n",
			"mail.py": "def a(n):\n    find_user(n)\ndef b(n):\n    user = find_user(n)\n    log(n)\n    send(user.email)\n" +
				"    done()\ndef c(n):\n    if find_user(n):\n        go()\n",
		}, []string{"! mail.py: user = find_user(n)\n…\nsend(user.email)", "mail.py: if find_user(n):\n    go()"}},
		"another exception": {files{
			"Pay.java": "class Pay {\n  void ringUp() {\n    throw new «Declined→PayError»(\"no\");\n  }\n}\n",
			"Shop.java": "class Shop {\n  void f(Pay p) {\n    try {\n      p.ringUp();\n      ship();\n    } catch (Declined " +
				"e) {\n      retry();\n    }\n  }\n  void g(Pay p) { p.ringUp(); }\n}\n",
		}, []string{"! Shop.java:   p.ringUp();\n…\n} catch (Declined e) {\n  retry();"}},
		"Go error that is now wrapped": {files{
			"a.go": "package a\n\nfunc LoadUser() (*U, error) {\n\treturn nil, «ErrGone→wrap(ErrGone)»\n}\n",
			"b.go": "package a\n\nfunc f() {\n\t_, err := LoadUser()\n\tif err == ErrGone {\n\t\tmake()\n\t}\n}\n",
			"c.go": "package a\n\nfunc g() error {\n\tu, err := LoadUser()\n\tif err != nil {\n\t\treturn err\n\t}\n}\n",
		}, []string{"b.go: _, err := LoadUser()\nif err == ErrGone {\n\tmake()"}},
		"Go function that no longer fails": {files{
			"a.go": "package a\n\nfunc checkAll() error {\n\treturn «probe()→nil»\n}\n",
			"b.go": "package a\n\nfunc f() {\n\tif checkAll() == nil {\n\t\tallow()\n\t}\n}\n",
		}, []string{"! b.go: if checkAll() == nil {\n\tallow()"}},
		"parameters in another order": {files{
			"a.py": "def move_to(«a, b→b, a»):\n    pass\n",
			"b.py": "move_to(x, y)\n",
		}, []string{"! b.py: move_to(x, y)"}},
		"unit of a result, code before tests": {files{
			"t.ts":      "export const waitTime = (n) => «n→n * 1000»\n",
			"a.test.ts": "expect(waitTime(1)).toBe(1)\n",
			"z.ts":      "sleep(waitTime(2) * 1000)\n",
		}, []string{"z.ts: sleep(waitTime(2) * 1000)"}},
		"Ruby's last expression": {files{
			"till.rb": "class Till\n  def last_sale\n    «sales.last→nil»\n  end\nend\n",
			"shop.rb": "puts till.last_sale.total\n",
		}, []string{"! shop.rb: puts till.last_sale.total"}},
		"default": {files{
			"a.py": "def fetch_page(url, verify=«True→False»):\n    pass\n",
			"b.py": "fetch_page(a, True)\nfetch_page(b)\n",
		}, []string{"! b.py: fetch_page(b)"}},
		"optional parameter": {files{
			"a.py": "def fetch_page(url«→, verify=True»):\n    pass\n",
			"b.py": "fetch_page(b)\n",
		}, nil},
		"constants": {files{
			"a.py": "MAX_AGE = «3→3000»\nPAGE_LIMITS = {\n    'a': «1→2»,\n}\nALL_NAMES = [\n    'a',\n«→    'b',\n»]\n",
			"b.py": "sleep(MAX_AGE)\ntake(PAGE_LIMITS)\nshow(ALL_NAMES)\n",
		}, []string{"b.py: sleep(MAX_AGE)", "b.py: take(PAGE_LIMITS)"}},
		"result of an inner function": {files{
			"a.js": "export function sortAll(a) {\n  a.sort((x) => {\n    return «1→-x»\n  })\n  return a\n}\n",
			"b.js": "show(sortAll(a))\n",
		}, nil},
	})
}

func TestDefinitionsNeedAReason(t *testing.T) {
	steps := strings.Repeat("    step()\n", 8)
	const lib = "def find_user(name):\n    return USERS.get(name)\n"
	runExamples(t, models.RelationDefinitions, map[string]example{
		"summary of a long function": {files{
			"a.py": "«→send(find_user(n).email)\n»",
			"b.py": "def find_user(name):\n    \"\"\"Finds one.\"\"\"\n" + steps + "    if gone:\n        return None\n" +
				steps + "    return user\n",
		}, []string{"b.py: def find_user(name):\n    \"\"\"Finds one.\"\"\"\n    …\n    if gone:\n        return None\n" +
			"    …\n    return user"}},
		"wrong arguments": {
			files{"a.py": "«→find_user(a, b)\n»", "b.py": lib}, []string{"! b.py: " + strings.TrimSpace(lib)},
		},
		"ignored error": {files{
			"a.go": "package a\n\nfunc f() {\n«→\tsaveAll()\n\tlogAll()\n»}\n",
			"b.go": "package a\n\nfunc saveAll() error { return write() }\n\nfunc logAll() { print() }\n",
		}, []string{"b.go: func saveAll() error { return write() }"}},
		"field with a lock": {files{
			"a.go": "package a\n\nfunc f(c *Conn) {\n«→\tc.lastSeen = c.peerName\n»}\n",
			"b.go": "package a\n\ntype Conn struct {\n\tpeerName int\n\t// mu guards the rest.\n\tmu Mutex\n\tlastSeen int\n}\n",
		}, []string{"b.go: type Conn struct {\n\t…\n\t// mu guards the rest.\n\t…\n\tlastSeen int"}},
		"method that only shares the name": {files{
			"a.go": "package a\n\nvar e = «nil→errors.Wrap(err, text)»\n",
			"b.go": "package a\n\nfunc (f *Features) Wrap(x int) *Features { return f }\n",
		}, nil},
		"called so before":    {files{"a.py": "x = find_user(«a→b»).email\n", "b.py": lib}, nil},
		"called so nearby":    {files{"a.py": "x = find_user(a).id\n«→y = find_user(b).id\n»", "b.py": lib}, nil},
		"shown in the change": {files{"a.py": "«→x = find_user(a).id\n»", "b.py": "«→" + lib + "»"}, nil},
	})
}

// manyFiles returns a change in which each file alters a result, renames a key and makes a new call.
func manyFiles(n, functions int) files {
	all := files{}
	for i := range n {
		var text strings.Builder
		for j := range functions {
			fmt.Fprintf(&text, "def find_%d_%d(c):\n    c[\"«old→new»_%[1]d_%[2]d\"] = «1→load_%[1]d(c).id»\n    return "+
				"«c→None»\n\n", i, j)
		}
		all[fmt.Sprintf("a/m%d.py", i)] = text.String()
		all[fmt.Sprintf("b/u%d.py", i)] = fmt.Sprintf("def load_%d(c):\n    return find_%[1]d_0(c)[\"old_%[1]d_0\"]\n", i)
	}
	return all
}

var searches = []models.Relation{models.RelationCallers, models.RelationUses, models.RelationDefinitions}

func TestEachRelationSearchesOnceInAnyOrder(t *testing.T) {
	t.Parallel()
	dir := committed(t, manyFiles(3, 1)).Dir
	forwards, backwards := open(t, dir, "HEAD"), open(t, dir, "HEAD")
	w := forwards.watch()
	for _, how := range searches {
		_, err := backwards.Related(t.Context(), backwards.change.Files[2], how)
		expect.NoError(t, err)
		for _, file := range forwards.change.Files {
			got, _ := forwards.Related(t.Context(), file, how)
			want, _ := backwards.Related(t.Context(), file, how)
			expect.Equal(t, file.Path+" "+string(how), got, want)
			expect.Equal(t, "snippets", len(got), 1)
		}
	}
	expect.Equal(t, "searches", w.searches, len(searches))
}

func BenchmarkHugeChange(b *testing.B) {
	f := open(b, committed(b, manyFiles(2500, 10)).Dir, "HEAD")
	b.ReportAllocs()
	for b.Loop() {
		f.watch()
		for _, how := range searches {
			for _, file := range f.change.Files[:100] {
				_, err := f.Related(b.Context(), file, how)
				expect.NoError(b, err)
			}
		}
	}
}
