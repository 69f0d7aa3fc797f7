package chunker

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sort"

	"sotto/internal/source/pathkind"
	"sotto/models"
)

// Lines of context on either side of a change.
const (
	wideContext   = 10
	usualContext  = 3
	narrowContext = 1
)

// Split cuts a file's change into chunks, in order. A file with no changed
// lines has none. It fails only if ctx ends or opts leaves no room for a line.
func Split(ctx context.Context, file models.File, opts Options) ([]Chunk, error) {
	if opts.Counter == nil || opts.Budget <= 0 {
		return nil, errors.New("splitting needs a token counter and a budget above zero")
	}
	if file.ChangedLines() == 0 {
		return nil, nil
	}
	p := newPacker(ctx, file, opts)
	if err := p.measure(ctx, p.room); err != nil {
		return nil, fmt.Errorf("split %q: %w", file.Path, err)
	}
	var chunks []Chunk
	for _, changes := range p.divide() {
		if err := ctx.Err(); err != nil {
			return nil, fmt.Errorf("split %q: %w", file.Path, err)
		}
		chunks = append(chunks, p.chunk(changes, p.widestView(changes)))
	}
	for i := range chunks {
		chunks[i].Path, chunks[i].Part, chunks[i].Parts = file.Path, i+1, len(chunks)
	}
	return chunks, nil
}

// A packer fits the rows of a lineTable into chunks.
type packer struct {
	*lineTable
	// room is the budget, less what notes may take.
	room int
	// context is the most lines to show around a change outside a function.
	context int
	// extra is Options.ExtraContext.
	extra func(tokens int) int
}

func newPacker(ctx context.Context, file models.File, opts Options) packer {
	d := display{counter: opts.Counter, cuts: map[models.Line]int{}, notes: invisibleChanges(file.Hunks)}
	reserved := d.cost(d.notesOn(file.Hunks)...)
	if reserved > opts.Budget/4 {
		d.notes, reserved = nil, 0
	}
	p := packer{room: opts.Budget - reserved, context: allContext, extra: opts.ExtraContext}
	if pathkind.IsNotebook(file.Path) {
		opts.Source = nil // It would bring the outputs back as context.
	}
	if whole, content, ok := readWhole(ctx, file, opts.Source); ok {
		p.lineTable, p.context = newLineTable([]models.Hunk{whole}, d), wideContext
		p.markFunctions(functions(ctx, file, content, opts.Source))
	} else {
		p.lineTable = newLineTable(file.Hunks, d)
	}
	return p
}

func (p packer) fits(changes span, v view) bool {
	return p.cost(changes, v, p.room) <= p.room
}

// divide returns the span of p.changed that each chunk takes.
func (p packer) divide() []span {
	if p.fits(p.all(), view{context: narrowContext}) {
		return []span{p.all()}
	}
	p.interleave()
	var parts []span
	for from := 0; from < len(p.changed); {
		to := p.nextCut(from)
		parts = append(parts, span{from, to})
		from = to
	}
	return parts
}

// nextCut returns where the chunk that starts at from should end. It takes the best
// kind of boundary that fits, and shows less context rather than take a worse kind.
func (p packer) nextCut(from int) int {
	contexts := []int{usualContext, narrowContext, 0}
	reach := map[int]int{}
	for kind := boundaryHunk; kind >= boundaryPair; kind-- {
		for _, context := range contexts {
			if kind == boundaryHunk && context == 0 {
				continue // Scattered edits with nothing between them make no sense.
			}
			v := view{context: context, bare: context == 0}
			if _, ok := reach[context]; !ok {
				reach[context] = p.reach(from, v)
			}
			for to := reach[context]; to > from; to-- {
				if p.boundaryBefore(to) >= kind && p.fits(span{from, to}, v) {
					return to
				}
			}
		}
	}
	return from + 1 // One line always fits, because measure shortened those that did not.
}

// reach returns how far a chunk that starts at from can go. Its steps double,
// so that the work depends on the size of a chunk and not of the file.
func (p packer) reach(from int, v view) int {
	left := len(p.changed) - from
	step := 1
	for step < left && p.fits(span{from, from + step}, v) {
		step *= 2
	}
	return from + sort.Search(min(step, left), func(n int) bool { return !p.fits(span{from, from + n + 1}, v) })
}

// widestView returns the most context that fits around the changes.
func (p packer) widestView(changes span) view {
	around := p.context
	if p.extra != nil {
		usual := p.cost(changes, view{context: usualContext}, p.room)
		p.room, around = min(p.room, usual+p.extra(usual)), usualContext
	}
	var views []view
	for _, size := range p.functionSizes(changes) {
		views = append(views, view{function: size, context: around})
	}
	for _, context := range []int{p.context, wideContext, wideContext / 2, usualContext, narrowContext, 0} {
		views = append(views, view{context: context})
	}
	for _, v := range views {
		if p.fits(changes, v) {
			return v
		}
	}
	return view{bare: true}
}

// functionSizes returns the sizes of the functions around the changes, largest first.
func (p packer) functionSizes(changes span) []int {
	var sizes []int
	for _, i := range p.changed[changes.from:changes.to] {
		if size := p.rows[i].function.len(); size > 0 {
			sizes = append(sizes, size)
		}
	}
	slices.Sort(sizes)
	slices.Reverse(sizes)
	return slices.Compact(sizes)
}
