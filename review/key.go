package review

import (
	"fmt"
	"io/fs"

	"sotto/chunker"
)

// smallChangeTokens is the most that a change may have and be read again whole when any of it changes. That
// costs little, and finds a defect between two chunks that have no name in common.
const smallChangeTokens = 2000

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
