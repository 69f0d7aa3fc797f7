package cli_test

import (
	"net/http"
	"testing"

	"sotto/forge"
	"sotto/internal/testbed/expect"
)

func TestServeLogsAnEventOfAnUnknownShapeAndCarriesOn(t *testing.T) {
	bed := writableGitHub(t)
	pr := openBuggy(bed)
	s := newService(newShell(t, newMarkedModel(t).URL, bed.Env()...)).start()
	for event, body := range map[string]string{
		"new_event":                   `{"comment": "text", "changes": []}`,
		"pull_request_review_comment": payload("created", "a", pr.Ref, ""), // It has no comment.
	} {
		code, _ := s.deliver(bed.Kind, event, body)
		expect.Equal(t, event, code, http.StatusOK)
		mustHold(t, s.log(), `"msg":"delivery ignored","event":"`+event)
	}
	s.poke(bed, pr)
	awaitStatus(t, bed, pr.Head(), forge.StateSuccess, "1 finding")
}
