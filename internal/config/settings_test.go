package config_test

import (
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sotto/internal/config"
	"sotto/internal/testbed/expect"
	"sotto/review"
)

func TestFlagsOutrankVariablesWhichOutrankTheFile(t *testing.T) {
	s := load(t, "model: file\nscreen_model: file\ndeep_model: file\nmodel_timeout: 90s\n",
		env{"SOTTO_MODEL": "variable", "SOTTO_SCREEN_MODEL": "variable", "SOTTO_DEEP_MODEL": " "})
	expect.NoError(t, s.Set("model", "flag"))
	expect.Equal(t, "models", []string{s.Model, s.ScreenModel, s.DeepModel}, []string{"flag", "variable", "file"})
	expect.Equal(t, "timeout", s.ModelTimeout, 90*time.Second)
	expect.Equal(t, "window", s.ContextWindow, config.Defaults().ContextWindow)
}

func TestOllamaHostIsTheLastResort(t *testing.T) {
	vars := env{"OLLAMA_HOST": "ollama.example"}
	expect.Equal(t, "alone", load(t, "", vars).ModelURL, []string{"ollama.example"})
	expect.Equal(t, "with a file", load(t, "model_url: file.example", vars).ModelURL, []string{"file.example"})
}

func TestFindingTheFile(t *testing.T) {
	home := t.TempDir()
	vars := env{
		"XDG_CONFIG_HOME": home, "XDG_DATA_HOME": filepath.Join(home, "d"), "XDG_CACHE_HOME": filepath.Join(home, "c"),
	}
	s, err := config.Load("", getenv(vars))
	expect.NoError(t, err)
	expect.Equal(t, "with none", []string{s.File, s.Model, s.DataDir, s.CacheDir},
		[]string{"", config.Defaults().Model, filepath.Join(home, "d", "sotto"), filepath.Join(home, "c", "sotto")})

	write(t, home, "sotto/sotto.yml", "model: short")
	_, err = config.Load("", getenv(vars))
	wantFault(t, err, "sotto.yml to sotto.yaml")

	model := func(path string) string {
		s, err := config.Load(path, getenv(vars))
		expect.NoError(t, err)
		return s.Model
	}
	write(t, home, "sotto/sotto.yaml", "model: usual")
	expect.Equal(t, "in the config folder", model(""), "usual")
	vars["SOTTO_CONFIG"] = write(t, home, "variable.yaml", "model: variable")
	expect.Equal(t, "by variable", model(""), "variable")
	expect.Equal(t, "by flag", model(write(t, home, "flag.yaml", "model: flag")), "flag")

	_, err = config.Load(filepath.Join(home, "absent.yaml"), getenv(vars))
	wantFault(t, err, "absent.yaml")
}

func TestPathsStartAtTheFileOrAtHome(t *testing.T) {
	home, err := os.UserHomeDir()
	expect.NoError(t, err)
	s := load(t, "ca_file: certs/ca.pem\ndata_dir: ~/kept\ncache_dir: '~'", nil)
	expect.Equal(t, "paths", []string{s.CAFile, s.DataDir, s.CacheDir},
		[]string{filepath.Join(filepath.Dir(s.File), "certs", "ca.pem"), filepath.Join(home, "kept"), home})
}

func TestSecretsFromFiles(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"bare": "s3", "line": "s3\n", "notepad": "\uFEFFs3\r\n", "powershell": "\xff\xfes\x003\x00\r\x00\n\x00",
	} {
		path := write(t, dir, name, text)
		expect.Equal(t, name, load(t, "gitea_token: old", env{"SOTTO_GITEA_TOKEN_FILE": path}).GiteaToken, "s3")
	}
	for _, text := range []string{
		"gitea_token_file: line", "gitea_token_file: line\ngitea_token: ''", "gitea_token: s3\ngitea_token_file: ''",
	} {
		s, err := config.Load(write(t, dir, "sotto.yaml", text), getenv(nil))
		expect.NoError(t, err)
		expect.Equal(t, text, s.GiteaToken, "s3")
	}
	_, err := config.Load(write(t, dir, "sotto.yaml", "gitea_token: a\ngitea_token_file: line"), getenv(nil))
	wantFault(t, err, ":2: set only one of gitea_token and gitea_token_file")
	_, err = tryLoad(t, "", env{"SOTTO_GITEA_TOKEN_FILE": write(t, dir, "empty", "\n")})
	wantFault(t, err, "is empty")
}

