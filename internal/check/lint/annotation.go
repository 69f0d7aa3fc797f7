package lint

import (
	"cmp"
	"regexp"
	"strings"
)

var (
	// annotation matches a workflow command of GitHub Actions: "::error file=a.go,line=3::message".
	annotation = regexp.MustCompile(`^::(?i:error|warning|notice)(\s.*?)?::(.*)$`)
	// unescape undoes the only escapes that such a command has.
	unescape = strings.NewReplacer("%0D", "\r", "%0A", "\n", "%3A", ":", "%2C", ",", "%25", "%")
)

// parseAnnotation returns the place and the message of an annotation. The file is "" if it names none.
func parseAnnotation(properties, text string) (file, line, message string) {
	values := map[string]string{}
	for property := range strings.SplitSeq(properties, ",") {
		name, value, _ := strings.Cut(strings.TrimSpace(property), "=")
		values[name] = unescape.Replace(value)
	}
	message = unescape.Replace(text)
	if m := placedResult.FindStringSubmatch(message); m != nil && values["file"] == "" {
		return m[1], m[2] + m[3] + m[4], m[5] // Some tools only put a prefix before their usual line.
	}
	if title := values["title"]; !strings.Contains(message, title) {
		message += " (" + title + ")"
	}
	return values["file"], cmp.Or(values["line"], "1"), message
}
