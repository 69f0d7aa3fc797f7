// Package promises holds the tests that keep later versions compatible with earlier ones. It has no code of its own.
//
// The lists in testdata/pinned name what the user docs show, and the fields of stored data. A line may leave a list
// once CHANGELOG.md gives the upgrade step for it, but one for stored data never may. The files in testdata/v1 were
// written by the first release, and are never made again.
package promises
