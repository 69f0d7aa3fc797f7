package inference

import (
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/pkoukk/tiktoken-go"
)

const (
	maxPiece  = 256 // bytes; tiktoken is quadratic in the length of a run
	maxPieces = 1 << 17
)

// A counter counts byte-level BPE tokens. tiktoken is slow and code repeats
// itself, so it cuts text where no token can cross and remembers the pieces.
type counter struct {
	encoder *tiktoken.Tiktoken
	digits  int // the most in one token

	mu     sync.Mutex
	pieces map[string]int
}

func newEncoder(ranks map[string]int, pattern string) (*tiktoken.Tiktoken, error) {
	core, err := tiktoken.NewCoreBPE(ranks, nil, pattern)
	if err != nil {
		return nil, err
	}
	return tiktoken.NewTiktoken(core, nil, nil), nil
}

func newCounter(encoder *tiktoken.Tiktoken, digits int) *counter {
	return &counter{encoder: encoder, digits: digits, pieces: map[string]int{}}
}

func (c *counter) count(text string) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	total := 0
	for text != "" {
		piece := text[:c.pieceEnd(text)]
		n, known := c.pieces[piece]
		if !known {
			if len(c.pieces) >= maxPieces {
				clear(c.pieces)
			}
			n = len(c.encoder.EncodeOrdinary(piece))
			c.pieces[strings.Clone(piece)] = n
		}
		total += n
		text = text[len(piece):]
	}
	return total
}

// pieceEnd finds the end of the first word or group of digits. Only a cut at maxPiece can change the count.
func (c *counter) pieceEnd(text string) int {
	digits := 0
	for i := 1; i < len(text); i++ {
		last, next := text[i-1], text[i]
		switch {
		case i >= maxPiece && (utf8.RuneStart(next) || i >= maxPiece+utf8.UTFMax):
			return i
		case isDigit(last):
			if digits++; digits == c.digits || !isDigit(next) {
				return i
			}
		case isLetter(last) && !isLetter(next) && next != '\'' && next < utf8.RuneSelf:
			return i
		}
	}
	return len(text)
}

func isDigit(b byte) bool  { return '0' <= b && b <= '9' }
func isLetter(b byte) bool { return 'a' <= b|0x20 && b|0x20 <= 'z' }
