package related_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"sotto/internal/git"
	"sotto/internal/source/related"
	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/gitrepo"
	"sotto/models"
)

func TestCallers(t *testing.T) {
	const far = "\n\n\n\n\n\n\n\n"
	for _, c := range []struct {
		name, changed string
		files         files
		want          []string
	}{
		{"Go function", "pay/p.go", files{
			"pay/p.go": "package pay\n\nfunc Charge(n int«→, unit string») {}\n",
			"shop/-é *.go": "package shop\n\nimport p \"m/pay\"\n\n// p.Charge(0)\nfunc f() " +
				"{\n\tp.Charge(1)\n\tbattery.Charge(2)\n\tlog(\"p.Charge(3)\")\n}\n",
			"car/c.go":    "package car\n\nfunc Charge(n int) {}\n\nfunc f() { Charge(4) }\n",
			"vendor/v.go": "package v\n\nfunc f() { pay.Charge(5) }\n",
			"pay/p.py":    "pay.Charge(6)\n",
		}, []string{"shop/-é *.go: p.Charge(1)"}},
		{"Go method with a common name", "db/d.go", files{
			"db/d.go": "package db\n\nfunc (s *Store) Close(«→force bool») {}\n",
			"a/a.go":  "package a\n\nimport \"m/db\"\n\nfunc f(st *db.Store) {\n\tfile.Close()\n\tst.Close()\n}\n",
			"b/b.go":  "package b\n\nfunc f() { st.Close( ) }\n",
		}, []string{"a/a.go: st.Close()"}},
		{"Go interface", "i.go", files{
			"i.go": "package a\n\ntype Store interface {\n\tLoadUser(«→ctx Context, »id int) error\n}\n",
			"m.go": "package a\n\nfunc (m mem) LoadUser(«→ctx Context, »id int) error { return nil }\n",
			"u.go": "package a\n\nfunc f() { users.LoadUser(1) }\n",
		}, []string{"u.go: func f() { users.LoadUser(1) }"}},
		{"Go constant renamed", "c.go", files{
			"c.go": "package a\n\nconst (\n\t«maxAge→ttl» = 3\n)\n",
			"u.go": "package a\n\nvar x = maxAge\n",
		}, []string{"u.go: var x = maxAge"}},
		{"Go function moved in its package", "a.go", files{
			"a.go": "package a\n«func doWork(n int) {}\n→»",
			"b.go": "package a\n«→func doWork(n int) {}\n»",
			"u.go": "package a\n\nfunc f() { doWork(1) }\n",
		}, nil},
		{"Go receiver renamed", "a.go", files{
			"a.go": "package a\n\nfunc («s→srv» *Server) DoWork() { «a→b»() }\n",
			"u.go": "package a\n\nfunc f() { s.DoWork() }\n",
		}, nil},
		{"parameter far down a signature", "pay.py", files{
			"pay.py": "\n\ndef charge(\n    a,\n    b,\n    c,\n    d,\n    e,\n    «f→total»,\n    g,\n    h,\n    i,\n    " +
				"j,\n):\n    pass\n",
			"shop.py": "from pay import charge\n\ncharge(\n    f=1,\n)\n",
		}, []string{"shop.py: charge(\n    f=1,\n)"}},
		{"last parameter far down a signature", "Pay.java", files{
			"Pay.java": "class Pay {\n  void charge(int a,\n    int b,\n    int c,\n    int d,\n    int e,\n    «int→long» " +
				"f) {\n  }\n}\n",
			"Shop.java": "class Shop {\n  void f(Pay p) {\n    p.charge(1, 2, 3, 4, 5, 6);\n  }\n}\n",
		}, []string{"Shop.java: p.charge(1, 2, 3, 4, 5, 6);"}},
		{"parameter added on its own line", "pay.ts", files{
			"pay.ts": "export class Pay {\n  charge(\n    user: User,\n«→    unit: Map<string, number>,\n»  ): void " +
				"{\n  }\n}\n",
			"shop.ts": "import { Pay } from './pay'\nconst pay = new Pay()\npay.charge(\n  user,\n«→  " +
				"unit,\n»)\npay.charge(guest)\n",
		}, []string{"shop.ts: pay.charge(guest)"}},
		{"signature only rewrapped", "pay.py", files{
			"pay.py":  "def charge(«a, b='x'→\n    a,\n    b=\"x\",  # why\n»):\n    pass\n",
			"shop.py": "from pay import charge\ncharge(1)\n",
		}, nil},
		{"Python constructor with CRLF", "cart.py", files{
			"cart.py": "\ufeffclass Cart:\r\n    def __init__(self«→, owner»):\r\n        pass\r\n",
			"shop.py": "from cart import Cart\r\n\"\"\"\r\nCart()\r\n\"\"\"\r\nc = Cart()\r\n",
		}, []string{"shop.py: c = Cart()"}},
		{"Python function moved away", "old.py", files{
			"old.py": "x = 1\n«def to_text(b):\n    pass\n→»",
			"new.py": "y = 1\n«→def to_text(b):\n    pass\n»",
			"a.py":   "from «old→new» import to_text\nto_text(1)\n",
			"b.py":   "from old import to_text\n",
		}, []string{"b.py: from old import to_text"}},
		{"same file, outside the chunk", "a.py", files{
			"a.py": "class A:\n    def get(self«→, key»):\n        self.get()" + far +
				"    def f(self):\n        return self.get()\n        d.get()\n",
		}, []string{"a.py: return self.get()"}},
		{"arrow function removed", "lib/index.js", files{
			"lib/index.js": "«export const slug = (s) => s\n→»\n",
			"a.jsx":        "import { slug } from './lib'\nslug(title)\n",
			"b.js":         "function f(slug) { return slug(1) }\n",
		}, []string{"a.jsx: slug(title)", "a.jsx: import { slug } from './lib'"}},
		{"names in a template and a regular expression", "pay.js", files{
			"pay.js": "export function netPrice(a«→, b») {}\n",
			"a.js":   "const quote = /['`]/\nlog(`netPrice(1)`)\nlog(`${netPrice(2)}`)\n",
		}, []string{"a.js: log(`${netPrice(2)}`)"}},
		{"definition in a string", "doc.py", files{
			"doc.py":  "HELP = '''" + far + "def net_price(a«→, b»):\n'''\n",
			"shop.py": "net_price(1)\n",
		}, nil},
		{"nested function with the same name", "pay.py", files{
			"pay.py":  "def net_price(a«→, b»):\n    pass\n",
			"shop.py": "from pay import *\ndef f():\n    def net_price(): pass\n    net_price()\ndef g():\n    net_price(1)\n",
		}, []string{"shop.py: net_price(1)"}},
		{"nested function altered", "pay.py", files{
			"pay.py":  "def f():\n    def net_price(a«→, b»): pass\n",
			"shop.py": "net_price(1)\n",
		}, nil},
		{"only a decorator changed", "Pay.java", files{
			"Pay.java":  "class Pay {\n  @Retry(«1→2») void ringUp(int a) {}\n}\n",
			"Shop.java": "class Shop {\n  void f(Pay p) { p.ringUp(1); }\n}\n",
		}, nil},
		{"curried arrow function with a long signature", "pay.ts", files{
			"pay.ts":  "export const netPrice =\n  <T>(\n    a: T,\n«→    b: T,\n»  ) =>\n  (c: T) => a\n",
			"shop.ts": "import { netPrice } from './pay'\nnetPrice<number>(1)(2)\n",
		}, []string{"shop.ts: netPrice<number>(1)(2)"}},
		{"method in a chain of calls", "q.ts", files{
			"q.ts": "export class Query {\n  @log() limit(n«→, from») {}\n}\n",
			"a.ts": "import { Query } from './q'\nconst q = new Query()\nq\n  .limit(1)\n",
		}, []string{"a.ts: .limit(1)"}},
		{"no longer exported", "pay.js", files{
			"pay.js": "«export →»function netPrice(a) {}\n",
			"a.js":   "import { netPrice } from './pay'\n",
		}, []string{"a.js: import { netPrice } from './pay'"}},
		{"JSX and Vue", "Badge.jsx", files{
			"Badge.jsx": "export function Badge({ «text→label» }) {}\n",
			"a.jsx":     "import { Badge } from './Badge'\nshow(<Badge text='a'>\n</Badge>)\n",
			"b.vue":     "<p>Badge(1)</p>\n<script>\nimport { Badge } from './Badge'\nBadge({ text })\n</script>\n",
		}, []string{"a.jsx: show(<Badge text='a'>", "b.vue: Badge({ text })"}},
		{"a key and a keyword with the same name", "pay.py", files{
			"pay.py":  "def net_price(a«→, b»): pass\n",
			"shop.py": "show(net_price=1)\nshow(net_price)\n",
		}, []string{"shop.py: show(net_price)"}},
		{"a test's own helper", "a.test.js", files{
			"a.test.js": "describe('a', () => {\n  function mountApp(«→props») {}\n  use({ «render→setup»() {} })\n})\n",
			"b.test.js": "import './a'\nmountApp()\nrender()\n",
		}, nil},
		{"a function of that name from another module", "warn.js", files{
			"warn.js": "export function warn(«→text») {}\n",
			"a.js":    "import { warn } from 'logger'\nwarn()\n",
			"b.js":    "import { other } from './warn'\nimport { warn } from 'logger'\nwarn()\n",
		}, nil},
		{"no grammar", "pay.lua", files{"pay.lua": "function net_price(a«→, b») end\n", "a.lua": "net_price(1)\n"}, nil},
		{"Rust", "src/pay.rs", files{
			"src/pay.rs":  "impl<'a> Till<'a> {\n    pub fn new(«→n: u8») -> Self {\n    }\n}\n",
			"src/main.rs": "fn main() {\n    Till::new();\n    Vec::new();\n}\n",
		}, []string{"src/main.rs: Till::new();"}},
		{"C", "pay.c", files{
			"pay.c":  "char *pay_name(int n«→, int m»)\n{\n}\n",
			"pay.h":  "char *pay_name(int n«→, int m»);\n",
			"main.c": "#include \"pay.h\"\nint main(void) {\n\tpay_name(1);\n}\n",
		}, []string{"main.c: pay_name(1);"}},
		{"C++", "till.cpp", files{
			"till.cpp": "void Till::ringUp(«→int n») {\n}\n",
			"main.cpp": "int main() {\n  till->ringUp();\n}\n",
		}, []string{"main.cpp: till->ringUp();"}},
		{"C#", "Till.cs", files{
			"Till.cs": "class Till\n{\n    public async Task<int> RingUp(«→int n»)\n    {\n    }\n}\n",
			"Shop.cs": "await till.RingUp();\n",
		}, []string{"Shop.cs: await till.RingUp();"}},
		{"Kotlin from Java", "Till.kt", files{
			"Till.kt":   "class Till {\n    fun ringUp(«→n: Int») = 1\n}\n",
			"Shop.java": "till.ringUp();\n",
		}, []string{"Shop.java: till.ringUp();"}},
		{"PHP", "Till.php", files{
			"Till.php": "<?php\nclass Till\n{\n    public function ringUp(«→$n»)\n    {\n    }\n}\n",
			"shop.php": "<?php\n$till->ringUp();\n",
		}, []string{"shop.php: $till->ringUp();"}},
		{"Ruby", "till.rb", files{
			"till.rb": "class Till\n  def ring_up«→(n)»\n  end\nend\n",
			"shop.rb": "till.ring_up\n",
		}, []string{"shop.rb: till.ring_up"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			f := open(t, committed(t, c.files).Dir, "HEAD")
			f.expect(t, f.file(c.changed), models.RelationCallers, c.want...)
		})
	}
}

