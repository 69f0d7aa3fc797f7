package lockfile

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"sotto/internal/source/tomlfile"
	"sotto/internal/testbed/expect"
	"sotto/models"
)

// repeat returns a text n times, with each # replaced by its number.
func repeat(n int, text string) string {
	var all strings.Builder
	for i := range n {
		all.WriteString(strings.ReplaceAll(text, "#", fmt.Sprint(i)))
	}
	return all.String()
}

func read(name, text string) ([]Package, error) {
	format, _ := FormatOf(name)
	return format.Read(text)
}

func TestAFileThatWouldBeCostlyToDecodeIsRefused(t *testing.T) {
	for _, c := range []struct {
		name, text string
		want       error
	}{
		{"uv.lock", repeat(tomlfile.MaxKeys+1, "k# = 1\n"), models.ErrTooLarge},
		{"uv.lock", repeat(tomlfile.MaxKeys, "[[package]]\n[t#]\nk = 1\n"), models.ErrTooLarge},
		{"uv.lock", "a = [{" + repeat(tomlfile.MaxKeys, "k# = 1,") + "z = 1}]", models.ErrTooLarge},
		{"uv.lock", repeat(tomlfile.MaxKeys, "[[package]]\nname = 'p#'\nwheels = [{url = ''}, {url = ''}]\n"), nil},
		{"Cargo.lock", "a = " + strings.Repeat("[", 100_000), ErrSyntax},
		{"package-lock.json", strings.Repeat(`{"dependencies":{"a":`, 100_000), ErrSyntax},
		{"pnpm-lock.yaml", "a: [" + strings.Repeat("a,", maxYAMLMarks) + "]", models.ErrTooLarge},
		{"pnpm-lock.yaml", "a: &a {tarball: x}\npackages:\n  b@1.0.0:\n    resolution: *a\n", ErrSyntax},
		{"requirements.txt", strings.Repeat("a\n", maxLines+1), models.ErrTooLarge},
	} {
		if _, err := read(c.name, c.text); !errors.Is(err, c.want) {
			t.Errorf("%s that starts %.40q gives %v, want %v", c.name, c.text, err, c.want)
		}
	}
}

func TestOlderAndRarerLayouts(t *testing.T) {
	for _, c := range [][3]string{
		{"pnpm-lock.yaml", "packages:\n  /@a/b/1.0.0_react@18.0.0:\n    resolution: {}\n", "@a/b 1.0.0 0 "},
		{"pnpm-lock.yaml", "packages:\n  /a@1.0.0-rc.1(@b/c@2.0.0):\n    resolution: {}\n", "a 1.0.0-rc.1 0 "},
		{"pnpm-lock.yaml", "packages:\n  registry.npmmirror.com/a/1.0.0:\n    resolution: " +
			"{tarball: 'https://registry.npmmirror.com/a/-/a-1.0.0.tgz'}\n", "a 1.0.0 0 registry.npmmirror.com"},
		{"pnpm-lock.yaml", "packages: {}\n---\npackages:\n  a@1.0.0:\n    resolution: {}\n", "a 1.0.0 0 "},
		{"pnpm-lock.yaml", "packages:\n  a@file:a:\n    resolution: {directory: a}\n", ""},
		{"package-lock.json", `{"packages": {"node_modules/a": {"resolved": "packages/a", "link": true}}}`, ""},
		{"package-lock.json", `{"dependencies": {"a": {"version": "1.0.0", "resolved": false}}}`, "a 1.0.0 0 "},
		{"package-lock.json", `{"packages": {"node_modules/@o/a": {"version": "1.0.0",
			"resolved": "https://npm.pkg.github.com/download/@o/a/1.0.0/1f"}}}`, "@o/a 1.0.0 0 npm.pkg.github.com"},
		{
			"yarn.lock", "\"@o/a@^1\":\n  \"version\" \"1.0.0\"\n  \"resolved\" \"http://h:4873/@o%2fa/-/a-1.0.0.tgz\"\n",
			"@o/a 1.0.0 0 h:4873",
		},
		{"pdm.lock", "[[package]]\nname = 'a'\nversion = '1'\ngit = 'https://h/a'\n", "a 1 1 h"},
		{"requirements.txt", "https://h/a_b-1.0-py3-none-any.whl\n", "a_b 1.0 2 h"},
		{"requirements.txt", "a@git+ssh://git@h/a\n", "a  1 h"},
		{"requirements.txt", "a==1.*\n", "a  0 pypi.org"},
		{"requirements.txt", "Some prose, which is no requirement.\n-e .\na @ file:///a\n", ""},
	} {
		packages, err := read(c[0], c[1])
		expect.NoError(t, err)
		got := ""
		for _, p := range packages {
			got += fmt.Sprint(p.Name, " ", p.Version, " ", p.Origins[0].Kind, " ", p.Origins[0].Host)
		}
		expect.Equal(t, c[1], got, c[2])
	}
}

// BenchmarkRead uses files of about 2 MB.
func BenchmarkRead(b *testing.B) {
	hash := strings.Repeat("Ab1x", 22)
	wheel := "{url = 'https://files.pythonhosted.org/p#-1-py3-none-any.whl', hash = 'sha256:" + hash + "'},\n"
	for name, text := range map[string]string{
		"package-lock.json": `{"packages": {` + repeat(9000, `"node_modules/p#": {"version": "1.0.0", "integrity": "sha512-`+
			hash+`", "resolved": "https://registry.npmjs.org/p#/-/p#-1.0.0.tgz"},`) + `"": {}}}`,
		"pnpm-lock.yaml": "packages:\n" + repeat(14000, "  p#@1.0.0:\n    resolution: {integrity: sha512-"+hash+"}\n"),
		"uv.lock": repeat(1000, "[[package]]\nname = 'p#'\nsource = {registry = 'https://pypi.org/simple'}\nwheels = ["+
			strings.Repeat(wheel, 12)+"]\n"),
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				_, err := read(name, text)
				expect.NoError(b, err)
			}
		})
	}
}

func TestNoFormOfALinesEndHidesAPackage(t *testing.T) {
	t.Parallel()
	for _, c := range [][2]string{
		{"requirements.txt", "# Ours\ra==1.0\r"},
		{"requirements.txt", "# Ours\fa==1.0\n"},
		{"yarn.lock", "# yarn lockfile v1\r\ra@^1:\r  version \"1.0\"\r"},
		{"Gemfile.lock", "GEM \n  remote: https://rubygems.org/ \n  specs: \n    a (1.0) \n"},
	} {
		packages, err := read(c[0], c[1])
		if err != nil || len(packages) != 1 || packages[0].Name+" "+packages[0].Version != "a 1.0" {
			t.Errorf("%q gives %v, %v", c[1], packages, err)
		}
	}
}
