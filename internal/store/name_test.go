package store_test

import (
	"testing"

	"sotto/forge"
	"sotto/internal/store"
	"sotto/internal/testbed/expect"
)

func TestANameSurvivesBeingStored(t *testing.T) {
	for _, ref := range []forge.Ref{
		{Owner: "team", Repo: "app", Number: 7},
		{Owner: "team/web/shop", Repo: "app", Number: 7},
		{Owner: "team"},
		{Owner: "team/web"},
	} {
		name := store.Name{Forge: "gitea", Ref: ref}
		expect.Equal(t, name.String(), store.ParseName(name.String()), name)
	}
}