func crowd() files {
	f := files{
		"pay/pay.go": "package pay\n\nfunc Charge(n int«→, unit string») {}\n",
		"z/stale.go": "package z\n\nimport \"m/pay\"\n\nfunc f() {\n\tpay.Charge(0)\n}\n",
	}
	for i := range 250 {
		f[fmt.Sprintf("a/%d.go", i)] = "package a\n\nfunc f() {\n" + strings.Repeat("\tpay.Charge(1«→, euro»)\n", 10) +
			"\tpay.Charge(\n\t\t1,\n«→\t\teuro,\n»\t)\n}\n"
	}
	return f
}

func TestStaleCallerAmongManyUpdated(t *testing.T) {
	f := open(t, committed(t, crowd()).Dir, "HEAD")
	f.expect(t, f.file("pay/pay.go"), models.RelationCallers, "z/stale.go: pay.Charge(0)")
}

func BenchmarkStaleCallerAmongManyUpdated(b *testing.B) {
	dir := committed(b, crowd()).Dir
	for b.Loop() {
		f := open(b, dir, "HEAD")
		f.expect(b, f.file("pay/pay.go"), models.RelationCallers, "z/stale.go: pay.Charge(0)")
	}
}

func TestUsesOfARenamedModule(t *testing.T) {
	r := gitrepo.New(t)
	const code = "def net_price(amount):\n    return amount * RATE\n\n\ndef unused():\n    return "
	r.Write("pay.py", code+"1\n")
	r.Write("a.py", "import pay\npay.net_price(1)\n")
	r.Write("b.py", "import pay\n\n\n\n\npay.net_price(2)\n")
	r.Commit("Start")
	r.Git("mv", "pay.py", "billing.py")
	r.Write("billing.py", code+"2\n")
	r.Write("b.py", "import billing as pay\n\n\n\n\npay.net_price(2)\n")
	r.Commit("Rename")
	f := open(t, r.Dir, "HEAD")
	f.expect(t, f.file("billing.py"), models.RelationCallers, "a.py: pay.net_price(1)")
}

