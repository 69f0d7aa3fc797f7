package patch

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"sotto/models"
)

const (
	devNull = "/dev/null"
	// maxSplits bounds the search for the gap between two unquoted names.
	maxSplits = 64
)

// unquote decodes a name in C's quotes, and leaves any other as it is. It
// returns "" if the quoting is damaged.
func unquote(name string) string {
	if !strings.HasPrefix(name, `"`) {
		return name
	}
	// strconv would replace raw bytes that are not UTF-8, so they are escaped first.
	var escaped []byte
	for _, b := range []byte(name) {
		if b < utf8.RuneSelf {
			escaped = append(escaped, b)
		} else {
			escaped = fmt.Appendf(escaped, `\%03o`, b)
		}
	}
	plain, _ := strconv.Unquote(string(escaped))
	return plain
}

// splitNames parts the old and new name of a file, either of which may hold
// the separator. The path is empty if no split makes sense.
func splitNames(names, separator string) (oldName, newName, path string) {
	if half := (len(names) - len(separator)) / 2; half > 0 && strings.HasPrefix(names[half:], separator) {
		oldName, newName = unquote(names[:half]), unquote(names[half+len(separator):])
		if a, b := trimGitPrefixes(oldName, newName); a == b && a != "" {
			return oldName, newName, strings.TrimPrefix(b, "./")
		}
	}
	best, at := -1, 0
	for range maxSplits {
		i := strings.Index(names[at:], separator)
		if i < 0 {
			break
		}
		a, b := unquote(names[:at+i]), unquote(names[at+i+len(separator):])
		at += i + len(separator)
		score := len(commonPath(a, b))
		if hasGitPrefixes(a, b) {
			score += len(names)
		}
		if score > best && a != "" && b != "" {
			best, oldName, newName = score, a, b
		}
	}
	if best < 0 {
		return "", "", ""
	}
	return oldName, newName, pathOf(oldName, newName)
}

// pathOf returns a file's path, given its names on both sides of a diff.
func pathOf(oldName, newName string) string {
	if hasGitPrefixes(oldName, newName) {
		_, newName = trimGitPrefixes(oldName, newName)
	} else if common := commonPath(oldName, newName); common != "" {
		newName = common
	} else if newName == "-" || strings.HasPrefix(newName, "/dev/") {
		newName = oldName
	}
	return strings.TrimPrefix(newName, "./")
}

// hasGitPrefixes reports whether the names start with a/ and b/, or with two of
// git's mnemonic prefixes. The same folder on both sides is a real one.
func hasGitPrefixes(a, b string) bool {
	prefixed := func(name string) bool {
		return len(name) > 2 && name[1] == '/' && strings.IndexByte("abciow12", name[0]) >= 0
	}
	return prefixed(a) && prefixed(b) && a[0] != b[0]
}

func trimGitPrefixes(a, b string) (oldPath, newPath string) {
	if hasGitPrefixes(a, b) {
		return a[2:], b[2:]
	}
	return a, b
}

// commonPath returns the longest path that both names end in. What comes
// before it in each is empty, or ends in a slash or a colon.
func commonPath(a, b string) string {
	startsPath := func(name string, n int) bool {
		return n == len(name) || name[len(name)-n-1] == '/' || name[len(name)-n-1] == ':'
	}
	longest := 0
	for n := 1; n <= min(len(a), len(b)) && a[len(a)-n] == b[len(b)-n]; n++ {
		if startsPath(a, n) && startsPath(b, n) {
			longest = n
		}
	}
	return b[len(b)-longest:]
}

// isNull reports whether a --- or +++ line names no file.
func isNull(label string) bool {
	fields := strings.Fields(label)
	return len(fields) > 1 && fields[1] == devNull
}

func statusOf(oldAbsent, newAbsent bool) models.Status {
	switch {
	case oldAbsent:
		return models.StatusAdded
	case newAbsent:
		return models.StatusDeleted
	}
	return models.StatusModified
}
