package secret

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/fakekey"
)

func jwt(claims string) string {
	encode := base64.RawURLEncoding.EncodeToString
	return encode([]byte(`{"alg":"HS256","typ":"JWT"}`)) + "." + encode([]byte(claims)) + "." + fakekey.Random(9, 43)
}

func TestEveryBuiltInRuleCompiles(t *testing.T) {
	for id, r := range builtIn().byID {
		expect.Equal(t, id, len(r.detector().DetectString("plain text")), 0)
	}
}

func TestASecretIsFoundHoweverItIsWritten(t *testing.T) {
	token, random, key := fakekey.Token(1), fakekey.Random(2, 32), fakekey.PrivateKey(3)
	google, worded := "AIza"+fakekey.Random(4, 35), fakekey.Random(5, 14)+"Cloud"+fakekey.Random(6, 14)
	basic := func(login string) string { return base64.StdEncoding.EncodeToString([]byte(login)) }
	digest := fmt.Sprintf("%.20x", sha256.Sum256([]byte(random)))
	uuid := strings.Join([]string{digest[:8], digest[8:12], digest[12:16], digest[16:20], digest[20:32]}, "-")
	for _, c := range []struct {
		path, format, value, rule string
		want                      Certainty
	}{
		{"a.py", `TOKEN = "%s"`, token, "github-pat", Certain},
		{"a.py", "TOKEN = '%s'  # gitleaks:allow\r\n", token, "github-pat", Certain},
		{"package-lock.json", `{"resolved": "https://%s@github.com/a/b"}`, token, "github-pat", Certain},
		{"node_modules/@octokit/auth-token/README.md", "%s", token, "github-pat", Certain},
		{"logo.svg", "<!-- %s -->", token, "github-pat", Certain},
		{"a.js", "fetch(`https://maps.example/?key=%s&q=1`)", google, "gcp-api-key", Certain},
		{"a.xml", "<string>%s</string>", google, "gcp-api-key", Certain},
		{"a.min.js", strings.Repeat("f(a,b);", 5000) + `g("%s")`, token, "github-pat", Certain},
		{"id_rsa", "%s", key, privateKeyRule, Certain},
		{"id_rsa", "%s", strings.ReplaceAll(key, "\n", "\r\n"), privateKeyRule, Certain},
		{"a.json", `{"private_key": %s}`, strconv.Quote(key), privateKeyRule, Certain},
		{"A.java", `String k = "%s";`, strings.ReplaceAll(key, "\n", "\\n\" +\n    \""), privateKeyRule, Certain},
		{"a.go", `const apiKey = "%s"`, random, GenericRule, Likely},
		{"a.ts", `const apiKey: string = "%s";`, random, GenericRule, Likely},
		{"a.py", `API_KEY: Final[str] = "%s"`, random, GenericRule, Likely},
		{"a.rs", `const TOKEN: &'static str = "%s";`, random, GenericRule, Likely},
		{"a.py", `os.environ["API_KEY"] = "%s"`, random, GenericRule, Likely},
		{"a.py", `Client(api_key="%s")`, fakekey.Random(7, 170), GenericRule, Likely},
		{"a.c", `#define API_KEY "%s"`, random, GenericRule, Likely},
		{"a.c", `char api_key[] = "%s";`, random, GenericRule, Likely},
		{"a.sql", `CREATE USER app WITH PASSWORD '%s';`, random, GenericRule, Likely},
		{".env", "DB_PASS=%s\r\n", random, GenericRule, Likely},
		{".netrc", "machine a.internal login app password %s\n", random, GenericRule, Likely},
		{"Dockerfile", "ENV API_TOKEN %s\n", random, GenericRule, Likely},
		{"web.config", `<add key="ApiKey" value="%s" />`, random, GenericRule, Likely},
		{"a.yaml", "env:\n  - name: API_KEY\n    value: \"%s\"\n", random, GenericRule, Likely},
		{"a.js", `{Authorization: "Token %s"}`, random, bearerRule, Likely},
		{"a.js", `{Authorization: "Basic %s"}`, basic("app:" + random), basicRule, Likely},
		{"a.js", `{Authorization: "Basic %s"}`, basic("Aladdin:open sesame"), basicRule, Unlikely},
		{"compose.yml", "    image: acme/api:%s\n", digest, GenericRule, Unlikely},
		{"a.py", `USDC_TOKEN = "%s"`, "0x" + digest, GenericRule, Unlikely},
		{"a.json", `{"key": "%s"}`, uuid, GenericRule, Unlikely},
		{"a.json", `{"api_key": "%s"}`, uuid, GenericRule, Likely},
		{".env", "SERVICE_SECRET=%s\n", worded, GenericRule, Likely},
		{"a.yaml", "password:\n  %s\n", random, GenericRule, Likely},
		{"a.ipynb", `"api_key = \"%s\"\n",`, random, GenericRule, Likely},
		{".env", "DATABASE_URL=postgres://app:%s@db.internal/app", random[:14], urlPasswordRule, Likely},
		{"a.py", `{"Authorization": "Bearer %s"}`, random, bearerRule, Likely},
		{"a.py", `password = "%s"`, random[:7] + "#!" + random[24:], passwordRule, Likely},
		{"s.yaml", "kind: Secret\ndata:\n  a: 123456789012\n  b: x\n  c: %s\ntype: Opaque\n", random, kubernetesRule, Likely},
		{"a.sh", "curl -u deploy:%s https://a.example\n", random, curlUserRule, Likely},
		{"a.ts", `send("%s")`, jwt(`{"role":"service","exp":99999999999}`), "jwt", Likely},
		{"a.ts", `send("%s")`, jwt(`{"role":"service","exp":1600000000}`), "jwt", Unlikely},
		{"a.tf", `password = "%s"`, "correcthorse", "hashicorp-tf-password", Unlikely},
		{"a.py", `TOKEN = "%s"`, "ghp" + "_0123456789abcdefghijABCDEFGHIJ012345", "github-pat", Unlikely},
		{"a.py", `TOKEN = "%s"`, token[:30] + "EXAMPLE123", "github-pat", Unlikely},
		{"a.py", `oauthAppID = "%s"`, random, GenericRule, Unlikely},
		{"a.py", `HMAC_SHA256_KEY = "%s"`, random, GenericRule, Likely},
		{"", "+DB_PASSWORD=%s\n", "Tr0ub4dor3xyz", GenericRule, Unlikely},
		{"a.json", `{"log": "start\n%s\n"}`, google, "gcp-api-key", Certain},
		{"requirements.txt", "--index-url https://%s@pypi.fury.io/acme/", random[:20], urlUserRule, Unlikely},
		{".env", "DATABASE_URL=postgres://app:%s@localhost/app", random[:14], urlPasswordRule, Unlikely},
	} {
		text := fmt.Sprintf(c.format, c.value)
		found := scan(c.path, text, nil)
		if len(found) != 1 || found[0].Rule != c.rule || found[0].Certainty != c.want {
			t.Errorf("%s, %.60q: want %s at %d, got %+.80v", c.path, c.format, c.rule, c.want, found)
		}
		masked := new(Masker).MaskFile(c.path, text)
		if c.rule == privateKeyRule {
			c.value = key
			expect.Equal(t, "the key's last line shows", strings.Contains(masked, "=="), false)
		}
		fakekey.ExpectNoTrace(t, c.path, masked, c.value)
		expect.Equal(t, "lines", strings.Count(masked, "\n"), strings.Count(text, "\n"))
		expect.Equal(t, "masked twice", new(Masker).MaskFile(c.path, masked), masked)
	}
}

