package related

import (
	"math"
	"strings"
)

// maxSignatureLines is how far a signature or a call is followed.
const maxSignatureLines = 60

// A definition is a function, type or constant in a file.
type definition struct {
	heading
	in *source
	// first and last index the lines of the signature.
	first, last int
	// signature leaves out spacing and comments.
	signature string
	// minArguments and maxArguments apply to a function.
	minArguments, maxArguments int
}

func (d definition) takes(arguments int) bool {
	return arguments >= d.minArguments && arguments <= d.maxArguments
}

// definitionAt returns the definition that starts on a line, unless it is local
// to a function. A constructor goes by the name of its class.
func (s *source) definitionAt(line int) (definition, bool) {
	h, ok := s.lang.heading(s.code[line])
	if !ok || h.kind == extension {
		return definition{}, false
	}
	d := definition{heading: h, in: s, first: line, maxArguments: math.MaxInt}
	if !d.readSignature() {
		return definition{}, false
	}
	if outer, ok := s.enclosing(line); ok && d.owner == "" {
		if outer.kind == function || outer.kind == maybeFunction {
			return definition{}, false
		}
		if d.kind != class {
			d.owner = outer.name
		}
	}
	if d.owner != "" && (d.name == d.owner || oneOf(d.name, "__init__", "constructor", "initialize", "__construct")) {
		d.name, d.owner = d.owner, ""
	}
	return d, true
}

// enclosing returns the nearest definition that a line is indented under.
func (s *source) enclosing(line int) (heading, bool) {
	depth := indent(s.code[line])
	for i := line - 1; i >= 0 && depth > 0; i-- {
		code := s.code[i]
		n := indent(code)
		// Neither the end of a long signature, a lone brace nor a label starts a block of its own.
		if n >= depth || n == len(code) || strings.IndexByte("){#]>\x01", code[n]) >= 0 ||
			oneOf(code[n:], "public:", "private:", "protected:", "where") {
			continue
		}
		if h, ok := s.lang.heading(code); ok {
			return h, true
		}
		depth = n
	}
	return heading{}, false
}

// textFrom returns the code and the text from the start of a line, for as far as a
// signature may reach.
func (s *source) textFrom(line int) (code, text string) {
	end := min(len(s.code), line+maxSignatureLines)
	return strings.Join(s.code[line:end], "\n"), strings.Join(s.lines[line:end], "\n")
}

// readSignature fills in d's signature and last line. It reports false for a call that looked like a definition.
func (d *definition) readSignature() bool {
	code, text := d.in.textFrom(d.first)
	end := len(d.in.code[d.first])
	if open := strings.IndexByte(code[d.end:end], '('); d.kind != constant && open >= 0 {
		parameters, closed := splitList(code, d.end+open, true)
		after := strings.TrimSpace(code[closed:])
		if d.kind == maybeFunction && !strings.HasPrefix(after, "{") && !strings.HasPrefix(after, ":") {
			return false
		}
		if d.kind != class {
			d.kind = function
			d.countArguments(parameters)
		}
		end = closed + startOfBody(code[closed:], d.in.lang)
	} else if d.kind != constant {
		end = d.end + startOfBody(code[d.end:], d.in.lang)
	}
	d.last = d.first + strings.Count(code[:end], "\n")
	var signature []byte
	for i := range end {
		if code[i] == inString || code[i] > ' ' {
			signature = append(signature, text[i])
		}
	}
	d.signature = strings.NewReplacer(",)", ")", ",}", "}", "'", `"`).Replace(strings.TrimSuffix(string(signature), ";"))
	if d.in.lang.name == "go" && d.owner != "" {
		_, d.signature, _ = strings.Cut(d.signature, ")") // Callers do not see the receiver's name.
	}
	return true
}

// startOfBody returns where the rest of a signature ends, within its line.
func startOfBody(rest string, lang *language) int {
	rest, _, _ = strings.Cut(rest, "\n")
	marks := []string{" {", "=>", ";"}
	switch lang.name {
	case "python":
		marks = []string{":"}
	case "jvm":
		marks = append(marks, " = ")
	}
	if strings.HasPrefix(rest, "{") {
		return 0
	}
	for _, mark := range marks {
		rest, _, _ = strings.Cut(rest, mark)
	}
	return len(rest)
}

func (d *definition) countArguments(parameters []string) {
	d.maxArguments = 0
	for i, p := range parameters {
		name, _, _ := strings.Cut(p, ":")
		isReceiver := i == 0 && oneOf(strings.TrimLeft(strings.TrimPrefix(name, "&mut "), "&"), "self", "cls")
		switch {
		case p == "*", p == "/", p == "void", isReceiver:
		case strings.Contains(p, "..."), strings.HasPrefix(p, "*"), oneOf(wordAt(p, 0), "vararg", "params"):
			d.maxArguments = math.MaxInt32
		case strings.Contains(strings.ReplaceAll(p, "=>", ""), "="), strings.Contains(p, "?:"):
			d.maxArguments++
		default:
			d.minArguments++
			d.maxArguments++
		}
	}
}

// splitList returns the items in the brackets that open at an offset, and the
// offset after them. Only in parameters can angle brackets be told from operators.
func splitList(code string, open int, parameters bool) (items []string, end int) {
	depth, angles, start := 0, 0, open+1
	add := func(end int) {
		if item := strings.TrimSpace(code[start:end]); item != "" {
			items = append(items, item)
		}
		start = end + 1
	}
	for i := open; i < len(code); i++ {
		switch c := code[i]; {
		case c == '(', c == '[', c == '{':
			depth++
		case c == ')', c == ']', c == '}':
			depth--
			if depth == 0 {
				add(i)
				return items, i + 1
			}
		case c == '<' && parameters && isWordByte(code[i-1]) && !strings.HasPrefix(code[i:], "<-"):
			angles++
		case c == '>' && angles > 0:
			angles--
		case c == ',' && depth == 1 && angles == 0:
			add(i)
		}
	}
	return items, len(code)
}
