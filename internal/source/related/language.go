package related

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

type kind int

const (
	function kind = iota
	// maybeFunction starts like a call, and is a definition only if a body or a
	// result type follows its parameters.
	maybeFunction
	class
	// extension holds methods of a type that is defined elsewhere.
	extension
	constant
)

// A language is a programming language, or a family whose files can call one another, such as Java and Kotlin.
type language struct {
	name            string
	extensions      []string
	comment, quotes string
	// packaged is true if the files of a folder see each other's names, and
	// implicitReceiver if a method can be called with nothing in front of it.
	packaged, implicitReceiver bool

	rules []rule
	// patterns holds each rule compiled, once the language has been needed.
	patterns []*regexp.Regexp
}

// A rule is a regular expression for the first line of a definition, with comments and strings masked. NAME stands
// for the group "name". It may also have a group "owner".
type rule struct {
	kind kind
	text string
}

type languages []*language

func newLanguages() languages {
	const (
		modifier = `(?:public|private|protected|internal|static|final|abstract|sealed|partial|override|virtual|` +
			`async|synchronized|default|native|open|data|inline|suspend|readonly|export|declare|extern|unsafe|enum|` +
			`annotation)\s+`
		modifiers = `^\s*(?:@\w+(?:\([^()]*\))?\s+)*(?:` + modifier + `)*`
		modified  = `^\s*(?:@\w+(?:\([^()]*\))?\s+)*(?:` + modifier + `)+`
		generic   = `(?:<[^()]*>)?`
		typeName  = `[\w.:]+` + generic + `[\[\]?]*`
		rustPub   = `^\s*(?:pub(?:\([\w: ]+\))?\s+)?`
	)
	return languages{
		{name: "go", extensions: []string{"go"}, comment: "//", quotes: "\"'`", packaged: true, rules: []rule{
			{function, `^func (?:\((?:\w+ )?\*?(?P<owner>\w+)[^)]*\) )?NAME[(\[]`},
			{function, `^\tNAME\((?:\w+(?:, \w+)* \*?[\w.\[]|[^()]*\) [\w*(\[])`},
			{class, `^type NAME`},
			{constant, `^(?:const|var) NAME`},
			{constant, `^\t(?P<name>[A-Za-z]\w*)(?: +[\w.]+)? += `},
		}},
		{name: "python", extensions: []string{"py", "pyi"}, comment: "#", quotes: `"'`, rules: []rule{
			{function, `^\s*(?:async\s+)?def\s+NAME`},
			{class, `^\s*class\s+NAME`},
			{constant, `^\s*(?P<name>_?[A-Z][A-Z\d_]+)\s*(?::[^=]+)?=[^=]`},
		}},
		{
			name: "script", extensions: strings.Fields("js jsx mjs cjs ts tsx mts cts vue svelte"), comment: "//",
			quotes: "\"'`", rules: []rule{
				{function, modifiers + `function[\s*]+NAME`},
				{class, modifiers + `(?:class|interface|(?:const\s+)?enum|type)\s+NAME\s*(?:[<={]|extends|implements|$)`},
				{function, `^(?:(?:export\s+)?(?:const|let|var)\s+|(?:module\.)?exports\.|(?P<owner>\w+)\.prototype\.|\s+(?:` +
					modifier + `)*)NAME\s*(?::[^=]+)?=\s*(?:async\s*)?(?:function\b|` +
					generic + `\((?:.*\).*=>|[^)]*$)|\w+\s*=>)`},
				{constant, `^(?:export\s+)?(?:const|let|var)\s+NAME`},
				{maybeFunction, `^\s+(?:` + modifier + `)*(?:[gs]et\s+)?\*?NAME\??` + generic + `\(`},
			},
		},
		{
			name: "jvm", extensions: strings.Fields("java kt kts"), comment: "//", quotes: `"'`, packaged: true,
			implicitReceiver: true, rules: []rule{
				{class, modifiers + `(?:class|@?interface|enum|record|object|typealias)\s+NAME`},
				{function, modifiers + `fun\s+(?:<[^()]*>\s+)?(?:(?P<owner>\w+)` + generic + `\.)?NAME\s*\(`},
				{function, modifiers + `(?:<[^()]*>\s+)?` + typeName + `\s+NAME\s*\(`},
				{maybeFunction, `^\s+(?P<name>[A-Z][a-z]\w*)\(`},
				{constant, modifiers + `(?:(?:static\s+final|final\s+static)\s+` + typeName + `|const\s+val)\s+NAME`},
			},
		},
		{
			name: "csharp", extensions: []string{"cs"}, comment: "//", quotes: `"'`, packaged: true, implicitReceiver: true,
			rules: []rule{
				{class, modifiers + `(?:class|interface|enum|record|struct)\s+NAME`},
				{function, modifiers + typeName + `\s+NAME` + generic + `\s*\(`},
				{constant, modified + `(?:const|static\s+readonly)\s+` + typeName + `\s+NAME`},
			},
		},
		{name: "rust", extensions: []string{"rs"}, comment: "//", quotes: `"`, rules: []rule{
			{function, rustPub + `(?:(?:const|async|unsafe|extern\s+\S+)\s+)*fn\s+NAME`},
			{class, rustPub + `(?:struct|enum|trait|type|union)\s+NAME`},
			{extension, `^\s*impl(?:<.*?>)?\s+(?:.*\sfor\s+)?NAME`},
			{constant, rustPub + `(?:const|static)\s+(?:mut\s+)?NAME\s*:`},
		}},
		{
			name: "c", extensions: strings.Fields("c h cc cpp cxx hh hpp hxx"), comment: "//", quotes: `"'`,
			implicitReceiver: true, rules: []rule{
				{function, `^#\s*define\s+NAME\(`},
				{constant, `^#\s*define\s+NAME`},
				{class, `^\s*(?:typedef\s+)?(?:class|struct|enum(?:\s+class)?|union)\s+NAME\s*(?:[:{]|final|$)`},
				{function, `^\s*(?:\w[\w:]*` + generic + `[\s*&]+)+?[*&]*(?:(?P<owner>\w+)::)?NAME\(`},
				{maybeFunction, `^(?:(?P<owner>\w+)::)?NAME\(`},
			},
		},
		{name: "php", extensions: []string{"php"}, comment: "//", quotes: `"'`, rules: []rule{
			{function, modifiers + `function\s+&?NAME`},
			{class, modifiers + `(?:class|interface|trait|enum)\s+NAME`},
			{constant, modifiers + `const\s+NAME`},
		}},
		{name: "ruby", extensions: []string{"rb", "rake"}, comment: "#", quotes: `"'`, implicitReceiver: true, rules: []rule{
			{function, `^\s*(?:private\s+)?def\s+(?:self\.)?NAME`},
			{class, `^\s*(?:class|module)\s+(?:\w+::)*NAME`},
			{constant, `^\s*(?P<name>[A-Z]\w+)\s*=[^=]`},
		}},
	}
}

