package review

import (
	"context"
	"fmt"
	"io/fs"
	"slices"

	"sotto/chunker"
	"sotto/models"
	"sotto/review/internal/packing"
	"sotto/review/internal/proposal"
)

// smallChangeTokens is the most that a change may have and be read again whole when any of it changes. That
// costs little, and finds a defect between two chunks that have no name in common.
const smallChangeTokens = 2000

// A chunkRecord is what the cache keeps of the finder's work on one chunk. Since it is kept for each
// chunk and not for each prompt, a push costs the same however the chunks were packed.
type chunkRecord struct {
	// Origin is that of the pack that the chunk was read in, and Members is how many chunks were read with it.
	Origin  string
	Members int
	// Voters is how many samples and models answered.
	Voters    int
	Proposals []storedProposal
	// Depends holds the digests of the other chunks that the proposals may rest on. The record lapses if one is gone.
	Depends  []string
	Overview *models.Overview
	// Described holds the paths of the files that the overview was written from. The record lapses if one has left the
	// change, since no newer overview would say so.
	Described []string
}

type storedProposal struct {
	proposal.Proposal
	// Chunk is the digest of the chunk that it is about.
	Chunk       string
	Hint, Voter int
}

// setKeys gives each chunk its digest and its key. A key leaves out what should not outdate an answer: the date,
// line numbers, how many parts the file has, the failed checks, and the rest of a change that is not small.
func (r *changeReview) setKeys() {
	title, description := r.in.authorText()
	shared := []any{"chunk 1", r.in.Repository, templatesDigest(), title, description, r.in.Change.Issue}
	for _, model := range append([]Model{r.Model}, r.Voters...) {
		shared = append(shared, model.Info().Model, model.Info().Digest, fmt.Sprint(model.Info().Window))
	}
	common, total := digest(fmt.Sprintf("%q", shared)), 0
	keys := make([]string, len(r.allChunks))
	repeats := map[string]int{}
	for i, c := range r.allChunks {
		code := digest(c.title + "\n" + c.view(c.chunk, chunker.Row.Signed))
		repeats[code]++ // Two parts of a file may have the same text.
		c.digest = fmt.Sprint(code, "-", repeats[code])
		keys[i] = digest(fmt.Sprintf("%q", []any{
			common, c.digest, fmt.Sprint(c.chunk.Parts > 1), c.system, c.examples, c.rules.Digest(), c.versions,
			r.in.Messages[c.file.Path], c.reported, textsOf(c.snippets),
			c.policy.Quote, c.policy.Passes, fmt.Sprint(c.policy.Samples),
		}))
		total += c.chunk.Tokens
	}
	whole := ""
	if total <= smallChangeTokens {
		whole = fmt.Sprint(keys)
	}
	for i, c := range r.allChunks {
		c.key = digest(keys[i] + whole)
	}
}

func templatesDigest() string {
	var text []byte
	names, _ := fs.Glob(promptFiles, "prompts/*") // The pattern is valid, and embedded files can be read.
	for _, name := range names {
		data, _ := promptFiles.ReadFile(name)
		text = append(text, data...)
	}
	return digest(string(text))
}

// recall returns packs of the chunks whose findings are in the cache, and the chunks whose findings are not.
func (r *changeReview) recall(ctx context.Context, chunks []*chunkReview) (packs []*packReview, unread []*chunkReview) {
	if r.Cache == nil {
		return nil, chunks
	}
	r.setKeys()
	present := map[string]bool{}
	for _, c := range r.allChunks {
		present[c.digest] = true
	}
	for _, file := range r.in.Change.Files {
		present[oneLine(file.Path)] = true
	}
	gone := func(name string) bool { return !present[name] }
	via := r.newCaller()
	byOrigin := map[string]*packReview{}
	for _, c := range chunks {
		var record chunkRecord
		if !via.load(ctx, c.key, &record) || slices.ContainsFunc(slices.Concat(record.Depends, record.Described), gone) {
			unread = append(unread, c)
			continue
		}
		p := byOrigin[record.Origin]
		if p == nil {
			p = r.newPack([]*chunkReview{c})
			p.origin, byOrigin[record.Origin], packs = record.Origin, p, append(packs, p)
		} else {
			p.members = append(p.members, c)
		}
		p.cached = append(p.cached, record)
	}
	return packs, unread
}

// candidates returns the pack's candidates after the vote, from the cache or else from the finder.
func (p *packReview) candidates(ctx context.Context) ([]candidate, error) {
	if p.cached != nil {
		found := p.restore(ctx)
		vote(found, p.cached[0].Voters)
		return found, nil
	}
	var keys []string
	for _, c := range p.shown() {
		keys = append(keys, c.key)
	}
	p.origin = digest(fmt.Sprint(keys))
	found, voters, err := p.find(ctx)
	if err == nil {
		p.remember(ctx, found, voters)
	}
	vote(found, voters)
	return found, err
}

// restore anchors the cached proposals again, to the lines as they are now numbered.
func (p *packReview) restore(ctx context.Context) (found []candidate) {
	p.usage.CachedCalls++
	if first := p.cached[0]; first.Overview != nil {
		p.overviews = []partOverview{{Overview: *first.Overview, outdated: len(p.members) < first.Members}}
	}
	chunks := slices.Concat(p.members, p.allChunks) // Half of a chunk is only among the members.
	for _, record := range p.cached {
		for _, stored := range record.Proposals {
			if i := slices.IndexFunc(chunks, func(c *chunkReview) bool { return c.digest == stored.Chunk }); i >= 0 {
				cand := chunks[i].newCandidate(ctx, stored.Proposal, stored.Hint)
				cand.voter = stored.Voter
				found = append(found, cand)
			}
		}
	}
	return found
}

// remember caches a record for each member.
func (p *packReview) remember(ctx context.Context, found []candidate, voters int) {
	for _, c := range p.members {
		record := chunkRecord{Origin: p.origin, Members: len(p.members), Voters: voters}
		if len(p.overviews) > 0 {
			record.Overview, record.Described = &p.overviews[0].Overview, pathsOf(p.shown())
		}
		for _, cand := range found {
			if p.owner(cand) == c {
				record.Proposals = append(record.Proposals, storedProposal{cand.proposal, cand.in.digest, cand.hint, cand.voter})
				record.Depends = append(record.Depends, p.dependencies(cand)...)
			}
		}
		record.Depends = sortedSet(record.Depends)
		p.store(ctx, c.key, record)
	}
}

// dependencies returns the digests of the chunks on view that a candidate may rest on: its own, those
// that are linked to its own, and those that it mentions.
func (p *packReview) dependencies(cand candidate) (digests []string) {
	words := cand.proposal.Title + "\n" + cand.proposal.Evidence + "\n" + cand.proposal.Needs + "\n" + cand.proposal.Fix
	for _, c := range p.shown() {
		linked := slices.ContainsFunc(p.links[cand.in.index], func(l packing.Link) bool { return l.To == c.index })
		if c == cand.in || linked || packing.Mentions(words, p.items[c.index]) {
			digests = append(digests, c.digest)
		}
	}
	return digests
}
