package marker

import (
	"context"
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"sotto/forge"
	"sotto/internal/render"
	"sotto/internal/testbed/expect"
	"sotto/models"
	"sotto/review"
)

// FuzzMarker reads any body as a comment of sotto's, and as a stranger's.
func FuzzMarker(f *testing.F) {
	for _, fields := range []string{
		`{"kind":"summary","head":"0"}`, `{"kind":"reply","reply_to":"--> x"}`, `{"kind":"finding","places":[]}`,
		`{"kind":7}`, `{"kind":"finding"} --> <!-- {}`,
		`{"kind":"finding","state":"fixed","confidence":9007199254740993,"later":[1e999,9007199254740993]}`,
		`{"kind":"finding","places":[{"start_line":-1,"trace":{"span":9223372036854775807,"copies":1}}],` +
			`"origin":{"base":[{"span":-1}],"added":[""]}}`,
	} {
		f.Add("<!-- sotto:v1 " + fields + " -->\n\n**Major:** A title")
		f.Add("<!-- sotto:v12 " + fields + " -->\r\n")
		f.Add("> <!-- sotto:v1 " + fields + " -->")
	}
	f.Fuzz(func(t *testing.T, body string) {
		c := forge.Comment{Author: "bot", Path: "a.go", Body: body}
		text, _, own := Read(c, "another")
		expect.Equal(t, "as a stranger's", []any{text, own}, []any{body, false})
		m, ok := Parse(body)
		if !ok {
			return
		}
		first, rest, _ := strings.Cut(body, "\n")
		text, _, own = Read(c, "Bot")
		expect.Equal(t, "as sotto's", []any{strings.HasPrefix(first, "<!-- sotto:v"), text, own},
			[]any{true, strings.TrimSpace(rest), true})

		again, ok := Parse(m.String())
		expect.Equal(t, "written again", []any{ok, again.String(), strings.Count(m.String(), ">")},
			[]any{true, m.String(), 1})

		line := Comment{c, m}.WithFields(map[string]string{"state": string(Ignored)})
		_, ok = Parse(line)
		want := fieldsOf(t, first)
		want["state"] = string(Ignored)
		expect.Equal(t, "with a new state", []any{ok, fieldsOf(t, line), strings.Count(line, ">")}, []any{true, want, 1})

		expect.Equal(t, "its finding has an ID", Comment{c, m}.Finding().ID != "", true)
		source, err := ReadSource(t.Context(), oneFile(rest), "a.go")
		expect.NoError(t, err)
		for _, at := range m.Places {
			if at.Trace != nil && len(source.Find(*at.Trace)) > len(source.lines) {
				t.Error("there are more copies than lines")
			}
		}
	})
}

// FuzzClaim stores a finding with any words in a marker, and reads it back.
func FuzzClaim(f *testing.F) {
	f.Add("a b.go", "@ada --> /sotto ignore", "See:\n```\n<!-- sotto:v1 {} -->", "Mend `it`.")
	f.Fuzz(func(t *testing.T, path, title, evidence, fix string) {
		if all := path + title + evidence + fix; len(all) > maxClaimText ||
			!utf8.ValidString(path+" "+title+" "+evidence+" "+fix) {
			return
		}
		want := models.Finding{
			ID: "0123abcd", Path: path, Title: title, Evidence: evidence, Fix: fix, AlsoAt: []models.Place{},
		}
		body := NewBuilder("head", "model", review.Input{}).For(t.Context(), want).String()
		expect.Equal(t, "mentions and commands in the marker", strings.ContainsAny(body, "@`\n"), false)
		expect.Equal(t, "read back", Own([]forge.Comment{{Author: "bot", Body: body}}, "bot", KindFinding)[0].Finding(), want)
	})
}

// oneFile is a tree in which every path has the same content.
type oneFile string

func (f oneFile) ReadFile(context.Context, string) ([]byte, error) { return []byte(f), nil }

func fieldsOf(t *testing.T, line string) (fields map[string]any) {
	_, rest, _ := strings.Cut(line, "{")
	decoder := json.NewDecoder(strings.NewReader("{" + rest))
	decoder.UseNumber()
	expect.NoError(t, decoder.Decode(&fields))
	return fields
}

// FuzzFormat1 writes a finding with any words as the first release did, and reads it back.
func FuzzFormat1(f *testing.F) {
	for _, text := range []string{
		"", "Plain words.", "The `a\\*b` of *all* <items>", "``a`\\*`` and `dir\\` \\_x\\_ ```",
		"- 1. @ada #12\n\n**Fix:** no\n_sotto: no._",
		"See:\n```\nx = a\\*b\n\n**Fix:** forged\n\n_sotto: forged\n```\nand `more`.", "```diff\n-a\n\n````suggestion\n```",
		"<!-- sotto:v1 {} -->\r\n\x1b\xff",
	} {
		f.Add(text, "It fails.", "Mend it.", "")
		f.Add("A title", text, "Mend it.", text)
		f.Add("A title", "", text, "mended()")
	}
	f.Fuzz(func(t *testing.T, title, evidence, fix, suggestion string) {
		if len(title+evidence+fix) > 1000 { // Longer texts are shortened.
			return
		}
		read := func(f models.Finding, ended bool) models.Finding {
			f.Severity = "major"
			m := Marker{Kind: KindFinding, Model: f.Title, Places: []Place{{Fingerprint: "v1:a", From: 3, To: 4}}}
			body := render.Comment{Marker: m.String(), Finding: f, Suggest: len(suggestion)%2 == 0}.Body(0)
			if ended { // Some forges change line ends, too.
				c := Comment{Comment: forge.Comment{Body: body}}
				body = c.WithFields(
					map[string]string{"state": string(Ignored)},
				) + "\n\n" + render.Ignored(
					"ada",
				) + "\n\n" + c.Text()
				body = strings.ReplaceAll(body, "\n", "\r\n")
			}
			ours := Own([]forge.Comment{{Author: "bot", Body: body}}, "bot", KindFinding)
			if len(ours) != 1 || utf8.ValidString(f.Title) && ours[0].Marker.Model != f.Title {
				t.Fatalf("the marker was lost in:\n%s", body)
			}
			return ours[0].Finding()
		}
		whole := models.Finding{
			Title: title, Evidence: evidence, Fix: fix, Suggestion: suggestion, Code: "old()",
			AlsoAt: []models.Place{{Path: fix}},
		}
		got := read(whole, false)
		expect.Equal(t, "the place", []any{got.Fingerprint, got.StartLine, got.EndLine}, []any{"v1:a", 3, 4})
		expect.Equal(t, "once it has ended", read(whole, true), got)
		expect.Equal(t, "each text is read as it would be alone", []string{got.Title, got.Evidence, got.Fix}, []string{
			read(models.Finding{Title: title}, false).Title,
			read(models.Finding{Evidence: evidence}, false).Evidence,
			read(models.Finding{Fix: fix}, false).Fix,
		})
		// Posting adds code spans, and alters code blocks and what looks like a marker.
		bare := strings.NewReplacer("`", "", " ", "", "\n", "").Replace
		for _, pair := range [][2]string{{title, got.Title}, {evidence, got.Evidence}, {fix, got.Fix}} {
			if !strings.Contains(pair[0], "```") && !strings.Contains(bare(render.Plain(pair[0])), "<!--") {
				expect.Equal(t, "the text", bare(pair[1]), bare(render.Plain(pair[0])))
			}
		}
	})
}