func TestASecretGivenAsItsFileIsNotEchoed(t *testing.T) {
	const secret = "0123abcd"
	_, fromVariable := tryLoad(t, "", env{"SOTTO_GITHUB_APP_KEY_FILE": secret})
	_, fromFile := tryLoad(t, "github_app_key_file: "+secret, nil)
	for _, err := range []error{fromVariable, fromFile} {
		wantFault(t, err, "github_app_key_file: cannot read the file")
		expect.Equal(t, "echoed", err != nil && strings.Contains(err.Error(), secret), false)
	}
}

func TestVariablesAsPeopleWriteThem(t *testing.T) {
	for text, want := range map[string][]string{
		"*.snap, gen/,":       {"*.snap", "gen/"},
		"*.snap\r\ngen/\r\n":  {"*.snap", "gen/"},
		`"*.snap,gen/"`:       {"*.snap", "gen/"},
		`["*.snap", "gen/"]`:  {"*.snap", "gen/"},
		`['gen/']`:            {"gen/"},
		"*.{js,css},!main.js": {"*.{js,css}", "!main.js"},
		"[Bb]in/,*.[oa]":      {"[Bb]in/", "*.[oa]"},
		"[]":                  {},
	} {
		expect.Equal(t, text, policyOf(load(t, "review: {ignore: old}", env{"SOTTO_REVIEW_IGNORE": text})).Ignore, want)
	}
	s := load(t, "", env{
		"SOTTO_MODEL": `"m:1"`, "SOTTO_REVIEW_INSTRUCTIONS": `"a" is not "b"`,
		"SOTTO_REVIEW_ALLOW": "[{path: a/, text: 'x, y'}]",
	})
	expect.Equal(t, "model", s.Model, "m:1")
	expect.Equal(t, "instructions", policyOf(s).Instructions, `"a" is not "b"`)
	expect.Equal(t, "allow", policyOf(s).Allow, []review.Allowance{{Path: "a/", Text: "x, y"}})
}

func TestBadVariables(t *testing.T) {
	for want, vars := range map[string]env{
		`SOTTO_CONCURRENCY: concurrency: "two" is not a whole number`: {"SOTTO_CONCURRENCY": "two"},
		"did you mean SOTTO_REVIEW_MIN_CONFIDENCE?":                   {"SOTTO_MIN_CONFIDENCE": "50"},
		"put each item of the list in quotes":                         {"SOTTO_REVIEW_IGNORE": "[*.snap]"},
		"allow: expected a list":                                      {"SOTTO_REVIEW_ALLOW": "{path: a}, {path: b}"},
		"only one of SOTTO_GITEA_TOKEN and SOTTO_GITEA_TOKEN_FILE": {
			"SOTTO_GITEA_TOKEN":      "a",
			"SOTTO_GITEA_TOKEN_FILE": "b",
		},
	} {
		_, err := tryLoad(t, "", vars)
		wantFault(t, err, want)
	}
}

func TestARefusedValueChangesNothing(t *testing.T) {
	s := config.Defaults()
	wantFault(t, s.Set("concurrency", "0"), "above 0")
	wantFault(t, s.Set("review.min_confidence", "101"), "between 0 and 100")
	wantFault(t, s.Set("review.preset", "quick"), "not a preset")
	expect.Equal(t, "settings", s, config.Defaults())
}

func TestCopiesDoNotShareFlags(t *testing.T) {
	base := config.Defaults()
	for range 3 { // An appended slice now has room to spare.
		expect.NoError(t, base.Set("review.max_comments", "1"))
	}
	a, b := base, base
	expect.NoError(t, a.Set("review.max_comments", "2"))
	expect.NoError(t, b.Set("review.max_comments", "3"))
	expect.Equal(t, "caps", []int{
		policyOf(base).MaxComments, policyOf(a).MaxComments, policyOf(b).MaxComments,
	}, []int{1, 2, 3})
}

func TestCAFile(t *testing.T) {
	server := httptest.NewTLSServer(http.NotFoundHandler())
	defer server.Close()
	get := func(caFile string) error {
		client, err := config.Settings{CAFile: caFile}.HTTPClient()
		if err != nil {
			return err
		}
		resp, err := client.Get(server.URL)
		if err != nil {
			return err
		}
		return resp.Body.Close()
	}
	dir, cert := t.TempDir(), string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	if err := get(""); err == nil || !strings.Contains(err.Error(), "certificate") {
		t.Errorf("without the authority: %v", err)
	}
	expect.NoError(t, get(write(t, dir, "ca.pem", cert)))
	expect.NoError(t, get(write(t, dir, "notepad.pem", "\uFEFF"+strings.ReplaceAll(cert, "\n", "\r\n"))))
	wantFault(t, get(write(t, dir, "text.pem", "hello")), "holds no PEM certificate")
	wantFault(t, get(filepath.Join(dir, "absent.pem")), "absent.pem")
}
