package secret

import (
	"regexp"
	"strings"
)

var kubernetesEntry = regexp.MustCompile(`^[\w.-]+: +["']?[A-Za-z0-9+/]{10,}=*["']?$`)

// addSiblings adds the entries that follow one in the data of a Kubernetes secret. The rule matches only the first.
func (s *scanner) addSiblings(r *rule, first span) {
	line := s.line(first.from)
	indent := s.text[line.from:first.from]
	for n := s.lineOf(first.from); n < len(s.lineStarts)-1; n++ {
		line = s.line(s.lineStarts[n])
		entry, ok := strings.CutPrefix(s.text[line.from:line.to], indent)
		if !ok || indent == "" || len(s.found) >= maxExamined {
			return
		} else if kubernetesEntry.MatchString(entry) {
			s.add(r, line, span{line.from + len(indent), line.to})
		}
	}
}
