package syntax

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"sotto/internal/testbed/expect"
)

// describeDefinition writes "Owner.name", with the arguments of what can be called, and "=" after a value.
func describeDefinition(d Definition) string {
	text := strings.TrimPrefix(d.Owner+"."+d.Name, ".")
	switch {
	case d.Kind == KindValue:
		text += "="
	case d.HasParameters && d.MaxArguments == math.MaxInt:
		text += fmt.Sprintf("(%d-)", d.MinArguments)
	case d.HasParameters:
		text += fmt.Sprintf("(%d-%d)", d.MinArguments, d.MaxArguments)
	}
	if d.Constructor {
		text = "new:" + text
	}
	if d.IsLocal() {
		text = "local:" + text
	}
	return text
}

func TestDefinitionsAndCalls(t *testing.T) {
	p := NewParser("")
	for _, c := range []struct{ path, source, definitions, calls string }{
		{"a.go", `package a
import p "m/pay"
func (s *Store[T]) Close(a, b int, c ...string) error { var x = p.Charge(1, xs...); f("g()", /* h(), */ 2) }
type Store interface { Load(int, string) error }
const (
	limit = 1
)
var hook = func(n int) {}
`, "Store.Close(2-) Store Store.Load(2-2) limit= hook(1-1)", "p.Charge(-1) f(2)"},
		{"a.py", `from .a import (b, c as d)
MAX: int = 1
@route("/")
class A(B):
    size = 1
    def __init__(self, a, /, c=1, *, d: int = 2): pass
    async def f(cls, *e: int, **g):
        "def no(): pass"
        def inner(self): pass
        x.y.z(1, k=2); g(x for x in y); f"{h(*a)}"
twice = lambda a: 1
`, "MAX= A new:A.__init__(1-3) A.f(0-) local:inner(1-1) twice(1-1)", "route(1) y.z(2) g(1) h(-1)"},
		{
			"a.ts", `const { d } = require('d')
export abstract class A<T> extends B {
  @log() private f(this: A, a: Map<K, V>, b?: T, c = 1) { this.g?.(1, ...x); a?.b<T>(1); new m.C(); e!.h() }
  g = (a, ...rest) => 1
  static x = 1
  abstract h(): void
}
export const s = async a => { const n = 1 }, k = 1
A.prototype.m = function (a) {}
module.exports.n = () => {}
const api = { get(id) {}, put: function () {} }
`, "A A.f(1-3) A.g(1-) A.x= A.h(0-0) s(1-1) k= A.m(1-1) n(0-0) api= api.get(1-1) api.put(0-0)",
			"require(1) log(0) this.g(-1) a.b(1) m.C(0) e.h(0)",
		},
		{
			"a.jsx", "function A({ a, b }, c = 1) { return <ui.Button a={f(1)}><div>g(2)</div></ui.Button> }",
			"A(1-2)", "ui.Button(-1) f(1)",
		},
		{"A.java", `class A {
  static final int MAX = 1;
  private int size;
  A(int a) {}
  @Test <U> void f(final Map<A, B> a, String... b) { x.y.g(1); new p.C<>(1, 2); run(() -> h()); }
  record R(int a) {}
}`, "A A.MAX= new:A.A(1-1) A.f(1-) A.R(1-1)", "y.g(1) p.C(2) run(1) h(0)"},
		{"a.kt", `const val K = 1
class A(val a: Int, b: Int = 1) {
    constructor(s: String) : this(1) {}
    fun Foo.f(a: Int = 1, vararg b: T): Int {
        x?.z { 1 }
        g(1) { 2 }
    }
}
`, "K= A(1-2) new:A.constructor(1-1) Foo.f(0-)", "x.z(1) g(2)"},
		{"A.cs", `class A {
  const int K = 1;
  A(int a) {}
  [Fact] int F<T>(this A a, int b = 1) { x.G<T>(1); y?.H(a: 1); void L(params int[] c) {} }
}`, "A A.K= new:A.A(1-1) A.F(0-2) local:L(0-)", "x.G(1) y.H(1)"},
		{"a.rs", `pub fn f<T>(a: T) -> u8 { T::new(1); x.y(1, 2); g::<T>(); m!(h(1)) }
impl<'a> Tr for Till<'a> { const N: u8 = 1; fn m(&mut self, n: u8) {} }
enum E { A }
`, "f(1-1) Till.N= Till.m(1-1) E E.A=", "T.new(1) x.y(2) g(0) m(1) h(1)"},
		{"a.c", `#define M(a) f(a)
static char *p(int n, ...) { s->f(1); }
void q(void);
struct S { int a; };
struct S s;
`, "M(1-1) p(1-) q(0-0) S s=", "s.f(1)"},
		{"a.cpp", `class A { public: A(int a = 1); int &f(int *a) const; };
void n::A<T>::m() { n::k<int>(); B b(c); }
`, "A new:A.A(0-1) A.f(1-1) A.m(0-0)", "n.k(0)"},
		{"a.php", `<?php
class A { const L = 1; function __construct(private int $a, $b = 1) { $t->f(...$x); A::h(); new C(1); } }
function f(...$a) {}
`, "A A.L= new:A.__construct(1-2) f(0-)", "t.f(-1) A.h(0) C(1)"},
		{"a.rb", `class A < B
  K = 1
  def initialize(a, b = 1, e: 1, &h)
    z 1, 2
    C.new(1, &h)
  end
  def self.ok?; end
end
`, "A A.K= new:A.initialize(1-3) A.ok?(0-0)", "z(2) C(1) C.new(1)"},
	} {
		symbols := mustParse(t, p, c.path, c.source).Symbols()
		var definitions, calls []string
		for _, d := range symbols.Definitions {
			definitions = append(definitions, describeDefinition(d))
		}
		for _, r := range symbols.References {
			if r.Call {
				calls = append(calls, strings.TrimPrefix(fmt.Sprintf("%s.%s(%d)", r.Qualifier, r.Name, r.Arguments), "."))
			}
		}
		expect.Equal(t, "definitions of "+c.path, strings.Join(definitions, " "), c.definitions)
		expect.Equal(t, "calls of "+c.path, strings.Join(calls, " "), c.calls)
	}
}

