package fakegithub

import (
	"maps"
	"net/http"
	"slices"
	"strings"
)

type organisation struct {
	name, admin string
	hooks       []*hook
}

// CreateOrganisation makes one, whose owner is the admin of its later repositories.
func (s *Server) CreateOrganisation(name, owner string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.orgs[strings.ToLower(name)] = &organisation{name: name, admin: owner}
}

func (s *Server) getOrganisation(c *call) reply {
	if org := s.orgs[strings.ToLower(c.PathValue("org"))]; org != nil {
		return ok(object{"login": org.name})
	}
	return notFound()
}

// role returns "admin", "write", "read" or "none".
func (r *repository) role(login string) string {
	is := func(other string) bool { return strings.EqualFold(login, other) }
	switch {
	case is(r.admin):
		return "admin"
	case slices.ContainsFunc(r.writers, is):
		return "write"
	case slices.ContainsFunc(r.readers, is):
		return "read"
	}
	return "none"
}

func (who *identity) canWrite(repo *repository) bool {
	if who.installation {
		return who.canComment(repo)
	}
	return repo.role(who.login) == "admin" || repo.role(who.login) == "write"
}

// canPush is canWrite, for what takes the permission Contents: write.
func (who *identity) canPush(repo *repository) bool { return who.canWrite(repo) && !who.job }

func (r *repository) json() object {
	return object{
		"id": r.id, "name": r.name, "full_name": r.fullName(), "owner": object{"login": r.owner}, "private": r.private,
		"archived": r.archived,
	}
}

func getRepo(c *call) reply { return ok(c.repo.json()) }

func editRepo(c *call) reply {
	var in struct{ Archived bool }
	if c.who.login != c.repo.admin || !c.decode(&in) {
		return notFound()
	}
	c.repo.archived = in.Archived
	return getRepo(c)
}

// addCollaborator skips the invitation.
func addCollaborator(c *call) reply {
	in, login := struct{ Permission string }{"push"}, c.PathValue("login")
	if c.who.login != c.repo.admin || !c.decode(&in) {
		return notFound()
	}
	c.repo.readers = append(c.repo.readers, login)
	c.repo.writers = slices.DeleteFunc(c.repo.writers, func(writer string) bool { return writer == login })
	if in.Permission == "push" {
		c.repo.writers = append(c.repo.writers, login)
	}
	return reply{status: http.StatusNoContent}
}

func (s *Server) getPermission(c *call) reply {
	login := c.PathValue("login")
	for _, who := range s.tokens {
		if strings.EqualFold(who.login, login) {
			return ok(object{"permission": c.repo.role(login), "user": object{"login": who.login}})
		}
	}
	return failure(http.StatusNotFound, login+" is not a user")
}

func (s *Server) reposWhere(keep func(*repository) bool) []object {
	var rows []object
	for _, name := range slices.Sorted(maps.Keys(s.repos)) {
		if keep(s.repos[name]) {
			rows = append(rows, s.repos[name].json())
		}
	}
	return rows
}

func (s *Server) listUserRepos(c *call) reply {
	if self := s.getUser(c); self.status != http.StatusOK {
		return self
	}
	return s.paged(c, s.reposWhere(func(r *repository) bool { return r.role(c.who.login) != "none" }))
}

func (s *Server) listInstalledRepos(c *call) reply {
	if !c.who.installation {
		return failure(http.StatusForbidden, "You must authenticate with an installation access token")
	}
	return s.pagedUnder("repositories", c, s.reposWhere(func(r *repository) bool {
		return slices.Contains(c.who.repos, r.fullName())
	}))
}
