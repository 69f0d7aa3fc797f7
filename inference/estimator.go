package inference

import (
	"fmt"
	"sync"

	"github.com/pkoukk/tiktoken-go"
	loader "github.com/pkoukk/tiktoken-go-loader"
)

// marginPercent allows for models whose vocabularies suit code less well than cl100k
// does. SmolLM2, a poor one, needs 39% more tokens for Go.
const marginPercent = 40

// cl100k is built into the binary and never changes. It counts a token for each digit, as most open models do.
var cl100k = sync.OnceValue(func() *tiktoken.Tiktoken {
	ranks, err := loader.NewOfflineLoader().LoadTiktokenBpe("cl100k_base.tiktoken")
	if err != nil {
		panic(fmt.Sprintf("inference: read the built-in vocabulary: %v", err))
	}
	encoder, err := newEncoder(ranks, wordSplit(1).pattern)
	if err != nil {
		panic(fmt.Sprintf("inference: load the built-in vocabulary: %v", err))
	}
	return encoder
})

// An Estimator counts tokens with no server and no network, for a model that is
// not known. It is safe for concurrent use, and its zero value is ready.
type Estimator struct {
	once   sync.Once
	loaded *counter
}

// NewEstimator returns an estimator, which loads its vocabulary when first used.
func NewEstimator() *Estimator { return new(Estimator) }

func (e *Estimator) counter() *counter {
	e.once.Do(func() { e.loaded = newCounter(cl100k(), 1) })
	return e.loaded
}

// Count returns a count that errs on the high side, in time proportional to the text's length.
func (e *Estimator) Count(text string) int {
	return (e.counter().count(text)*(100+marginPercent) + 99) / 100
}
