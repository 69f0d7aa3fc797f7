package fix

import (
	"context"
	"slices"
	"strings"

	"sotto/internal/source/syntax"
)

// placeTest returns the offset in a file at which a new test belongs, and the text to put there. That is the file's
// end, except in Java, where it is the end of the class, and in Rust's source, where it is that of the module of tests.
func placeTest(ctx context.Context, parser *syntax.Parser, name, content, code string) (at int, text string) {
	code = strings.Trim(strings.ReplaceAll(code, "\r\n", "\n"), "\n")
	switch language := syntax.LanguageOf(name); {
	case language == syntax.Python && !strings.HasPrefix(code, " "): // Python's formatters want two blank lines.
		return len(content), "\n\n" + code + "\n"
	case language == syntax.Java && strings.Contains(content, "}"):
		return strings.LastIndex(content, "}"), "\n" + indented(code) + "\n"
	case isRustSource(name) && !strings.HasPrefix(code, "#[cfg(test)]"):
		for _, item := range slices.Backward(rustItems(ctx, parser, name, content)) {
			if item.forTests && item.isModule {
				return item.end - len("}"), "\n" + indented(code) + "\n"
			}
		}
		return len(content), "\n#[cfg(test)]\nmod unit_tests {\n    use super::*;\n\n" + indented(code) + "\n}\n"
	}
	return len(content), "\n" + code + "\n"
}

// indented moves code one level in, unless it is there already, or a string of several lines might change with it.
func indented(code string) string {
	for line := range strings.Lines(code) {
		if strings.Count(line, `"`)%2 == 1 {
			return code
		}
	}
	if strings.TrimLeft(code, " \t") != code {
		return code
	}
	return strings.ReplaceAll("    "+strings.ReplaceAll(code, "\n", "\n    "), "\n    \n", "\n\n")
}
