package account

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sotto/forge"
	"sotto/internal/config"
	"sotto/internal/testbed/expect"
)

// addNestedForge puts a third forge in the table, whose groups nest and whose paths are unlike the others'.
func addNestedForge(t *testing.T) *Driver {
	d := &Driver{
		Kind: "lab", Name: "Lab",
		credentials: func(config.Settings) credentials { return credentials{url: "https://lab.test/sub", token: "own"} },
		findJob: func(env environment, _ func(string) bool) (job, bool) {
			return job{url: env.get("LAB_URL"), urlVariable: "LAB_URL", pullRequest: func(d *Driver) (forge.Ref, error) {
				ref, _ := d.parseRepository(env.get("LAB_PROJECT"))
				ref.Number = 7
				return ref, nil
			}}, env.get("LAB_URL") != ""
		},
		newClient:    Gitea.newClient,
		eventHeaders: []string{"X-Lab-Event"},
		parseEvent: func(http.Header, []byte, string) (forge.Event, error) {
			return forge.Event{Kind: forge.EventTest}, nil
		},
		nestedOwners:       true,
		pullAddress:        regexp.MustCompile(`^/(.+)/([^/]+)/-/merges/(\d+)(?:/.*)?$`),
		unknownPullAddress: regexp.MustCompile(`^()/.+/-/merges/\d+`),
		parseScope: func(path string) (forge.Ref, bool) {
			if group, ok := strings.CutPrefix(path, "/groups/"); ok {
				return forge.Ref{Owner: group}, true
			}
			slash := strings.LastIndex(path, "/")
			return forge.Ref{Owner: path[1:slash], Repo: path[slash+1:]}, true
		},
		pullPath: "/-/merges/", issuePath: "/-/issues/", diffPath: "/diffs", headRef: "refs/merges/%d/head",
	}
	before := drivers
	drivers = append(slices.Clone(before), d)
	t.Cleanup(func() { drivers = before })
	return d
}

func TestOneEntryAddsAForgeWithNestedGroups(t *testing.T) {
	lab := addNestedForge(t)
	var r Resolver
	where := func(at Location, err error) string {
		if err != nil {
			return err.Error()
		}
		return fmt.Sprint(at.Kind, " ", at.Ref.Owner, " ", at.Ref.Repo, " ", at.Ref.Number)
	}
	env := map[string]string{"LAB_URL": "https://lab.test/sub/", "LAB_PROJECT": "a/b/app"}
	inJob, _, err := Resolver{Getenv: func(name string) string { return env[name] }}.FromJob()
	for _, c := range [][2]string{
		{where(inJob, err), "lab a/b app 7"},
		{where(r.PullRequest("https://lab.test/sub/a/b/app/-/merges/7/diffs")), "lab a/b app 7"},
		{where(r.PullRequest("https://lab.test/sub/a/../app/-/merges/7")), "like https://lab.test/sub/owner/repo/-/merges/7"},
		{where(r.PullRequest("https://other.test/a/b/app/-/merges/7")), "set SOTTO_LAB_URL to https://other.test"},
		{where(r.Scope("https://lab.test/sub/a/b/app")), "lab a/b app 0"},
		{where(r.Scope("https://lab.test/sub/groups/a/b")), "lab a/b  0"},
		{where(r.Scope("git@lab.test:a/b/app.git")), "lab a/b app 0"},
		{where(r.Scope("git@github.com:a/b/app.git")), "is not a repository"},
		{TokenSettings(), "SOTTO_GITHUB_TOKEN or SOTTO_LAB_TOKEN"},
		{NeededSettings(), ", or SOTTO_LAB_URL and SOTTO_LAB_TOKEN"},
	} {
		if !strings.Contains(c[0], c[1]) {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}

	kind, _, err := ParseEvent(http.Header{"X-Lab-Event": {"ping"}}, nil, "secret")
	expect.NoError(t, err)
	expect.Equal(t, "the sender of a delivery", kind, "lab")
	kind, _ = KindOf("lab/a/b/app")
	expect.Equal(t, "the kind in a name", kind, "lab")

	const page = "https://lab.test/sub/a/b/app"
	pr := forge.PullRequest{Ref: forge.Ref{Owner: "old", Repo: "name", Number: 7}, URL: page + "/-/merges/7"}
	expect.Equal(t, "addresses", []string{lab.RepositoryURL(pr), lab.IssuesURL(pr), lab.DiffURL(pr), lab.HeadRef(7)},
		[]string{page, page + "/-/issues/", page + "/-/merges/7/diffs", "refs/merges/7/head"})
	expect.Equal(t, "the current name", inJob.CurrentRef(pr), forge.Ref{Owner: "a/b", Repo: "app", Number: 7})
}

func TestKindOf(t *testing.T) {
	for name, want := range map[string]string{
		"gitea/team/app": "gitea true", "GitHub/team/app": "github true", "team/app": " true", "gitea/app": " true",
		"app": " false", "team/": " false", "other/team/app": " false", "gitea/a/b/app": " false", "team/a b": " false",
	} {
		kind, ok := KindOf(name)
		expect.Equal(t, name, fmt.Sprintf("%s %t", kind, ok), want)
	}
}

func TestCurrentRefReadsThePageWhereverTheForgeThinksItIs(t *testing.T) {
	a := Account{Driver: Gitea, URL: "http://gitea.test:3000/git"}
	asked := forge.Ref{Owner: "old", Repo: "name", Number: 7}
	for page, want := range map[string]string{
		"http://gitea.test:3000/git/team/app/pulls/7":  "team/app#7",
		"https://public.test/tools/x/team/app/pulls/7": "team/app#7",
		"https://public.test/git/app/pulls/7":          "git/app#7",
		"https://public.test/pulls/pulls/pulls/7":      "pulls/pulls#7",
		"": "old/name#7",
	} {
		expect.Equal(t, page, a.CurrentRef(forge.PullRequest{Ref: asked, URL: page}).String(), want)
	}
}

func TestEveryDriverIsComplete(t *testing.T) {
	for _, d := range drivers {
		texts := []string{d.Kind, d.Name, d.pullPath, d.issuePath, d.diffPath, d.headRef}
		if slices.Contains(texts, "") || len(d.eventHeaders) == 0 || d.parseEvent == nil || d.parseScope == nil {
			t.Errorf("the driver %q lacks a field", d.Kind)
		}
		expect.Equal(t, d.Kind+"'s captures", []int{d.pullAddress.NumSubexp(), d.unknownPullAddress.NumSubexp()}, []int{3, 1})
		ref, _ := d.parsePullRequest("/team/app" + d.pullPath + "7" + d.diffPath)
		expect.Equal(t, d.Kind+"'s own diff page", ref, forge.Ref{Owner: "team", Repo: "app", Number: 7})
	}
}
