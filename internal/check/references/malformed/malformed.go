// Package malformed finds the files that a change has left unable to be parsed.
//
// Go, JSON, YAML and TOML are read by parsers that know the whole of each. The other languages are read by grammars
// that lack some valid syntax, so their errors count only with a mistake that no version of the language allows.
package malformed

import (
	"bytes"
	"errors"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/version"
	"path"
	"regexp"
	"runtime"
	"strings"

	"sotto/internal/check/references/snapshot"
	"sotto/internal/source/pathkind"
	"sotto/internal/source/syntax"
	"sotto/internal/source/tomlfile"
	"sotto/models"
)

// An Error says why a file does not parse.
type Error struct {
	// Format is the name of the file's language.
	Format string
	// Line is 0 if it is not known.
	Line    int
	Message string
}

// Check returns the error that a change has put in a file, or nil.
func Check(p *snapshot.Pair, f models.File) *Error {
	format, parse := parserFor(p, f)
	if parse == nil || snapshot.IsSample(f.Path) || !p.HasTimeFor(f.Path) {
		return nil
	}
	from, text := snapshot.OldPath(f), p.New.Read(f.Path)
	if text == nil || bytes.HasPrefix(text, []byte("version https://git-lfs")) || f.NewMode == "120000" {
		return nil
	}
	// A new file has no earlier version to show that it is meant to parse.
	kind := pathkind.Of(f.Path)
	if path.Ext(from) != path.Ext(f.Path) &&
		(kind == pathkind.Docs || kind == pathkind.Test && !pathkind.IsTestFile(f.Path)) {
		return nil
	}
	err := parse(f.Path, text)
	if err == nil {
		return nil
	}
	if from != "" && path.Ext(from) == path.Ext(f.Path) {
		if old := p.Old.Read(from); old == nil || parse(from, old) != nil {
			return nil
		}
	}
	if err.Format = format; err.Message == "" {
		p.Skipped[f.Path] = "it has an error, or syntax that the grammar lacks"
		return nil
	}
	return err
}

// parserFor returns the name of a file's format, and its parser. An Error with no message is not certain.
func parserFor(p *snapshot.Pair, f models.File) (string, func(name string, text []byte) *Error) {
	if format, parse := dataFormat(f.Path); parse != nil {
		return format, func(name string, text []byte) *Error {
			if snapshot.NestsTooDeeply(text) {
				p.Skipped[name] = "it is nested too deeply"
				return nil
			}
			if format == "TOML" && tomlfile.TooLarge(text) {
				p.Skipped[name] = "it has too many keys"
				return nil
			}
			err := parse(name, text)
			switch {
			case err == nil:
				return nil
			case strings.Contains(err.Message, "exceeded max depth"):
				p.Skipped[name] = "it is nested too deeply"
				return nil
			case isTemplate(text) && (format != "YAML" || !tagsAreText(p, f)):
				return nil
			default:
				return err
			}
		}
	}
	switch language := syntax.LanguageOf(f.Path); language {
	case syntax.Go:
		return "Go", func(name string, text []byte) *Error { return parseGo(p, name, text) }
	case "", syntax.C, syntax.CPP: // A macro can stand for any text.
		return "", nil
	default:
		return languageName(language), func(name string, text []byte) *Error { return parseSource(p, name, text) }
	}
}

// tagsAreText reports whether a YAML file parsed with its tags before the change, and the change wrote none. They are
// then part of its values, as is "pattern={{version}}" in a workflow.
func tagsAreText(p *snapshot.Pair, f models.File) bool {
	for line := range models.Lines(f.Hunks) {
		if line.Kind == models.LineAdded && isTemplate([]byte(line.Text)) {
			return false
		}
	}
	from := snapshot.OldPath(f)
	if from == "" {
		return false
	}
	old := p.Old.Read(from)
	return old != nil && parseYAML(from, old) == nil
}

func languageName(language syntax.Language) string {
	switch language {
	case syntax.JavaScript:
		return "JavaScript"
	case syntax.TypeScript, syntax.TSX:
		return "TypeScript"
	case syntax.CSharp:
		return "C#"
	case syntax.PHP:
		return "PHP"
	default:
		return strings.ToUpper(string(language[:1])) + string(language[1:])
	}
}

var (
	goDirective = regexp.MustCompile(`(?m)^go +(\d+\.\d+)`)
	goLiteral   = regexp.MustCompile("(?s)found [\"`].*")
)

func parseGo(p *snapshot.Pair, name string, text []byte) *Error {
	positions := token.NewFileSet()
	_, err := parser.ParseFile(positions, name, text, parser.SkipObjectResolution)
	list, ok := errors.AsType[scanner.ErrorList](err)
	if !ok || len(list) == 0 || strings.Contains("/"+name, "/_") || bytes.Contains(text, []byte("//go:build ignore")) {
		return nil
	}
	first := list[0]
	e := &Error{Line: 1 + bytes.Count(text[:min(first.Pos.Offset, len(text))], []byte("\n")), Message: first.Msg}
	e.Message = goLiteral.ReplaceAllString(e.Message, "found a string") // It could be part of a secret.
	match := goDirective.FindSubmatch(p.New.Read(p.New.Nearest(name, "go.mod")))
	isNewer := match != nil && version.Compare("go"+string(match[1]), version.Lang(runtime.Version())) > 0
	if strings.Contains(first.Msg, "max nesting depth") || isNewer && !strings.Contains(first.Msg, "EOF") {
		e.Message = ""
	}
	return e
}
