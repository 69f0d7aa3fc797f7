package symbols

import (
	"slices"

	"sotto/internal/check/references/snapshot"
)

// maxScopes is the most scopes in which one name is looked for.
const maxScopes = 1000

// A search looks for one name, and holds what it found.
type search struct {
	r   *Resolver
	key string
	// use is the expression that has the name, or nil.
	use *Expr

	symbols []*Symbol
	// owner is the module or the class that was searched, or nil for a bare name and for an import.
	owner *Symbol
	// open is true if the name may have definitions that were not found.
	open bool
	// dynamic is true if that has another cause than a base which is unknown.
	dynamic bool
	// doubtful is true if the result is not enough by itself to show a break.
	doubtful, partial bool
	onInstance        bool
	// inherited is above 0 while a base is searched.
	inherited int
	// searched counts the scopes, and seen holds those whose bases have been searched.
	searched int
	seen     map[*Symbol]bool
}

func (s *search) missing() bool { return len(s.symbols) == 0 && !s.open }

// find looks for the definitions of an import, a bare name or a member.
func (r *Resolver) find(e *Expr) *search {
	s := &search{r: r, key: e.Key, use: e}
	switch e.op {
	case opImport:
		from := r.own(e.file).Path
		s.accept(r.ask(question{opImport, from, e.Key}, func() Answer { return r.rules.Import(from, e.Key) }))
	case opLookup:
		s.inScopes()
	default:
		s.inContainer()
	}
	if s.open && len(s.symbols) > 0 {
		s.symbols = append(slices.Clip(s.symbols), &Symbol{})
	}
	return s
}

// A question is one that the language's rules are asked about a name in a file.
type question struct {
	op         operation
	from, name string
}

// ask returns the answer to a question, which is worked out only once.
func (r *Resolver) ask(q question, answer func() Answer) Answer {
	a, ok := r.answers[q]
	if !ok {
		a = answer()
		r.answers[q] = a
	}
	return a
}

// own returns a file as this side has it, or the file itself if this side does not.
func (r *Resolver) own(f *File) *File {
	if top := r.counterpart(f.Top); top != f.Top {
		return r.File(top.Path)
	}
	return f
}

func (s *search) accept(a Answer) {
	if a.Symbol != nil {
		s.symbols = append(s.symbols, a.Symbol)
	}
	s.open = a.Symbol == nil && (s.open || !a.Missing)
	s.doubtful = s.doubtful || a.Doubtful
}

func (s *search) inScopes() {
	for scope := s.use.symbol; scope != nil; scope = scope.Outer {
		clear(s.seen) // A class may be both a base and an outer scope, and shows its private members only as the second.
		if old := s.r.counterpart(scope); old != scope {
			s.among(old, true)
		}
		if s.missing() {
			s.among(scope, true)
		}
		if s.use.RarelyInherited && s.open && len(s.symbols) == 0 {
			s.open, s.doubtful = false, s.doubtful || scope.Kind == Class
		}
		if !s.missing() {
			return
		}
	}
	from := s.r.own(s.use.file)
	s.accept(s.r.ask(question{opLookup, from.Path, s.key}, func() Answer { return s.r.rules.Global(from, s.key) }))
}

func (s *search) inContainer() {
	v := s.r.eval(s.use.of)
	owner := s.r.container(v)
	if owner == nil {
		s.open, s.dynamic = true, true
		return
	}
	s.owner, s.doubtful, s.onInstance = owner, v.doubtful, v.instance
	if s.among(owner, true); len(s.symbols) == 0 && s.use.OrKey != "" {
		s.key, s.seen = s.use.OrKey, nil
		s.among(owner, true)
	}
	if len(s.symbols) == 0 && owner.Kind == Module {
		s.accept(s.r.rules.Child(owner, s.use.Name))
	}
}

// among adds the definitions in a scope and, if asked to, in its bases.
func (s *search) among(scope *Symbol, inherited bool) {
	s.searched++
	if scope = s.r.read(scope); scope == nil || s.searched > maxScopes {
		s.open, s.dynamic = true, true
		return
	}
	if s.seen[scope] {
		return
	}
	own := slices.DeleteFunc(slices.Clone(scope.Members[s.key]), func(member *Symbol) bool {
		// An alias does not stand for itself, as "from . import mail" in the package would.
		return member.Kind == Alias && member.Target.builtOn(s.use) ||
			member.Private && s.inherited > 0 && s.r.language.Overloads && s.owner == nil
	})
	s.symbols = append(s.symbols, own...)
	overloaded := s.r.language.Overloads && scope.Kind == Class && (len(own) == 0 || own[0].Kind == Function)
	if len(own) > 0 && !overloaded {
		return
	}
	if scope.Open || s.mayBeInDamagedPart(scope) {
		s.open, s.dynamic = true, true
	}
	s.partial = s.partial || scope.Partial
	if inherited && len(scope.Bases) > 0 {
		if s.seen == nil {
			s.seen = map[*Symbol]bool{}
		}
		s.seen[scope] = true
		s.inherited++
		s.inBases(scope)
		s.inherited--
	}
}

func (s *search) mayBeInDamagedPart(scope *Symbol) bool {
	f := s.r.files.byPath[keyOf(s.r.Side, scope.Path)]
	return scope.Kind == Module && f != nil && s.use != nil && snapshot.HasWord(f.damaged, s.use.Name)
}

func (s *search) inBases(scope *Symbol) {
	var unlikely []*Symbol
	before, wasOpen := len(s.symbols), s.open
	for _, e := range scope.Bases {
		v := s.r.eval(e)
		base := s.r.container(v)
		s.doubtful = s.doubtful || base != nil && v.doubtful
		switch {
		case base == nil || v.instance:
			s.open = true
		case base.unread && s.use != nil && !s.r.Side.Contains(base.Path, s.use.Name):
			unlikely = append(unlikely, base)
		default:
			s.among(base, true)
		}
	}
	// A module that does not spell the name out can only pass it on from another. There may be hundreds to parse.
	for _, base := range unlikely {
		if len(s.symbols) == before {
			s.among(base, true)
		}
	}
	// If one wildcard import gives a name, another that gave it too would make it ambiguous.
	if scope.Kind == Module && len(s.symbols) > before && !s.r.language.Overloads {
		s.open = wasOpen
	}
}

// read returns a module with its members, or nil if its file cannot be examined.
func (r *Resolver) read(s *Symbol) *Symbol {
	if !s.unread {
		return s
	}
	if f := r.File(s.Path); f != nil {
		return f.Exports
	}
	return nil
}
