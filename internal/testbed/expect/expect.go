// Package expect holds the assertions that tests in several packages share.
package expect

import (
	"reflect"
	"testing"
)

// NoError stops the test if err is not nil.
func NoError(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// Equal fails the test, and lets it go on, unless got and want are deeply equal.
func Equal[T any](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if !reflect.DeepEqual(got, want) {
		tb.Errorf("%s:\n got %#v\nwant %#v", what, got, want)
	}
}
