package account

import (
	"slices"
	"strings"

	"sotto/forge"
)

// An environment reads variables. Nil stands for an empty one.
type environment func(name string) string

func (env environment) get(name string) string {
	if env == nil {
		return ""
	}
	return strings.TrimSpace(env(name))
}

// A job is the CI job that sotto runs in. It is zero outside one.
type job struct {
	driver *Driver
	// url is the server that started the job, as urlVariable gives it.
	url, urlVariable string
	token            string
	// login is the token's account if the forge issued the token for this job, and empty if it is a person's.
	login string
	// pullRequest returns the one that started the job. It is nil if the environment only names the job's server.
	pullRequest func(*Driver) (forge.Ref, error)
}

func (r Resolver) findJob() job {
	for _, d := range drivers {
		isConfigured := func(url string) bool { return d.sameServer(url, d.credentials(r.Settings).url) }
		if j, found := d.findJob(r.Getenv, isConfigured); found {
			j.driver = d
			return j
		}
	}
	return job{}
}

func (j job) runsOn(d *Driver, url string) bool { return j.driver == d && j.url == url }

// issued reports whether token is the one that the forge made for this job.
func (j job) issued(token string) bool { return token != "" && token == j.token && j.login != "" }

// FromJob returns the pull request that started the CI job in which sotto runs. It reports false outside a job, and
// returns an error in a job that no pull request started.
func (r Resolver) FromJob() (at Location, inJob bool, err error) {
	if r.findJob().pullRequest == nil {
		return Location{}, false, nil
	}
	accounts, j, err := r.accounts()
	if err != nil {
		return Location{}, true, err
	}
	i := slices.IndexFunc(accounts, func(a Account) bool { return j.runsOn(a.Driver, a.URL) })
	if i < 0 {
		return Location{}, true, missingVariable(j.urlVariable)
	}
	ref, err := j.pullRequest(j.driver)
	if err != nil {
		return Location{}, true, err
	}
	return accounts[i].At(ref), true, nil
}

func missingVariable(name string) error {
	return SettingsErrorf("this job does not set %s; pass it on to sotto, or give the pull request's URL", name)
}
