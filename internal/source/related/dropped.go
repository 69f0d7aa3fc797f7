package related

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"sotto/internal/source/codeline"
	"sotto/internal/source/pathkind"
	"sotto/models"
)

// The kinds of name that a change can drop, as a snippet's reason calls them.
const (
	kindColumn   = "column"
	kindTable    = "table"
	kindKey      = "key"
	kindRoute    = "route"
	kindFlag     = "flag"
	kindVariable = "variable"
	kindField    = "field"
)

// maxExaminedLines is how many of a file's changed lines are examined for dropped names.
const maxExaminedLines = 1000

// A dropped is a name that the change takes out of one file, and that other text may still rely on.
type dropped struct {
	cause
	kind string
	// owner is the table of a column, the type of a field or the parent of a key, if that is known.
	owner string
	// renamed is true if a line has another name in its place, and read if its line only read it.
	renamed, read bool
}

var (
	quotedName = regexp.MustCompile("[\"'`]\\^?((?:--|/)?[A-Za-z][\\w./:-]*)([{<(*$][^\"'`\\s]*)?[\"'`]")
	configKey  = regexp.MustCompile(`^\s*(?:- |export |ENV |ARG )?["']?([A-Za-z_][\w.-]*)["']?\s*(?::(?:\s|$)|[:?]?=)|` +
		`^(?:ENV|ARG) +(\w+)|^(?:variable|output) +"([\w-]+)"`)
	environment = regexp.MustCompile(`\benv\.([A-Z]\w+)|\$\{?([A-Z][A-Z0-9]*_\w+)`)
	// flagDefinition matches the definition of a flag whose name is given without its dashes.
	flagDefinition = regexp.MustCompile(`(?i)(?:flags?(?:\(\))?\.\w+\((?:&[\w.]+, *)?|\blong *[(=] *)"([a-z][\w-]+)"`)
	// typeHeading matches the line that starts a list of fields, in code or in a schema.
	typeHeading = regexp.MustCompile(`\btype (\w+)(?:\[.*\])? struct\b|(?i:create table (?:if not exists )?)\W?(\w+)|` +
		`^\s*(?:[a-z]+(?:\(\w+\))? )*(?:struct|class|interface|enum|model|message|record|type|input) (\w+)`)
	// member matches the declaration of a field whose name comes last, and firstWord that of any other.
	member = regexp.MustCompile(`^\s*(?:[\w<>\[\],.?*&:]+\s+)*?[*&$]?(\w+)[?!]?(?:\[\w*\])?` +
		`(?:: |\s*(?:[;=]|\{ *get|,?$))`)
	firstWord  = regexp.MustCompile(`^\s*["` + "`" + `]?(\w+)["` + "`" + `]?(?:,?$|\s+[^\s(=:])`)
	ownField   = regexp.MustCompile(`^\s*(?:self\.|this\.|\$this->|@)(\w+)\s*(?::[^=]+)?=[^=]`)
	importLine = regexp.MustCompile(`^\s*(?:import|from|#\s*include|use|using|package)\b|\brequire\w*[( ]|\bfrom ["']|` +
		`^\s*(?:[\w.]+ )?"[\w./-]+"$`)
	upperName = regexp.MustCompile(`^[A-Z][A-Z0-9_]+$`)
)

// droppedByRemoval returns the names that a file's removed lines define or read, and its added lines lack.
// All is the whole file as one hunk.
func droppedByRemoval(file string, all []models.Line) (found []dropped) {
	added := textOf(models.File{Hunks: []models.Hunk{{Lines: all}}}, models.LineAdded)
	kept := map[string]bool{}
	for _, line := range added {
		kept[codeline.Squeeze(plainText(line))] = true
	}
	isConfig, examined := isConfigFile(file), 0
	parents := []string{""} // The lines that the current one is indented under.
	for i, l := range all {
		line := plainText(l.Text)
		if l.Kind == models.LineAdded || strings.Trim(line, " \t{") == "" || isComment(line) {
			continue
		}
		for len(parents) > 1 && indent(parents[len(parents)-1]) >= indent(line) {
			parents = parents[:len(parents)-1]
		}
		parent := parents[len(parents)-1]
		parents = append(parents, line)
		if l.Kind != models.LineRemoved || len(line) > maxMatchBytes || kept[codeline.Squeeze(line)] {
			continue
		}
		for _, d := range namesIn(file, line, parent, isConfig) {
			if !d.isAmong(found) && !anyLineHas(added, d.name) {
				d.path, d.lines, d.renamed = file, []lineID{{l.Kind, l.Number}}, isRenamed(line, d.name, all[i:])
				found = append(found, d)
			}
		}
		if examined++; examined == maxExaminedLines || len(found) >= maxNamesOfFile {
			break
		}
	}
	return found
}

// isAmong reports whether d says nothing that one of the others does not.
func (d dropped) isAmong(others []dropped) bool {
	return slices.ContainsFunc(others, func(o dropped) bool { return o.name == d.name && (d.read || !o.read) })
}

