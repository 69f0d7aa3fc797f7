package patch

import "strings"

const escape = "\x1b"

// A cursor is a place in the text, at the start of a line. To look ahead, copy it.
type cursor struct {
	raw    string // this line, without its line feed
	rest   string // the lines after it
	number int
	done   bool
	margin string // the indentation or mail quoting in front of the patch
}

func (c *cursor) advance() {
	c.number++
	c.done = c.rest == ""
	c.raw, c.rest, _ = strings.Cut(c.rest, "\n")
}

// next returns the place one line on.
func (c *cursor) next() *cursor {
	n := *c
	n.advance()
	return &n
}

// clean returns the line without colours, carriage returns, a pager's opening
// codes or the byte order mark that joining two files leaves. It suits any line
// but those of a hunk.
func (c *cursor) clean() string {
	line := strings.TrimRight(stripColours(c.raw), "\r")
	if strings.HasPrefix(line, escape) {
		line = line[strings.LastIndexByte(line, '\r')+1:]
	}
	return strings.TrimPrefix(line, "\ufeff")
}

// text returns the clean line without the patch's margin.
func (c *cursor) text() string {
	text, _ := cutMargin(c.clean(), c.margin)
	return text
}

// split parts the clean line into whatever could be a margin, and the rest.
func (c *cursor) split() (margin, text string) {
	line := c.clean()
	text = strings.TrimLeft(line, " \t>")
	return line[:len(line)-len(text)], text
}

func (c *cursor) startsWith(prefix string) bool {
	return strings.HasPrefix(c.text(), prefix)
}

func (c *cursor) blank() bool {
	return strings.TrimSpace(c.text()) == ""
}

// pastBlanks returns the first place, from this one on, that is not blank.
func (c *cursor) pastBlanks() cursor {
	n := *c
	for !n.done && n.blank() {
		n.advance()
	}
	return n
}

// cutMargin reports whether the line has the margin. On a line that holds
// nothing else, the margin's trailing spaces may be missing.
func cutMargin(line, margin string) (string, bool) {
	if text, ok := strings.CutPrefix(line, margin); ok {
		return text, true
	}
	if strings.TrimRight(line, " \t") == strings.TrimRight(margin, " \t") {
		return "", true
	}
	return line, false
}

// stripColours removes the escape sequences that set a colour or clear the
// rest of the line.
func stripColours(line string) string {
	before, after, found := strings.Cut(line, escape+"[")
	if !found {
		return line
	}
	var b strings.Builder
	for ; found; before, after, found = strings.Cut(after, escape+"[") {
		b.WriteString(before)
		if end := strings.TrimLeft(after, "0123456789;:"); end != "" && (end[0] == 'm' || end[0] == 'K') {
			after = end[1:]
		} else {
			b.WriteString(escape + "[")
		}
	}
	b.WriteString(before)
	return b.String()
}

// A decoration is what a terminal, an editor or a mail program added to each line of a hunk. It
// is read off the hunk's header, which has no colours or carriage returns of its own.
type decoration struct {
	returns  int
	coloured bool
	margin   string
}

func (c *cursor) decoration() decoration {
	return decoration{
		returns:  len(c.raw) - len(strings.TrimRight(c.raw, "\r")),
		coloured: strings.Contains(c.raw, escape),
		margin:   c.margin,
	}
}

// strip returns a line as diff wrote it, and whether it had the margin.
func (c decoration) strip(line string) (string, bool) {
	for i := 0; i < c.returns && strings.HasSuffix(line, "\r"); i++ {
		line = line[:len(line)-1]
	}
	if c.coloured || strings.HasPrefix(line, escape) { // Nothing of the file's own comes before the sign.
		line = stripColours(line)
	}
	return cutMargin(line, c.margin)
}