func TestThePartsOfADefinition(t *testing.T) {
	d := mustParse(t, NewParser(""), "a.ts", `class A {
  n = 1 // Not its comment.
  // Its comment.
  @route({
    path: '/',
  })
  private f(
    a = 'x', // Why.
  ): void {
    g()
  }
}`).Symbols().Definitions[1]
	expect.Equal(t, "f", d, Definition{
		Name: "f", Kind: KindFunction, Owner: "A", Lines: Lines{4, 11}, CommentLine: 3, NameLine: 7,
		Signature: `private f ( a = "x" ) : void`, SignatureLines: Lines{7, 9}, Modifiers: []string{"private"},
		Body: "{\n    g()\n  }", HasParameters: true, MaxArguments: 1,
	})
}

// Each of these has a shape that could cost the square of its size.
func BenchmarkSymbols(b *testing.B) {
	p := NewParser("")
	for name, source := range map[string]string{
		"many on a line.py": strings.Repeat("#\n", 20_000) + strings.Repeat("a=1;", 20_000),
		"one in another.py": strings.Repeat("a = ", 1500) + "[" + strings.Repeat("b,", 50_000) + "]",
		"long chain.js":     strings.Repeat("a"+strings.Repeat(".b(c)", 900)+"\n", 20),
		"many arguments.js": "f(" + strings.Repeat("() => a,", 20_000) + ")",
	} {
		tree := mustParse(b, p, name, source)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				tree.Symbols()
				tree.Tokens()
			}
		})
	}
}