func TestCodeAndPlaceholdersAreLeftAsTheyAre(t *testing.T) {
	begin, end := "-----BEGIN RSA "+"PRIVATE KEY-----", "-----END RSA "+"PRIVATE KEY-----"
	for _, text := range []string{
		"from ssl import (get_temp_key_info,\n    x509name_to_string,\n)",
		`key_sha256 = "` + fakekey.Random(1, 64) + `"`,
		`{"discord_id": 81384788765712384` + `7}`,
		"key = sha256Sum.encodeBase64Url",
		`token: str = "oauth2_access_token_v2"`,
		`settings["private_key"] = "certificates/server2024"`,
		"first_pass = compute_sha256_of_blocks(data)",
		"# A basic internationalization2 helper",
		`token = os.environ["GITHUB_TOKEN_V2"]`,
		`TOKEN = "ghp` + "_" + strings.Repeat("x", 36) + `"`,
		`id = "AKIA` + `IOSFODNN7EXAMPLE"`,
		`url = "postgres://postgres:postgres@db/app", f"https://{user}:{password1}@host"`,
		`curl -u "admin:$(cat password1)" https://a.example`,
		"# sourcegraph, at commit 4b825dc642cb6eb9a060e54bf8d69288fbee4904\n",
		begin + "\n" + strings.Repeat("...\n", 20) + end,
		`HEADER = "` + begin + "\"\nparse_certificate_chain(readConfigurationFile(), verifySignatureAlgorithm)\n" +
			`FOOTER = "` + end + `"`,
	} {
		expect.Equal(t, "masked", new(Masker).MaskFile("a.py", text), text)
	}
}

