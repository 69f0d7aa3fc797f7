// Package promises holds the tests that keep later versions compatible with
// earlier ones. It has no code of its own.
//
// The lists in testdata/pinned name all that a user or another program may rely
// on. A line there may be added, with go test -update, but never changed or removed.
// The files in testdata/v1 were written by the first release, and are never made again.
package promises
