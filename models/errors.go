package models

import "errors"

// ErrTooLarge is wrapped by the error for a repository's file that is too large to read.
var ErrTooLarge = errors.New("larger than 8 MB")
