package related_test

import (
	"fmt"
	"strings"
	"testing"

	"sotto/internal/testbed/expect"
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

func TestChangedBodyNeedsNoGit(t *testing.T) {
	f := open(t, committed(t, files{
		"a.go": "package a\n\nfunc Sum(a, b int) int {\n\t«total := a→total := b»\n\treturn add(«a→b», b)\n}\n«→\nfunc " +
			"New() {}\n»",
		"a.py":   "def total(a):\n    return «a→sum(a)»\n",
		"a.ts":   "export function total(a: number) {\n  if («a→!a») {\n    send(«a→1»)\n  }\n}\n",
		"A.java": "class A {\n  int total(int a) {\n    int b = «f→g»(a);\n    return «f→g»(a);\n  }\n}\n",
		"a.md":   "def «a→b»():\n",
	}).Dir, "HEAD")
	expect.NoError(t, f.repo.Close())
	for _, file := range f.change.Files {
		f.expect(t, file, models.RelationCallers)
	}
}
