package fixrecord

import "strings"

// The trailers of a fix's commit. Later runs read them, so they are a stored format.
const (
	BaseTrailer    = "Sotto-Base: "
	CommentTrailer = "Sotto-Comment: "
	StateTrailer   = "Sotto-State: "
)

// Trailer returns the value of one of those in a commit's message, or "".
func Trailer(message, key string) string {
	_, value, _ := strings.Cut(message, "\n"+key)
	value, _, _ = strings.Cut(value, "\n")
	return value
}
