package cli_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/forgebed"
)

func TestConnectWithTheWrongSecretLeavesAWorkingWebhookAlone(t *testing.T) {
	t.Parallel()
	forgebed.Each(t, func(t *testing.T, bed *forgebed.Bed) {
		bed.GrantWrite()
		pr := openBuggy(bed)
		s := newService(newShell(t, newMarkedModel(t).URL, bed.Env()...)).start().connect(bed)
		s.with("SOTTO_ADMIN_TOKEN="+bed.OtherToken, "SOTTO_WEBHOOK_SECRET=another").
			run(2, "connect", bed.URL+"/"+bed.FullName()).says("no webhook was changed")
		_, err := bed.Other.CreateComment(t.Context(), pr.Ref, "/sotto help")
		expect.NoError(t, err)
		expect.Eventually(t, "a reply", func() bool { return len(botSaid(t, bed, pr, "| Command |")) > 0 })
	})
}

func TestConnectTellsTheServersSettingsFromAProxysRefusal(t *testing.T) {
	bed := writableGitHub(t)
	openBuggy(bed)
	repo, sh := bed.URL+"/"+bed.FullName(), newShell(t, newMarkedModel(t).URL, "SOTTO_ADMIN_TOKEN="+bed.OtherToken)
	newService(sh).start().with(bed.Env()...).run(2, "connect", repo).says("has no github forge")
	s := newService(newShell(t, newMarkedModel(t).URL, bed.Env()...).with("SOTTO_REPOSITORIES=other/*")).start()
	admin := s.with("SOTTO_ADMIN_TOKEN=" + bed.OtherToken)
	admin.run(2, "connect", repo).says("SOTTO_REPOSITORIES leaves")

	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "POST only", http.StatusMethodNotAllowed)
	}))
	defer proxy.Close()
	expect.Contains(t, admin.run(3, "connect", repo, "--public-url", proxy.URL).says("let GET through").stdout.String(),
		"Made a webhook")
}
