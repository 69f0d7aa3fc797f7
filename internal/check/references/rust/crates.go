package rust

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"sotto/internal/check/references/snapshot"
	"sotto/internal/check/references/symbols"
	"sotto/internal/source/tomlfile"
)

// prelude lists the names that every module has, and the crates that every program has.
const prelude = "" +
	"std core alloc proc_macro test Option Some None Result Ok Err Vec String Box Default Clone Copy Send " +
	"Sync Sized Unpin Drop Fn FnMut FnOnce AsyncFn AsyncFnMut AsyncFnOnce From Into TryFrom TryInto AsRef AsMut ToOwned " +
	"ToString Iterator IntoIterator FromIterator Extend DoubleEndedIterator ExactSizeIterator PartialEq Eq PartialOrd " +
	"Ord Future IntoFuture drop size_of size_of_val align_of align_of_val bool char str f32 f64 " +
	"i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize"

const maxModuleDepth = 50

// rules find modules and crates by Cargo's conventions.
type rules struct {
	*symbols.Resolver
	// crates holds the root of each library in the repository, by the name that code uses for it.
	crates map[string]string
}

func (r *rules) Import(from, specifier string) symbols.Answer {
	if name, ok := strings.CutPrefix(specifier, "mod "); ok {
		return r.child(from, strings.TrimPrefix(name, "r#"))
	}
	// Files that declare each other have no root, so the climb is limited.
	for up := cmp.Or(strings.Count(specifier, "super"), maxModuleDepth); from != "" && up > 0; up-- {
		parent := r.parent(from)
		if parent == "" && specifier == "crate" && isRoot(from) {
			break
		}
		from = parent
	}
	if from == "" {
		return symbols.Answer{}
	}
	// Several tests can each take the same file for a module of their own.
	return symbols.Answer{Symbol: symbols.ModuleAt(from), Doubtful: isRoot(from) && path.Base(path.Dir(from)) != "src"}
}

// isRoot reports whether Cargo takes a file that no other declares for the root of a crate.
func isRoot(name string) bool {
	return symbols.Among("lib.rs main.rs build.rs", path.Base(name)) ||
		symbols.Among("tests examples benches bin", path.Base(path.Dir(name)))
}

// child finds the file of a module that another declares.
func (r *rules) child(from, name string) symbols.Answer {
	own, beside := strings.TrimSuffix(from, ".rs"), path.Dir(from)
	folders := []string{own}
	// A file that no other declares is a root, or is named by a #[path] attribute.
	if path.Base(from) == "mod.rs" || r.parent(from) == "" {
		folders = []string{beside, own}
	}
	doubtful := false
	for _, folder := range folders {
		for _, file := range []string{path.Join(folder, name+".rs"), path.Join(folder, name, "mod.rs")} {
			if r.Side.Has(file) {
				return symbols.Found(symbols.ModuleAt(file))
			}
			doubtful = doubtful || r.Side.MayBeUnlisted(file)
		}
	}
	return symbols.Answer{Missing: true, Doubtful: doubtful}
}

// parent returns the file that declares the module in another, or "".
func (r *rules) parent(name string) string {
	module := strings.TrimSuffix(strings.TrimSuffix(name, ".rs"), "/mod")
	if symbols.Among("lib main", path.Base(module)) {
		return ""
	}
	folder := path.Dir(module)
	candidates := []string{folder + ".rs"}
	for _, base := range r.Side.List(folder) {
		if file := path.Join(folder, base); base == "mod.rs" || path.Ext(base) == ".rs" && isRoot(file) {
			candidates = append(candidates, file)
		}
	}
	for _, file := range candidates {
		if file != name && r.Side.Has(file) && r.declares(file, path.Base(module)) {
			return file
		}
	}
	return ""
}

var moduleDeclaration = regexp.MustCompile(`(?m)^(?:#\[.*\] *)?(?:pub(?:\(.*\))? +)?mod +(?:r#)?(\w+) *;`)

func (r *rules) declares(file, module string) bool {
	return r.Side.Contains(file, module+";") &&
		slices.ContainsFunc(moduleDeclaration.FindAllSubmatch(r.Side.Read(file), -1), func(match [][]byte) bool {
			return string(match[1]) == module
		})
}

func (*rules) Child(*symbols.Symbol, string) symbols.Answer { return symbols.Answer{Missing: true} }

func (r *rules) Global(from *symbols.File, name string) symbols.Answer {
	if symbols.Among(prelude, name) {
		return symbols.Answer{}
	}
	if root := r.libraries()[name]; root != "" {
		return symbols.Found(symbols.ModuleAt(root))
	}
	manifest := strings.ReplaceAll(string(r.Side.Read(r.Side.Nearest(from.Path, "Cargo.toml"))), "-", "_")
	if strings.Contains(manifest, "\n"+name+" ") || strings.Contains(manifest, "\n"+name+".") ||
		strings.Contains(manifest, "\n"+name+"=") || strings.Contains(manifest, "."+name+"]") {
		return symbols.Answer{}
	}
	return symbols.Absent()
}

func (r *rules) libraries() map[string]string {
	if r.crates != nil {
		return r.crates
	}
	r.crates = map[string]string{}
	for _, name := range r.Side.Ending("Cargo.toml") {
		var manifest struct{ Package, Lib struct{ Name, Path string } }
		text := r.Side.Read(name)
		if snapshot.IsSample(name) || snapshot.NestsTooDeeply(text) || tomlfile.Unmarshal(text, &manifest) != nil {
			continue
		}
		crate := strings.ReplaceAll(cmp.Or(manifest.Lib.Name, manifest.Package.Name), "-", "_")
		root := path.Join(path.Dir(name), cmp.Or(manifest.Lib.Path, "src/lib.rs"))
		if _, twice := r.crates[crate]; twice {
			r.crates[crate] = ""
		} else if r.Side.Has(root) {
			r.crates[crate] = root
		}
	}
	return r.crates
}
