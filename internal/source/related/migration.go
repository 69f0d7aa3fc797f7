package related

import (
	"cmp"
	"iter"
	"regexp"
	"slices"
	"strings"

	"sotto/models"
)

// sqlName matches a name in SQL, with any schema and quotes, and captures its last part.
const sqlName = "(?:[\\w\"`\\[\\]]+\\.)?[\\\\\"`\\[]*(\\w+)[\\\\\"`\\]]*"

var (
	migrationPath = regexp.MustCompile(
		`(?i)(?:^|/)(?:migrations?|migrate|alembic|changelog|flyway|delta)/|(?:^|/)V\d[\d_.]*__|\.(?:up|down)\.sql$`)
	// schemaDump matches the files that a tool writes from the migrations.
	schemaDump   = regexp.MustCompile(`(?:^|/)(?:db/schema\.rb|structure\.sql)$`)
	rollbackPath = regexp.MustCompile(`(?i)(?:^|[/._-])(?:down|rollback|undo)(?:\.\w+$|/)|(?:^|/)U\d[\d_.]*__`)
	// direction matches the line that starts the part of a migration that is applied, or the part that undoes it.
	direction = regexp.MustCompile(`(?i)^\s*(?:--\s*\+?(?:goose |migrate[: ]|!)|(?:[\w.]+[ .])*)` +
		`(?:(up|ups|upgrade|change)|(down|downs|downgrade))\b\s*(?:[(:={]|do\b|$)`)

	sqlDropTable = regexp.MustCompile(`(?i)\b(?:DROP|RENAME)\s+(?:TABLE|VIEW)\s+(?:IF\s+EXISTS\s+)?` + sqlName)
	sqlAlter     = regexp.MustCompile(`(?i)\bALTER\s+TABLE\s+(?:IF\s+EXISTS\s+)?(?:ONLY\s+)?` + sqlName)
	sqlClause    = regexp.MustCompile(`(?i)\b(?:DROP|RENAME|CHANGE)\s+(?:COLUMN\s+)?(?:IF\s+EXISTS\s+)?` + sqlName)
	// schemaCall matches an operation of a library for migrations, such as RemoveField, drop_column or t.rename.
	schemaCall = regexp.MustCompile(`(?i)\b(drop|remove|rename|delete|alter)_?(column|field|reference|table|model)(s?)` +
		`(?:_?if_?exists)?\b|\b(?:t|table)\.(remove|rename)\b|\bSchema::(drop|rename)(?:IfExists)?\b`)
	// argument matches a string or a symbol, with the keyword before it if there is one.
	argument = regexp.MustCompile("(?:(\\w+)\\s*(?:=|:\\s)\\s*)?(?:[\"'`](?:\\w+\\.)?(\\w+)[\"'`]|\\B:(\\w+))")
	// creation matches the text before a name that a migration brings in.
	creation = regexp.MustCompile(`(?i)(?:\b(?:create|add)_?\s*(?:table|view|column|field|model)|\bADD\b|\bTO\b|` +
		`\bnew_\w*name\s*=)[^;]*$`)
)

// droppedByMigration returns the tables and columns that a file's added lines drop or rename.
func droppedByMigration(file models.File) (found []dropped) {
	if rollbackPath.MatchString(file.Path) {
		return nil
	}
	text, numbers := appliedText(file)
	add := func(at int, name, table string) {
		if len(found) == maxNamesOfFile || isRecreated(text[at:], name) {
			return
		}
		line := lineID{models.LineAdded, numbers[strings.Count(text[:at], "\n")]}
		d := dropped{cause: cause{file.Path, name, []lineID{line}}, kind: kindColumn, owner: table}
		if table == name {
			d.kind, d.owner = kindTable, ""
		}
		found = append(found, d)
	}
	for _, m := range sqlDropTable.FindAllStringSubmatchIndex(text, maxNamesOfFile) {
		add(m[0], text[m[2]:m[3]], text[m[2]:m[3]])
	}
	for _, m := range sqlAlter.FindAllStringSubmatchIndex(text, maxNames) {
		table := text[m[2]:m[3]]
		for at, name := range droppedByAlter(table, text[m[1]:]) {
			add(m[1]+at, name, table)
		}
	}
	if migrationPath.MatchString(file.Path) {
		for _, m := range schemaCall.FindAllStringIndex(text, maxNames) {
			table, names := schemaOperation(strings.ToLower(text[m[0]:m[1]]), argumentsOf(text[m[1]:]))
			for _, name := range names {
				add(m[0], name, table)
			}
		}
	}
	return found
}

