package related

import "testing"

// Any text can be in a change, and none may stop a review.
func FuzzSource(f *testing.F) {
	f.Add("class A:\n  def f(self, a='(',\n b): \"\"\"x\\")
	f.Add("func (s *S) f(a <-chan int) {\n\tg(`\n/* \xff")
	f.Add("export class A {\n  f<T>(a: B<T>): void {\n    this.f(1)\n  }\n}")
	f.Add("# T\n## Decision\nUse `a.b()` in **src/**.")
	x := &Index{languages: newLanguages()}
	f.Fuzz(func(t *testing.T, text string) {
		parseRecord("a.md", text)
		for _, l := range x.languages {
			s := newSource("a", x.languages.of("a."+l.extensions[0]), text)
			for i, code := range s.code {
				if len(code) != len(s.lines[i]) {
					t.Fatalf("%s: masking moved offsets in %q", l.name, s.lines[i])
				}
				l.isolatedHeading(code)
				if d, ok := s.definitionAt(i); ok {
					d.constructor().text()
					if u, ok := s.useAt(i, d.name); ok {
						u.linkTo(d)
					}
				}
			}
		}
	})
}
