package secret

import (
	"errors"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/fakekey"
	"sotto/models"
)

func TestALearnedValueIsMaskedWhereNoRuleMatches(t *testing.T) {
	value, m := fakekey.Random(1, 32), new(Masker)
	expect.Equal(t, "before", m.Mask("use "+value), "use "+value)
	m.Learn("a.py", `api_key = "`+value+`"`)
	expect.Equal(t, "after", m.Mask("use%20"+value+"!"), "use%20"+maskOf(value)+"!")
}

func TestAWeakPasswordIsMaskedOnlyOnItsOwnLine(t *testing.T) {
	m := new(Masker)
	m.Learn("main.tf", "password = \"terraform\"\n")
	expect.Equal(t, "masked", m.Mask("terraform {\r\npassword = \"terraform\"\r\n"),
		"terraform {\r\npassword = \""+maskOf("terraform")+"\"\r\n")
}

func TestAnAuthorCannotHideANameByCallingItAPassword(t *testing.T) {
	m := new(Masker)
	m.Learn("a.py", "# https://me:subprocess.check_output@host\n")
	expect.Equal(t, "masked", m.Mask("subprocess.check_output(line)"), "subprocess.check_output(line)")
}

func TestPartsOfASecretAreMaskedInAPatch(t *testing.T) {
	key, token := fakekey.PrivateKey(1), fakekey.Random(2, 93)
	middle := strings.Split(key, "\n")[4:6]
	patch := "@@ -5 +5 @@ " + (`API_KEY = "` + token)[:80] + "\n-" + middle[0] + "\n+" + middle[1] + "\n"
	masked := new(Masker).MaskPatch(patch)
	fakekey.ExpectNoTrace(t, "the patch", masked, key, token)
	expect.Equal(t, "its form", maskPattern.ReplaceAllString(masked, "M"), "@@ -5 +5 @@ API_KEY = \"M\n-M\n+M\n")
}

func TestUnmaskKeepsAFilesSecretsAndRefusesAnyOtherMask(t *testing.T) {
	token, m := fakekey.Token(1), new(Masker)
	original, mask := "connect('"+token+"', 1)\n", maskOf(token)
	for edited, want := range map[string]string{
		"connect('" + mask + "', 2)\n":            "connect('" + token + "', 2)\n",
		"connect(os.environ['TOKEN'], 1)\n":       "connect(os.environ['TOKEN'], 1)\n",
		"connect('" + mask[:12] + "', 2)\n":       "",
		"connect('<redacted>', 2)\n":              "",
		"connect('" + maskOf("other") + "', 2)\n": "",
	} {
		got, err := m.Unmask("a.py", original, edited)
		expect.Equal(t, edited, got, want)
		expect.Equal(t, "refused", errors.Is(err, ErrMask), want == "")
	}
	_, err := m.Unmask("new.py", "", "x = '"+mask+"'\n")
	expect.Equal(t, "a copy in another file is refused", errors.Is(err, ErrMask), true)
}

func TestMaskAllReachesEveryTextOfAReport(t *testing.T) {
	value := fakekey.Random(1, 32)
	report := models.Report{Warnings: []string{value}, Findings: []models.Finding{
		{Code: `api_key = "` + value + `"`, Suggestion: `API_KEY = "` + value + `"`, Path: value},
		{Code: `api_key = "` + value + `"`, Suggestion: "api_key = load()", Investigation: &models.Investigation{
			Looks: []models.Look{{Action: map[string]string{"text": value}}},
		}},
	}}
	MaskAll(&report)
	first, second := report.Findings[0], report.Findings[1]
	expect.Equal(t, "texts", []string{report.Warnings[0], second.Investigation.Looks[0].Action["text"], first.Path},
		[]string{maskOf(value), maskOf(value), value})
	expect.Equal(t, "suggestions", []string{first.Suggestion, second.Suggestion}, []string{"", "api_key = load()"})
}

func TestMaskingKeepsLinesAgreesWithHunksAndCanBeUndone(t *testing.T) {
	key := fakekey.PrivateKey(1)
	pieces := append(strings.SplitAfter(key, "\n"), key, fakekey.Token(2), fakekey.Random(3, 24), "\n", "\r\n", " ", `"`,
		`\"`, `\n`, "api_key = ", "password: ", "https://u:", "@host", "curl -u a:", "é\xff", "kind: Secret\ndata:\n  a: ")
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 12).Draw(t, "pieces"), "")
		m, hunk := new(Masker), models.Hunk{}
		m.Learn("a.yaml", text)
		masked := m.MaskFile("a.yaml", text)
		for line := range strings.SplitSeq(text, "\n") {
			hunk.Lines = append(hunk.Lines, models.Line{Text: line})
		}
		var lines []string
		for l := range models.Lines(m.MaskFiles([]models.File{{Hunks: []models.Hunk{hunk}}})[0].Hunks) {
			lines = append(lines, l.Text)
		}
		if joined := strings.Join(lines, "\n"); joined != masked {
			t.Fatalf("the hunk is %q, and the file %q", joined, masked)
		}
		if restored, err := m.Unmask("a.yaml", text, masked); restored != text {
			t.Fatalf("restored %q: %v", restored, err)
		}
	})
}
