package guard

import (
	"regexp"
	"strings"
)

var (
	pythonAssert = regexp.MustCompile(`(?:^|[^\w])(assert\b|_?(?:assert|check_|verify_|expect_)\w*\(|` +
		`(?:pytest|self)\.(?:raises|warns|fail\w*)\(|raises\(|raise\s+AssertionError)`)
	pythonSkip = regexp.MustCompile(`\b(?:mark|pytest|unittest)\.(?:skip\w*|xfail|importorskip|exit)\b|` +
		`@(?:skip\w*|xfail)\b|\b(?:skipTest|SkipTest|expectedFailure|__test__|load_tests|os\._exit)\b|` +
		`(?m:^[ \t]*(?:skip|xfail)\(|^(?:sys\.)?exit\()|\bexcept\s+AssertionError|\bsuppress\(AssertionError`)
	pythonHeader    = regexp.MustCompile(`^(?:async\s+)?(def|class)\s+([\pL\w]+)`)
	pythonBase      = regexp.MustCompile(`(?s)^class\s+\w+\(.*Test`)
	pythonTestClass = regexp.MustCompile(`Test|Mixin|\(`)
	pythonRebind    = regexp.MustCompile(`^(?:del\s+([Tt]est[\w.]*)|([Tt]est[\w.]*)\s*=\s*(?:None|lambda)\b)`)
	pythonDead      = regexp.MustCompile(`^(?:if|while)\s+(?:False|0|None|not True)\s*(?::|and\b)`)
)

// A line is a logical line of Python. Its span takes in the lines indented below it.
type line struct {
	span
	code   string
	indent int
	parent *line
}

func pythonLines(code string) []*line {
	var lines []*line
	var last *line
	for i := 0; i < len(code); {
		end := statementEnd(code, i, "\n")
		if own := strings.TrimLeft(code[i:end], " \t\r\ufeff"); own != "" {
			l := &line{span: span{end - len(own), end}, code: own, indent: end - i - len(own), parent: last}
			for l.parent != nil && l.parent.indent >= l.indent {
				l.parent = l.parent.parent
			}
			for p := l.parent; p != nil; p = p.parent {
				p.end = end
			}
			lines = append(lines, l)
			last = l
		}
		i = end + 1
	}
	return lines
}

// scope returns the classes around a line, as "A.B.", and whether a runner looks
// for tests there.
func (l *line) scope() (prefix string, collected bool) {
	for p := l.parent; p != nil; p = p.parent {
		m := pythonHeader.FindStringSubmatch(p.code)
		if m == nil {
			continue
		} else if m[1] == "def" || !pythonTestClass.MatchString(p.code) {
			return "", false
		}
		prefix = m[2] + "." + prefix
	}
	return prefix, true
}

func readPython(source string) outline {
	text, code := mask(source, pythonStyle)
	o := outline{
		text: text, defined: map[string]int{}, skips: matches(code, pythonSkip),
		asserts: statements(code, pythonAssert, "\n;"), returns: statements(code, returnKeyword, "\n;"),
	}
	lines := pythonLines(code)
	for i, l := range lines {
		m := pythonHeader.FindStringSubmatch(l.code)
		if l.end > l.start+len(l.code) || strings.HasPrefix(l.code, "if ") {
			o.blocks = append(o.blocks, block{l.span, m != nil, pythonDead.MatchString(l.code)})
		}
		prefix, collected := l.scope()
		if rebound := pythonRebind.FindStringSubmatch(l.code); rebound != nil && collected {
			o.defined[prefix+rebound[1]+rebound[2]]++
		}
		if m == nil || !collected || m[1] == "def" && !strings.HasPrefix(m[2], "test") {
			continue
		}
		o.defined[prefix+m[2]]++
		s := l.span
		for j := i - 1; j >= 0 && strings.HasPrefix(lines[j].code, "@"); j-- {
			s.start = lines[j].start
		}
		if m[1] == "def" && !strings.Contains(code[s.start:l.start], "fixture") {
			o.tests = append(o.tests, test{
				span: s, name: prefix + m[2], inherits: l.parent != nil && pythonBase.MatchString(l.parent.code),
			})
		}
	}
	return o
}