// isConfigFile reports whether a file's lines set keys or environment variables.
func isConfigFile(file string) bool {
	name := strings.ToLower(path.Base(file))
	return pathkind.Of(name) == pathkind.Config && !oneOf(path.Ext(name), ".html", ".xml") ||
		strings.Contains(name, ".env") || strings.Contains(name, "dockerfile") || name == "makefile" ||
		oneOf(path.Ext(name), ".sh", ".bash", ".tf", ".mk")
}

// namesIn returns the names in a line that other files could depend on.
func namesIn(file, line, parent string, isConfig bool) (found []dropped) {
	add := func(kind, name, owner string, read bool) {
		if upperName.MatchString(name) && kind == kindKey {
			kind = kindVariable
		}
		if name != "" && !isCommonName(strings.TrimLeft(name, "-/")) && !isKeyword(name) {
			found = append(found, dropped{cause: cause{name: name}, kind: kind, owner: owner, read: read})
		}
	}
	if isConfig {
		add(kindKey, captured(configKey, line), captured(configKey, parent), false)
	} else if name, owner := fieldIn(file, line, parent); name != "" {
		add(kindField, name, owner, false)
	} else if parent == "" && languageOf(file) != nil && upperName.MatchString(captured(member, line)) {
		add(kindVariable, captured(member, line), "", false)
	}
	add(kindVariable, captured(environment, line), "", true)
	if name := captured(flagDefinition, line); name != "" {
		add(kindFlag, "--"+name, "", false)
	}
	if isConfig || importLine.MatchString(line) {
		return found
	}
	for _, m := range quotedName.FindAllStringSubmatch(line, -1) {
		kind, name := kindKey, m[1]
		switch {
		case strings.HasPrefix(name, "--"):
			kind = kindFlag
		case strings.Contains(name, "/") && (name[0] == '/' || routeDefinition.MatchString(line)):
			name, _, _ = strings.Cut(name, ":")
			kind, name = kindRoute, strings.TrimRight(name, "/")
		case m[2] != "":
			continue
		}
		add(kind, name, "", !defines(line, name))
	}
	return found
}

// fieldIn returns the field that a line declares and the type that has it, given the line that it is indented under.
func fieldIn(file, line, parent string) (name, owner string) {
	if name := captured(ownField, line); name != "" {
		return name, ""
	}
	if owner = captured(typeHeading, parent); owner == "" {
		return "", ""
	}
	return declaredField(file, line), owner
}

// declaredField returns the name that a line declares, supposing that it stands in a type.
func declaredField(file, line string) string {
	if oneOf(path.Ext(file), ".go", ".sql", ".prisma") {
		return captured(firstWord, line)
	}
	return captured(member, line)
}

// captured returns the text of the group that matches, in a pattern with one group for each alternative.
func captured(pattern *regexp.Regexp, text string) string {
	if m := pattern.FindStringSubmatch(text); m != nil {
		return strings.Join(m[1:], "")
	}
	return ""
}

// isRenamed reports whether the added lines that replace a removed one have the same line with a similar name.
func isRenamed(line, name string, rest []models.Line) bool {
	const maxDistance = 50
	name = strings.TrimLeft(name, "-")
	before, after, _ := strings.Cut(line, name)
	before, after = codeline.Squeeze(before), codeline.Squeeze(after)
	for _, l := range rest[:min(len(rest), maxDistance)] {
		if l.Kind == models.LineContext {
			break
		}
		middle, hasStart := strings.CutPrefix(codeline.Squeeze(l.Text), before)
		middle, hasEnd := strings.CutSuffix(middle, after)
		isAlike := slices.ContainsFunc(wordsOf(middle), func(w string) bool { return slices.Contains(wordsOf(name), w) })
		if l.Kind == models.LineAdded && hasStart && hasEnd && isAlike && !strings.ContainsAny(middle, `"'(,`) {
			return true
		}
	}
	return false
}

var (
	// routeDefinition matches a line that gives a route its handler.
	routeDefinition = regexp.MustCompile(`(?i)^\s*(?:[@\[]|#\[|(?:re_)?path\(|url\(|(?:get|post|put|patch|delete) )|` +
		`\b(?:handle(?:func)?|route|add_url_rule|group)\(|\bpath: |` +
		`\b(?:app|router?|r|e|g|mux|server|group)(?:\.|::)(?:get|post|put|patch|delete|all|use)\(`)
	// beforeDefinition and afterDefinition match the text around a name that is given a value or declared.
	beforeDefinition = regexp.MustCompile(`(?i)(?:\b(?:set|put|add|register|define|option|emit|publish)\w*\(\s*` +
		"(?:[\"']-\\w[\"'], *)?[\"'`]|\\b(?:json|yaml|toml|db|env|mapstructure):\"|^(?:ENV|ARG) +)$")
	afterDefinition = regexp.MustCompile("^[\"'`]?\\]?\\??\\s*(?::(?:\\s|$)|=>|[:?]?=(?:[^=]|$))")
)

// defines reports whether a line gives a name its value or its meaning, and does not just read it.
func defines(line, name string) bool {
	at := indexWord(line, name)
	if at < 0 {
		return false
	}
	if strings.Contains(name, "/") {
		return routeDefinition.MatchString(line)
	}
	before := line[:at]
	isCondition := check.MatchString(before) || strings.Contains(before, "case ")
	return beforeDefinition.MatchString(before) || !isCondition && afterDefinition.MatchString(line[at+len(name):])
}
