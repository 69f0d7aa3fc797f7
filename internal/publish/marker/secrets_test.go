package marker_test

import (
	"context"
	"encoding/base64"
	"testing"

	"sotto/forge"
	"sotto/internal/publish/marker"
	"sotto/internal/secret"
	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/fakekey"
)

func TestASecretThatWasPostedIsMaskedWhenItIsReadBack(t *testing.T) {
	token := fakekey.Token(1)
	posted := marker.Marker{Kind: marker.KindFinding, Claim: []byte(`{"title": "Remove ` + token + `"}`)}
	posted.Findings = []marker.Marker{posted}
	body := posted.String() + "\n\nRemove " + token
	c := marker.Own([]forge.Comment{{Author: "bot", Body: body}}, "bot", marker.KindFinding)[0]
	expect.Equal(t, "the title", c.Finding().Title, "Remove "+secret.Mask(token))
	expect.Equal(t, "the text", c.Text(), "Remove "+secret.Mask(token))
	fakekey.ExpectNoTrace(t, "a finding of the summary", string(c.Marker.Findings[0].Claim), token)
	expect.Contains(t, c.WithFields(nil), base64.StdEncoding.EncodeToString(c.Marker.Claim))
}

// maskedFile is one file, as a repository gives it.
type maskedFile string

func (f maskedFile) ReadFile(context.Context, string) ([]byte, error) {
	return []byte(secret.Mask(string(f))), nil
}

func (f maskedFile) ReadUnmasked(context.Context, string) ([]byte, error) { return []byte(f), nil }

func TestATraceIsFoundWhetherOrNotItsLineWasMasked(t *testing.T) {
	line := "pay('" + fakekey.Token(1) + "')"
	source, err := marker.ReadSource(t.Context(), maskedFile("start()\n"+line+"\n"), "a.py")
	expect.NoError(t, err)
	for _, traced := range []string{line, secret.Mask(line)} {
		trace := marker.Trace{Span: 1, Code: marker.Hash(traced), Around: marker.Hash("start()\n" + traced)}
		expect.Equal(t, "copies", source.Find(trace), []marker.Copy{{First: 2, Last: 2, Exact: true}})
	}
}