// A watched repository counts the files that are read, and the searches.
type watched struct {
	*git.Diff
	reads, searches int
}

func (w *watched) ReadFile(ctx context.Context, path string) ([]byte, error) {
	w.reads++
	return w.Diff.ReadFile(ctx, path)
}

func (w *watched) ScanUnmasked(ctx context.Context, want func(string) bool, visit func(path, text string)) error {
	w.searches++
	return w.Diff.ScanUnmasked(ctx, want, visit)
}

func (f *fixture) watch() *watched {
	w := &watched{Diff: f.diff}
	f.Index = related.New(w, f.change, parser)
	return w
}

func TestOnlySomeFilesOfAMuchUsedNameAreRead(t *testing.T) {
	all := files{"pay.py": "def net_price(a, b«=1→»):\n    pass\n", "z/stale.py": "pay.net_price(1)\n"}
	for i := range 300 {
		all[fmt.Sprintf("a/%d.py", i)] = "pay.net_price(1, 2)\n"
	}
	f := open(t, committed(t, all).Dir, "HEAD")
	w := f.watch()
	f.expect(t, f.file("pay.py"), models.RelationCallers, "z/stale.py: pay.net_price(1)", "a/0.py: pay.net_price(1, 2)")
	if w.reads > 50 {
		t.Errorf("read %d files", w.reads)
	}
}

func TestChangeThatNoCallerCanNoticeNeedsNoSearch(t *testing.T) {
	f := open(t, committed(t, files{
		"a.go": "package a\n\nfunc Sum(a, b int) int {\n\t«total→sum» := a\n\treturn add(«total→sum», b)\n}\n«→\nfunc " +
			"New() {}\n»",
		"a.py":   "def total(a):\n    raise Bad('«no→never»')\n",
		"a.ts":   "export function total(a: number) {\n  if («a→!a») {\n    send(«a→1»)\n  }\n}\n",
		"A.java": "class A {\n  int total(int a) {\n    «f→g»(a);\n    return f(a);\n  }\n}\n",
		"a.md":   "def «a→b»():\n",
	}).Dir, "HEAD")
	w := f.watch()
	for _, file := range f.change.Files {
		f.expect(t, file, models.RelationCallers)
	}
	expect.Equal(t, "searches", w.searches, 0)
}
