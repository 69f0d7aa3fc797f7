//go:build unix

package sandbox

import (
	"strings"
	"testing"

	"sotto/internal/testbed/expect"
)

func TestToolCachesComeWithoutCredentials(t *testing.T) {
	home := write(t, t.TempDir(), map[string]string{
		".cargo/registry/cache/index/a.crate": "crate ", ".cargo/credentials.toml": "hunter2",
		".cargo/config.toml": "[source.crates-io]\nreplace-with = 'mine'\n" +
			"[registries.mine]\nindex = 'sparse+https://example.com/'\ntoken = 'hunter2'\n",
		".gradle/caches/modules-2/a.jar": "jar ", ".gradle/gradle.properties": "hunter2",
		".gradle/wrapper/dists/g/1/g.zip.ok": "wrapper ", ".gradle/wrapper/dists/g/1/g.zip.lck": "hunter2",
	})
	t.Setenv("HOME", home)
	t.Setenv("CARGO_HOME", "")
	t.Setenv("GRADLE_USER_HOME", "")
	b := open(t, Options{Unconfined: true})
	found := run(
		t,
		b,
		`cd; cat .cargo/registry/cache/*/* "$GRADLE_RO_DEP_CACHE"/*/* .gradle/wrapper/dists/*/*/* .cargo/*.toml`,
	)
	expect.Contains(t, found.Output, "crate jar wrapper ", "replace-with = 'mine'", "https://example.com/")
	expect.Equal(
		t,
		"a credential shows",
		strings.Contains(found.Output+run(t, b, `grep -R hunter2 ~`).Output, "hunter2"),
		false,
	)
}
