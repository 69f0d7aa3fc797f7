package render

// SourceLines makes untrusted code safe for a terminal. Unlike Plain it keeps
// the indentation. It returns at least one line.
func SourceLines(code string) []string {
	if code == "" {
		return []string{""}
	}
	return codeLines(code, tabSpaces)
}