// of returns a file's language, or nil if there are no rules for it.
func (all languages) of(file string) *language {
	for _, l := range all {
		if !slices.Contains(l.extensions, strings.TrimPrefix(path.Ext(file), ".")) {
			continue
		}
		for _, r := range l.rules[len(l.patterns):] {
			pattern := strings.ReplaceAll(r.text, "NAME", `(?P<name>[\pL_][\pL\w]*)`)
			l.patterns = append(l.patterns, regexp.MustCompile(pattern))
		}
		return l
	}
	return nil
}

// A heading is what the first line of a definition says.
type heading struct {
	kind        kind
	name, owner string
	// end is the offset just after the name.
	end int
}

// heading parses a line of masked code as the start of a definition.
func (l *language) heading(code string) (heading, bool) {
	if len(code) > maxCodeBytes {
		return heading{}, false
	}
	if first := strings.TrimSpace(code); first == "" || isKeyword(wordAt(first, 0)) {
		return heading{}, false
	}
	for rule, p := range l.patterns {
		m := p.FindStringSubmatchIndex(code)
		if m == nil {
			continue
		}
		i := 2 * p.SubexpIndex("name")
		h := heading{kind: l.rules[rule].kind, name: code[m[i]:m[i+1]], end: m[i+1]}
		if i := 2 * p.SubexpIndex("owner"); i > 0 && m[i] >= 0 {
			h.owner = code[m[i]:m[i+1]]
		}
		return h, h.name != "_" && h.name != "function"
	}
	return heading{}, false
}
