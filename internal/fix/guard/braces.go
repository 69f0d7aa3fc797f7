package guard

import (
	"regexp"
	"strings"
)

var (
	controlHead = regexp.MustCompile(`\b(?:if|for|for await|while|switch|catch|try|synchronized)\s*\(`)
	deadHead    = regexp.MustCompile(`^(?:if|while)\s*\(\s*(?:false|0|!true)\s*(?:\)|&&)`)
	bareHead    = regexp.MustCompile(`(?:\b(?:else|try|catch|finally|do)|[;{}:])$`)

	scriptTest = regexp.MustCompile(`(?:^|[^.\w$])((?:[xf]?it|x?test|specify|t\.test)` +
		`(?:\.(?:only|skip|todo|skipIf|runIf|each|for|concurrent|serial|failing|fails))*)\s*\(`)
	scriptAssert = regexp.MustCompile(`(?:^|[^\w$])((?:assert|expect)\w*(?:\.\w+)*\s*[(<]|should[.(]|` +
		`(?:(?:deep|not|notDeep)?(?:[sS]trict)?[eE]qual|ok|throws|rejects|doesNotThrow|fail)\(|` +
		`t\.(?:is|not|true|false|truthy|falsy|like|regex|snapshot|throwsAsync)\(|throw\s+new\b)`)
	scriptSkip = regexp.MustCompile(`\b(?:it|test|describe|suite|context|specify|t|ctx|this)(?:\.\w+)*` +
		`(?:\.(?:skip|only|todo|skipIf|runIf|failing|fails|fixme)\b|\[\s*['"])|` +
		`(?:^|[^.\w])(?:xit|xtest|xdescribe|xcontext|fit|fdescribe)\s*\(\s*['"\x60]|\bprocess\.exit\(\s*0?\s*\)|` +
		`\b(?:it|test|describe|suite)\(\s*['"\x60] *['"\x60]\s*,\s*\{[^{}]*\b(?:skip|only|todo)\b|` +
		`\bfunction\s+(?:it|test|describe|expect|assert)\s*\(|` +
		`(?:^|[^.\w])(?:it|test|describe|expect|assert(?:\.\w+)?)\s*=\s*(?:function\b|\([^()]*\)\s*=>)`)

	javaTest   = regexp.MustCompile(`@(?:\w+\.)*(?:Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate)\b`)
	javaMethod = regexp.MustCompile(`(@[\w.]*)?([\pL\w$]+)\s*\(`)
	javaAssert = regexp.MustCompile(`\b(assert\b|(?:assert|verify|expect|andExpect|check)\w*\s*\(|fail\s*\(|` +
		`expected(?:Exceptions)?\s*=[^=]|throw\s+new\s+Assertion)`)
	javaSkip = regexp.MustCompile(`@(?:\w+\.)*(?:Disabled\w*|Enabled\w+|Ignore)\b|` +
		`\b(?:assume\w+|assumingThat|Assumptions\.abort|System\.exit)\s*\(|@Test\s*\([^)]*\benabled\s*=\s*false|` +
		`\bnew\s+(?:Skip|TestAborted)Exception|\bcatch\s*\(\s*AssertionError|@Test\s+(?:private|static)\b`)
)

// braceBlocks finds the blocks of JavaScript or Java. A brace that no control
// statement accounts for is taken to be a function's.
func braceBlocks(code string) []block {
	var blocks []block
	controlled := map[int]bool{}
	for _, head := range matches(code, controlHead) {
		body := len(code) - len(strings.TrimLeft(code[closing(code, head.end-1):], " \t\r\n"))
		controlled[body] = true
		if deadHead.MatchString(code[head.start:body]) {
			blocks = append(blocks, block{span: span{body, statementEnd(code, body, "\n;")}, dead: true})
		}
	}
	for i := range len(code) {
		if code[i] == '{' {
			head := strings.TrimRight(code[:i], " \t\r\n")
			function := !controlled[i] && !bareHead.MatchString(head[max(0, len(head)-10):])
			blocks = append(blocks, block{span: span{i, closing(code, i)}, function: function})
		}
	}
	return blocks
}

func readScript(source string) outline {
	text, code := mask(source, scriptStyle)
	o := outline{
		text: text, blocks: braceBlocks(code), skips: matches(code, scriptSkip),
		asserts: statements(code, scriptAssert, "\n;"), returns: statements(code, returnKeyword, "\n;"),
	}
	for _, m := range scriptTest.FindAllStringSubmatchIndex(code, -1) {
		open := m[1] - 1
		end := closing(code, open)
		if strings.HasPrefix(code[end:], "(") { // As in test.each(table)(name, body).
			open, end = end, closing(code, end)
		}
		name := strings.Trim(text[open+1:statementEnd(code, open+1, ",")], " \t\r\n'\"`")
		o.tests = append(o.tests, test{span: span{m[0], end}, name: name})
	}
	return o
}

func readJava(source string) outline {
	text, code := mask(source, cStyle)
	o := outline{
		text: text, blocks: braceBlocks(code), skips: matches(code, javaSkip),
		asserts: statements(code, javaAssert, ";"), returns: statements(code, returnKeyword, ";"),
	}
	for _, mark := range matches(code, javaTest) {
		for at := mark.start; ; {
			m := javaMethod.FindStringSubmatchIndex(code[at:])
			if m == nil {
				break
			}
			name := code[at+m[4] : at+m[5]]
			at = closing(code, at+m[1]-1)
			if m[2] < 0 { // These were a method's parameters, and not an annotation's arguments.
				body := at + max(0, strings.IndexByte(code[at:], '{'))
				o.tests = append(o.tests, test{span: span{mark.start, closing(code, body)}, name: name})
				break
			}
		}
	}
	return o
}