// droppedByAlter yields, with its offset, each name that the rest of an ALTER TABLE statement drops or renames.
func droppedByAlter(table, rest string) iter.Seq2[int, string] {
	statement, _, _ := strings.Cut(rest[:min(len(rest), maxMatchBytes)], ";")
	statement = sqlAlter.Split(statement+" ", 2)[0]
	return func(yield func(int, string) bool) {
		for _, m := range sqlClause.FindAllStringSubmatchIndex(statement, -1) {
			name := statement[m[2]:m[3]]
			switch strings.ToLower(name) {
			case "to", "as":
				name = table
			case "constraint", "index", "key", "primary", "foreign", "default", "not", "check", "partition", "table":
				continue
			}
			if !yield(m[0], name) {
				return
			}
		}
	}
}

// appliedText returns a file's added lines and their numbers, without comments and what only undoes a migration.
func appliedText(file models.File) (text string, numbers []int) {
	var lines []string
	undoes := false
	for l := range models.Lines(file.Hunks) {
		if len(lines) == maxExaminedLines {
			break
		}
		if m := direction.FindStringSubmatch(l.Text); m != nil {
			undoes = m[2] != ""
		}
		if l.Kind == models.LineAdded && !undoes && !isComment(l.Text) && len(l.Text) <= maxMatchBytes {
			lines, numbers = append(lines, plainText(l.Text)), append(numbers, l.Number)
		}
	}
	return strings.Join(lines, "\n"), numbers
}

// isRecreated reports whether the rest of a migration brings a name back, as when a table is rebuilt.
func isRecreated(rest, name string) bool {
	for line := range strings.Lines(rest) {
		for from := 0; ; from += len(name) {
			at := indexWord(line[from:], name)
			if at < 0 {
				break
			}
			if from += at; creation.MatchString(line[max(0, from-80):from]) {
				return true
			}
		}
	}
	return false
}

// argumentsOf returns the text of the arguments that start a text: up to the closing bracket, or else the line's end.
func argumentsOf(text string) string {
	end := "\n"
	if strings.HasPrefix(text, "(") {
		end = ")"
	}
	arguments, _, _ := strings.Cut(text[:min(len(text), maxMatchBytes)], end)
	return arguments
}

// schemaOperation returns the table that an operation is on, and the names that it drops, which may be the table's.
func schemaOperation(operation, arguments string) (table string, names []string) {
	keywords := map[string]string{}
	for _, m := range argument.FindAllStringSubmatch(arguments, -1) {
		if m[1] == "" {
			names = append(names, m[2]+m[3])
		} else {
			keywords[strings.Join(wordsOf(m[1]), "")] = m[2] + m[3]
		}
	}
	has := func(word string) bool { return strings.Contains(operation, word) }
	if has("alter") && keywords["newcolumnname"] == "" {
		return "", nil
	}
	table = cmp.Or(keywords["modelname"], keywords["tablename"], keywords["table"], keywords["oldtablename"])
	name := cmp.Or(keywords["oldname"], keywords["oldcolumnname"], keywords["columnname"], keywords["name"])
	if has("rename") && len(names) > 1 {
		names = names[:len(names)-1]
	}
	isOnTable := !has("column") && !has("field") && !has("reference") && !has(".")
	switch {
	case isOnTable:
		table = cmp.Or(slices.Concat([]string{name, table}, names)...)
		names = []string{table}
	case name != "":
		names = []string{name}
	case len(names) > 1 && has("_columns"):
		table, names = names[0], names[1:]
	case len(names) > 1 && !has(".") && !has("columns") && !strings.Contains(arguments, "["):
		table, names = names[0], names[1:2] // A third argument is the column's type.
	}
	if has("reference") && len(names) == 1 {
		names[0] += "_id"
	}
	return table, slices.DeleteFunc(names, func(name string) bool { return name == "" })
}
