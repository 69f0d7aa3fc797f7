package inference

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
)

const verdictSchema = `{"type":"object","properties":{"why":{"type":"string"},"bug":{"type":"boolean"}},` +
	`"required":["why","bug"]}`

func questionFor(tb testing.TB, raw string) *question {
	tb.Helper()
	shape, err := compileSchema(json.RawMessage(raw))
	if err != nil {
		tb.Fatal(err)
	}
	return &question{client: &Client{}, schema: shape}
}

func isVerdict(value any) bool {
	object, _ := value.(map[string]any)
	_, why := object["why"].(string)
	_, bug := object["bug"].(bool)
	return why && bug
}

// Whatever is accepted fits its schema, as judged without the schema library, and was finished.
func FuzzAcceptedAnswersFit(f *testing.F) {
	for _, text := range []string{
		"True", `"bug".`, "7", "1e400", "", `{"why":"a","bug":true}`, `{"why":"a","bug":tr`, `{"why":"a","bug":true} {}`,
		"<think>no</think>```json\nfalse\n```", "[THINK]true", "Hm.</think>'Fine'",
	} {
		f.Add(text, "", uint8(0))
		f.Add(text, "true", uint8(1))
		f.Add(text, text, uint8(2))
	}
	kinds := []struct {
		q    *question
		fits func(any) bool
	}{
		{questionFor(f, `{"type":"boolean"}`), func(v any) bool { return v == true || v == false }},
		{questionFor(f, `{"enum":["bug","fine"]}`), func(v any) bool { return v == "bug" || v == "fine" }},
		{questionFor(f, `{"type":"integer","enum":[0,7]}`), isZeroOrSeven},
		{questionFor(f, verdictSchema), isVerdict},
	}
	f.Fuzz(func(t *testing.T, text, thinking string, end uint8) {
		ending := []string{"stop", "length", ""}[end%3]
		for _, kind := range kinds {
			answer, err := kind.q.read(completion{text: text, thinking: thinking, finishReason: ending})
			if err != nil {
				if !errors.Is(err, ErrBadAnswer) && !errors.Is(err, ErrOverflow) || strings.ContainsAny(err.Error(), "\n\x1b") {
					t.Fatalf("got the error %q", err)
				}
				continue
			}
			var value any
			decoder := json.NewDecoder(strings.NewReader(answer.Text))
			decoder.UseNumber()
			if !json.Valid([]byte(answer.Text)) || decoder.Decode(&value) != nil || !kind.fits(value) {
				t.Fatalf("accepted %q", answer.Text)
			}
			if ending == "" || ending == "length" && isVerdict(value) {
				t.Fatalf("accepted %q, which ended with %q", answer.Text, ending)
			}
		}
	})
}

// isZeroOrSeven allows any spelling, such as 7.0.
func isZeroOrSeven(value any) bool {
	number, _ := value.(json.Number)
	n, err := number.Float64()
	return err == nil && (n == 0 || n == 7)
}

// Reasoning and fences come off, and an answer that quotes their marks stays whole.
func FuzzWrappedAnswersComeBack(f *testing.F) {
	for _, text := range []string{"", "plain", "</think>", "<think>", "```go\nx\n```", "[/THINK] \"", "\\"} {
		f.Add(text, "Hm.")
		f.Add(text, "```json\n{\"why\":\"\",\"bug\":false}\n```")
	}
	q := questionFor(f, verdictSchema)
	f.Fuzz(func(t *testing.T, why, reasoning string) {
		if reasoningEnd.MatchString(reasoning) {
			t.Skip("the reasoning ends early")
		}
		var written strings.Builder
		encoder := json.NewEncoder(&written)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(map[string]any{"why": why, "bug": true}); err != nil {
			t.Fatal(err)
		}
		want := strings.TrimSpace(written.String())
		for _, lead := range []string{
			"", "<think>" + reasoning + "</think>\n", " [THINK]" + reasoning + "[/THINK]", "Let me see.\n</think>\n",
		} {
			for _, form := range []string{"%s", "```json\n%s\n```\n", "Here it is:\n````\n%s\n````"} {
				text := lead + fmt.Sprintf(form, want)
				if got, err := q.read(completion{text: text, finishReason: "stop"}); err != nil || got.Text != want {
					t.Fatalf("%q gave %q, %v", text, got.Text, err)
				}
			}
		}
	})
}

// Probabilities are absent, or are a distribution over exactly the choices.
func FuzzProbabilities(f *testing.F) {
	f.Add("true", "true| False|t", "true|false", -0.1, -2.0)
	f.Add(`{"a":"|fi|ne|"}`, "fi|x|bug", "bug|fine|fix", -1.0, -1.0)
	f.Add("7", "7|8", "7|8|7", 1000.0, 900.0)
	f.Add("7", "7|8", "7|8", -745.0, -9999.0)
	f.Fuzz(func(t *testing.T, written, others, list string, own, rival float64) {
		if math.IsNaN(own) || math.IsNaN(rival) || len(written)+len(others)+len(list) > 400 {
			t.Skip("JSON has no NaN, and a server lists few tokens")
		}
		var tokens []token
		for text := range strings.SplitSeq(written, "|") {
			step := token{Text: text, Logprob: own}
			for other := range strings.SplitSeq(others, "|") {
				step.Top = append(step.Top, token{Text: other, Logprob: rival})
			}
			tokens = append(tokens, step)
		}
		choices := strings.Split(list, "|")
		got := probabilities(strings.ReplaceAll(written, "|", ""), tokens, choices)
		if got == nil {
			return
		}
		total, distinct := 0.0, map[string]bool{}
		for _, choice := range choices {
			p, ok := got[choice]
			if !ok || !(p >= 0) {
				t.Fatalf("got %v", got)
			}
			if !distinct[choice] {
				total, distinct[choice] = total+p, true
			}
		}
		if len(got) != len(distinct) || math.Abs(total-1) > 1e-9 {
			t.Fatalf("got %v", got)
		}
	})
}

// However a reply is cut into events, it is gathered whole, and the stream shows ever more of the answer and no
// reasoning.
func FuzzStream(f *testing.F) {
	f.Add("Hm.", "It is.", uint8(0))
	f.Add("a </thin", "\n<think> is a tag, as is </think>", uint8(2))
	f.Add("", "data: [DONE]\n\n世界", uint8(6))
	f.Fuzz(func(t *testing.T, reasoning, answer string, size uint8) {
		if reasoningEnd.MatchString(reasoning) || len(reasoning)+len(answer) > 400 {
			t.Skip("the reasoning ends early, or is slow to try")
		}
		text := []rune("<think>" + reasoning + "</think>" + answer)
		var events strings.Builder
		for rest := text; len(rest) > 0; {
			n := min(len(rest), 1+int(size))
			piece, _ := json.Marshal(string(rest[:n])) // A string always can be.
			fmt.Fprintf(&events, "data: {\"choices\":[{\"delta\":{\"content\":%s}}]}\r\n\r\n", piece)
			rest = rest[n:]
		}
		want, shown := strings.TrimLeft(string([]rune(answer)), " \t\r\n"), ""
		q := questionFor(t, "")
		q.request.Stream = func(now string) {
			if !strings.HasPrefix(want, now) || len(now) <= len(shown) {
				t.Fatalf("showed %q after %q, of %q", now, shown, want)
			}
			shown = now
		}
		got, err := readEvents(strings.NewReader(events.String()), q.stream)
		if err != nil || got.text != string(text) || got.finishReason != "" || shown != want {
			t.Fatalf("got %+v, %v, having shown %q", got, err, shown)
		}
	})
}