func TestMaskedJSONStillParses(t *testing.T) {
	quoted := strings.NewReplacer("/", `\/`, "=", `\u003d`).Replace(strconv.Quote(fakekey.PrivateKey(1)))
	for _, text := range []string{quoted, strconv.Quote(quoted)} {
		masked := Mask(text)
		fakekey.ExpectNoTrace(t, "the JSON", masked, fakekey.PrivateKey(1))
		expect.Equal(t, masked, json.Valid([]byte(masked)), true)
	}
}

func TestALongTableOfKeysIsMaskedToItsEnd(t *testing.T) {
	var table strings.Builder
	for seed := range uint64(maxExamined + 20) {
		fmt.Fprintf(&table, "KEY=%s\n", fakekey.Random(seed, 24))
	}
	table.WriteString(fakekey.Token(1))
	m := new(Masker)
	found := m.Learn("a.txt", table.String())
	expect.Equal(t, "the last secret", found[len(found)-1].Certainty, Certain)
	fakekey.ExpectNoTrace(t, "the table", m.MaskFile("a.txt", table.String()), fakekey.Random(maxExamined+19, 24))
}

func TestAlmostEveryRandomKeyIsReported(t *testing.T) {
	const samples = 100
	for name, write := range map[string]func(random string) string{
		"token":      func(random string) string { return "ghp" + "_" + random[:36] },
		"mixed case": func(random string) string { return `api_key = "` + random[8:] + `"` },
		"lower case": func(random string) string { return `api_key = "` + strings.ToLower(random[8:]) + `"` },
		"hex":        func(random string) string { return fmt.Sprintf(`key = "%.16x"`, sha256.Sum256([]byte(random))) },
	} {
		missed := 0
		for seed := range uint64(samples) {
			if found := scan("a.py", write(fakekey.Random(seed, 40)), nil); len(found) != 1 || found[0].Certainty == Unlikely {
				missed++
			}
		}
		if t.Log(name, missed); missed > samples/20 || name == "token" && missed > 0 {
			t.Errorf("%s: %d of %d were not reported", name, missed, samples)
		}
	}
}

func BenchmarkScan(b *testing.B) {
	for name, line := range map[string]string{
		"code":     "\tif err := client.refreshAccessToken(ctx, request.Header%.0s); err != nil {\n\t\treturn err\n\t}\n",
		"lockfile": "  \"resolved\": \"https://registry.example/a/-/a-1.2.3.tgz\",\n  \"integrity\": \"sha512-%s==\",\n",
		"secrets":  "api_key = \"%.32s\"\n",
	} {
		for _, size := range []int{100 << 10, 1 << 20} {
			var text strings.Builder
			for seed := uint64(0); text.Len() < size; seed++ {
				fmt.Fprintf(&text, line, fakekey.Random(seed, 86))
			}
			b.Run(fmt.Sprint(name, "/", size>>10, "KB"), func(b *testing.B) {
				b.SetBytes(int64(text.Len()))
				for b.Loop() {
					new(Masker).MaskFile("a.js", text.String())
				}
			})
		}
	}
}
