package javascript

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"sotto/internal/check/references/snapshot"
	"sotto/internal/check/references/symbols"
)

const (
	// endings lists what a specifier may leave out, in the order in which it is tried.
	endings = ".ts .tsx .js .jsx .mjs .cjs .mts .cts .d.ts .json .vue .svelte"
	// variants lists the marks of files between which a bundler chooses.
	variants = "ios android native web browser node coffee res wasm"
)

var (
	// builtModule matches the specifiers of modules that a build or a framework usually provides.
	builtModule = regexp.MustCompile(`(?i)[$+!]|(^|[/._-])(dist|build|out|lib|pkg|gen|generated|node_modules|\.\w+)[/._]`)
	// globalName matches the names that browsers, Node.js and TypeScript provide, and that code often has its own
	// version of until it can rely on theirs.
	globalName = regexp.MustCompile(
		`^(HTML|SVG|CSS|DOM|URL|RTC|Web|Abort|Text|File|Intl|Weak|Readonly|Iter|Async|Promise|` +
			`Request|Response|Header|Buffer|Array|Crypto|Performance|Message|Media|Node$)|(Event|Array|Stream|Observer)$|` +
			`^(Aggregate|Type|Range|Syntax|Suppressed)?Error$|^(Map|Set|Symbol|Object|Date|Blob|FormData|Worker|Element|` +
			`Document|Window|Image|Storage|Cache|Range|Location|Record|Partial|Required|Pick|Omit|Exclude|Extract|Awaited|` +
			`NonNullable|NoInfer|Parameters|ReturnType|Disposable|Temporal|fetch|crypto|performance|process|console|` +
			`structuredClone|queueMicrotask|atob|btoa|(set|clear)(Timeout|Interval|Immediate)|` +
			`(request|cancel)\w+(Frame|Callback)|` +
			`is(NaN|Finite)|parse(Int|Float)|require|module|exports|__dirname|__filename|global(This)?|window|self|document|` +
			`navigator|location|history|localStorage|sessionStorage|expect|describe|it|test|jest|vi)$`,
	)
)

// rules find modules as Node.js, TypeScript and the bundlers do.
type rules struct {
	side    *snapshot.Side
	configs map[string]*config
	// packages holds the repository's own packages, by name.
	packages map[string]manifest
}

func (r *rules) Import(from, specifier string) symbols.Answer {
	if file, _, hasQuery := strings.Cut(specifier, "?"); hasQuery {
		// A bundler makes a module of its own from the file, as with "?raw".
		a := r.Import(from, file)
		if a.Symbol != nil {
			a.Symbol = &symbols.Symbol{Path: a.Symbol.Path}
		}
		return a
	}
	if specifier == "." || specifier == ".." || strings.HasPrefix(specifier, "./") || strings.HasPrefix(specifier, "../") {
		a := r.file(path.Join(path.Dir(from), specifier))
		a.Doubtful = a.Doubtful || a.Missing && builtModule.MatchString(specifier)
		if a.Missing && r.configFor(from).merged {
			return symbols.Answer{}
		}
		return a
	}
	for _, at := range r.configFor(from).expand(specifier) {
		if a := r.file(at); !a.Missing {
			return a
		}
	}
	if entry := r.entryOf(specifier); entry != "" {
		return symbols.Answer{Symbol: symbols.ModuleAt(entry), Doubtful: true}
	}
	if r.side.Pair().Introduces(specifier, func(name, _ string) bool { return path.Base(name) == "package.json" }) {
		return symbols.Answer{}
	}
	return symbols.Absent()
}

// file finds the module that a path stands for.
func (r *rules) file(at string) symbols.Answer {
	stem := at
	if symbols.Among(".js .jsx .mjs .cjs", path.Ext(at)) {
		stem = strings.TrimSuffix(at, path.Ext(at)) // TypeScript's files are imported under the names of their output.
	}
	var found []string
	for _, base := range []string{stem, path.Join(at, "index")} {
		for ending := range strings.FieldsSeq(endings) {
			if r.side.Has(base+ending) && (stem == at || strings.Contains(ending, "ts") || base+ending == at) {
				found = append(found, base+ending)
			}
		}
		if len(found) > 0 {
			break
		}
	}
	if r.side.Has(at) && (len(found) == 0 || path.Ext(at) != "" && stem == at) {
		found = []string{at}
	}
	switch {
	case len(found) == 1:
		return symbols.Found(symbols.ModuleAt(found[0]))
	case len(found) > 1:
		return symbols.Found(&symbols.Symbol{Path: found[0]})
	case strings.HasPrefix(at, ".."),
		r.side.Has(path.Join(at, "package.json")),
		r.hasVariant(stem),
		r.hasVariant(at + "/index"):
		return symbols.Answer{}
	default:
		return symbols.Answer{Missing: true, Doubtful: slices.ContainsFunc([]string{"", ".js", ".ts", ".json", "/index.js"},
			func(ending string) bool { return r.side.MayBeUnlisted(at+ending) || r.side.MayBeUnlisted(stem+ending) })}
	}
}

func (r *rules) hasVariant(at string) bool {
	return slices.ContainsFunc(r.side.List(path.Dir(at)), func(base string) bool {
		rest, ok := strings.CutPrefix(base, path.Base(at)+".")
		mark, _, _ := strings.Cut(rest, ".")
		return ok && (symbols.Among(variants, mark) || mark == "d")
	})
}

func (*rules) Child(*symbols.Symbol, string) symbols.Answer { return symbols.Answer{Missing: true} }

// Global allows for a name that the change has moved to a file whose names all others see.
func (r *rules) Global(from *symbols.File, name string) symbols.Answer {
	moved := r.side.Pair().Introduces(name, func(file, line string) bool {
		return file != from.Path && (r.isScript(from.Path) || r.declaresGlobals(file) || setsGlobal(line, name))
	})
	if moved || globalName.MatchString(name) || r.hasAutoImports(r.side.Nearest(from.Path, "package.json")) {
		return symbols.Answer{}
	}
	return symbols.Absent()
}

func (r *rules) isScript(name string) bool {
	return !r.side.Contains(name, "import ") && !r.side.Contains(name, "export") && !r.side.Contains(name, "require(")
}

func (r *rules) declaresGlobals(name string) bool {
	return strings.Contains(name, ".d.") || r.side.Contains(name, "declare global")
}

func setsGlobal(line, name string) bool {
	before, _, ok := strings.Cut(line, "."+name+" =")
	return ok && symbols.Among("global globalThis window self", strings.TrimSpace(before))
}

// hasAutoImports reports whether a package uses a tool that imports names for it.
func (r *rules) hasAutoImports(manifest string) bool {
	return slices.ContainsFunc([]string{"nuxt", "nitropack", "wxt", "unimport", "unplugin-auto-import"},
		func(tool string) bool { return r.side.Contains(manifest, `"`+tool+`"`) })
}
