//go:build real

package cli_test

import (
	"strings"
	"testing"

	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/forgebed"
)

func TestConnectToAGiteaOrganisationNeedsTheDocumentedScopesAndAMember(t *testing.T) {
	t.Parallel()
	bed := forgebed.NewGitea(t, forgebed.Options{})
	organisation := bed.URL + "/" + bed.Organisation()
	s := newService(newShell(t, newMarkedModel(t).URL, bed.Env()...)).start()
	as := func(scopes ...string) shell {
		token, err := bed.Gitea.AddToken(t.Context(), bed.GiteaUser(bed.OtherLogin), scopes...)
		expect.NoError(t, err)
		return s.with("SOTTO_ADMIN_TOKEN=" + token)
	}
	as("write:organization").run(2, "connect", organisation).says("in place but untested", "write:repository")
	admin := as("write:organization", "write:repository")
	expect.Contains(t, admin.run(0, "connect", organisation, "--wait", "2m").stdout.String(), "arrived")

	_, stranger := bed.Reader()
	run := admin.with("SOTTO_GITEA_TOKEN="+bed.GiteaUser(stranger).Token).
		run(2, "connect", organisation).says("a member of no repository")
	expect.Equal(t, "a commit is asked for", strings.Contains(run.stdout.String(), "with a commit"), false)
}
