package related_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/fakekey"
)

func TestLookup(t *testing.T) {
	t.Parallel()
	f := open(t, committed(t, files{
		"app/a.go": "package app\n\nfunc run(st *db.Store) {\n\t«a→st.Close»()\n}\n\n\n\n\n\nfunc flush() {}\n",
		"app/b.go": "package app\n\nfunc stop() {\n\tflush()\n}\n",
		"db/db.go": "package db\n\nfunc (f *File) Close() {}\n\n// Close waits.\nfunc (s *Store) Close() {}\n",
		"far/a.go": "package far\n\nfunc flush() { other() }\n",
		"db/c.yml": "retry_limit: 3\n",
		"job.lua":  "function clean_up()\n  wipe()\nend\nstart()\n",
	}).Dir, "HEAD")
	const enclosing = "app/a.go, the enclosing function: func run(st *db.Store) {\n\tst.Close()\n}"
	const closes, flushes = "db/db.go, defines Store.Close: // Close waits.\nfunc (s *Store) Close() {}",
		"app/a.go, defines flush: func flush() {}"
	for names, want := range map[string][]string{
		"":                            nil,
		"none":                        nil,
		"what happens at midnight":    nil,
		"\xff `.` :: -> // $ a.go:0x": {"app/a.go, from line 1"},
		"Close":                       {closes},
		"the definition of `flush()`": {flushes},
		"Store.Close, callers of flush": {
			closes, "app/b.go, where stop calls flush: func stop() {\n\tflush()\n}", flushes,
		},
		"Close in db/db.go": {closes},
		"retry_limit":       {"db/c.yml, has retry_limit: retry_limit: 3"},
		"c.yml":             {"db/c.yml, from line 1: retry_limit: 3"},
		"clean_up":          {"job.lua, defines clean_up: function clean_up()\n  wipe()\nend"},
	} {
		snippets, err := f.Lookup(t.Context(), "app/a.go", 4, names)
		expect.NoError(t, err)
		if want = append(want, enclosing); len(snippets) != len(want) {
			t.Errorf("%q gave %+v", names, snippets)
			continue
		}
		for i, s := range snippets {
			if got := s.Path + ", " + s.Reason + ": " + s.Text; !strings.HasPrefix(got, want[i]) {
				t.Errorf("%q gave %q, want %q", names, got, want[i])
			}
		}
	}
}

func TestLookupShowsNothingPrivate(t *testing.T) {
	t.Parallel()
	key := fakekey.Token(1)
	r := committed(t, files{
		".gitignore": "local.py\n", "a.py": "x = «1→2»\n", "prod.env": "db_host=private\n",
		"conf.py": "github_token = '" + key + "'\n", key + ".py": "def in_named(): pass\n",
	})
	outside := filepath.Join(t.TempDir(), "outside.py")
	expect.NoError(t, os.WriteFile(outside, []byte("db_host = 'private'\n"), 0o600))
	for _, name := range []string{"local.py", ".env", "mine.json"} {
		r.Write(name, "db_host = 'private'\n")
	}
	expect.NoError(t, os.Symlink(outside, filepath.Join(r.Dir, "out.py")))
	expect.NoError(t, os.Symlink(".env", filepath.Join(r.Dir, "in.py")))
	f := open(t, r.Dir, "")
	for _, names := range []string{
		"local.py, .env, mine.json, prod.env", "out.py, in.py, .git/config", outside + ", ../outside.py", "db_host",
	} {
		snippets, err := f.Lookup(t.Context(), "a.py", 1, names)
		if err != nil || strings.Contains(fmt.Sprint(snippets), "private") {
			t.Errorf("%s gave %+v, %v", names, snippets, err)
		}
	}
	for names, want := range map[string]int{"conf.py": 1, "in_named": 1, key: 0} {
		snippets, err := f.Lookup(t.Context(), "a.py", 1, names)
		expect.NoError(t, err)
		expect.Equal(t, "snippets", len(snippets), want)
		fakekey.ExpectNoTrace(t, "a snippet", fmt.Sprint(snippets), key)
	}
}
