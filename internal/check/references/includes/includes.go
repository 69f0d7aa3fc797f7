// Package includes describes to package symbols the languages in which only the files that a file names are followed:
// C and C++, Ruby, and PHP.
package includes

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"sotto/internal/check/references/snapshot"
	"sotto/internal/check/references/symbols"
	"sotto/internal/source/syntax"
)

var (
	rubyRequire = regexp.MustCompile(`^require_relative[ (]+["']([\w./-]+)["']\)?$`)
	phpRequire  = regexp.MustCompile(`^require(?:_once)?[ (]*__DIR__ *\. *["']/([\w./-]+)["']\)?;$`)
	cInclude    = regexp.MustCompile(`^# *include *"([^"]+)"`)
)

// Languages returns the descriptions.
func Languages() []*symbols.Language {
	return []*symbols.Language{
		language("c h cc cpp cxx hh hpp hxx", cInclude, findHeader),
		language("rb rake", rubyRequire, func(side *snapshot.Side, from, name string) symbols.Answer {
			return findBeside(side, from, strings.TrimSuffix(name, ".rb")+".rb")
		}),
		language("php", phpRequire, findBeside),
	}
}

type finder func(side *snapshot.Side, from, name string) symbols.Answer

// language follows the statements that match a pattern, whose first group names a file.
func language(extensions string, statement *regexp.Regexp, find finder) *symbols.Language {
	return &symbols.Language{
		Extensions: strings.Fields(extensions), FilesOnly: true,
		Read: func(f *symbols.File, root syntax.Node) {
			for _, n := range unconditional(root) {
				if match := statement.FindStringSubmatch(strings.TrimSpace(n.Text())); match != nil {
					f.Import(match[1], n)
				}
			}
		},
		ModuleWords: func(name string) []string {
			return []string{strings.TrimSuffix(path.Base(name), path.Ext(name))}
		},
		Rules: func(r *symbols.Resolver) symbols.Rules { return rules{r.Side, find} },
	}
}

// unconditional returns a file's top-level statements, with those within a header's include guard.
func unconditional(root syntax.Node) []syntax.Node {
	statements := symbols.Parts(root)
	if len(statements) == 1 && strings.HasPrefix(statements[0].Text(), "#ifndef") {
		return symbols.Parts(statements[0])
	}
	return statements
}

func findBeside(side *snapshot.Side, from, name string) symbols.Answer {
	if file := path.Join(path.Dir(from), name); side.Has(file) {
		return symbols.Found(&symbols.Symbol{Path: file})
	}
	return symbols.Absent()
}

// systemHeaders lists those that projects keep a copy of until they can rely on the system's.
const systemHeaders = "getopt.h stdint.h inttypes.h stdbool.h unistd.h dirent.h string.h strings.h time.h math.h " +
	"assert.h error.h errno.h memory.h regex.h zlib.h sqlite3.h config.h version.h"

// findHeader takes any folder to be on the include path, since only the build knows which are.
func findHeader(side *snapshot.Side, from, name string) symbols.Answer {
	if a := findBeside(side, from, name); !a.Missing {
		return a
	}
	tail := strings.TrimLeft(path.Clean(name), "./")
	if found := side.Ending(tail); len(found) > 0 {
		return symbols.Found(&symbols.Symbol{Path: found[0]})
	}
	isTemplate := func(ending string) bool { return len(side.Ending(path.Base(tail)+ending)) > 0 }
	if symbols.Among(systemHeaders, tail) || slices.ContainsFunc([]string{".in", ".cmake"}, isTemplate) {
		return symbols.Answer{}
	}
	return symbols.Absent()
}

type rules struct {
	side *snapshot.Side
	find finder
}

func (r rules) Import(from, name string) symbols.Answer    { return r.find(r.side, from, name) }
func (rules) Child(*symbols.Symbol, string) symbols.Answer { return symbols.Answer{} }
func (rules) Global(*symbols.File, string) symbols.Answer  { return symbols.Answer{} }
