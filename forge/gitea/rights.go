package gitea

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"code.gitea.io/gitea/modules/structs"

	"sotto/forge"
	"sotto/forge/internal/transport"
)

// CanWrite reports whether an account may push to a repository. The token need
// not be an admin's.
//
// Where an organisation's team may only read the repository, Gitea lists its
// members among the writers. Telling them apart takes the scope
// read:organization and a place in the teams; without those, the answer for
// someone on that list is forge.ErrDenied, never a guess.
func (c *Client) CanWrite(ctx context.Context, ref forge.Ref, login string) (bool, error) {
	if strings.Trim(login, ".") == "" {
		return false, nil
	}
	can, err := c.canWrite(ctx, ref, login)
	return can, transport.Wrap(err, "find whether %.100q can write to %s/%s", login, ref.Owner, ref.Repo)
}

func (c *Client) canWrite(ctx context.Context, ref forge.Ref, name string) (bool, error) {
	repo := "/repos/" + fullName(ref)
	// Only an admin may ask this about others, and the answer leaves out most rights that come from a team.
	var direct struct{ Permission string }
	err := c.call(ctx, http.MethodGet, repo+"/collaborators/"+url.PathEscape(name)+"/permission", nil, &direct)
	if err != nil && !isHidden(err) {
		return false, err
	}
	if allowsWriting(direct.Permission) {
		return true, nil
	}
	var assignees []structs.User
	if err := c.call(
		ctx,
		http.MethodGet,
		repo+"/assignees",
		nil,
		&assignees,
	); err != nil ||
		!includesUser(assignees, name) {
		return false, err
	}
	var teams []team
	err = c.call(ctx, http.MethodGet, repo+"/teams", nil, &teams)
	switch {
	case transport.HasStatus(err, http.StatusMethodNotAllowed): // A person's repository has no teams.
		return true, nil
	case err != nil:
		return false, err
	case !slices.ContainsFunc(teams, func(t team) bool { return !t.writes() }):
		return true, nil
	}
	return c.writesDespiteReaders(ctx, ref.Owner, teams, name)
}

type team struct {
	ID               int64
	Name, Permission string
	Units            map[string]string `json:"units_map"`
}

func (t team) writes() bool {
	return t.Permission == "owner" || t.Permission == "admin" || allowsWriting(t.Units["repo.code"])
}

// writesDespiteReaders decides for an assignee, who is a writer if they are in
// a team that writes, or in none that does not.
func (c *Client) writesDespiteReaders(ctx context.Context, org string, teams []team, name string) (bool, error) {
	var hiddenTeams []string
	mayBeReader := false
	for _, t := range teams {
		member, err := c.inTeam(ctx, org, t, name)
		switch {
		case isHidden(err):
			hiddenTeams = append(hiddenTeams, t.Name)
		case err != nil:
			return false, err
		case member && t.writes():
			return true, nil
		}
		mayBeReader = mayBeReader || !t.writes() && (member || err != nil)
	}
	if mayBeReader && len(hiddenTeams) > 0 {
		return false, fmt.Errorf("%w: a team may only read here, and the token cannot see who is in %.200q; "+
			"give it the scope read:organization, and add its account to the repository's teams other than Owners",
			forge.ErrDenied, hiddenTeams)
	}
	return !mayBeReader, nil
}

func (c *Client) inTeam(ctx context.Context, org string, t team, name string) (bool, error) {
	if t.Permission == "owner" { // Only owners can list the owners.
		var rights structs.OrganizationPermissions
		err := c.call(ctx, http.MethodGet, "/users/"+url.PathEscape(name)+"/orgs/"+url.PathEscape(org)+"/permissions",
			nil, &rights)
		return rights.IsOwner, err
	}
	members, err := list(ctx, c, fmt.Sprintf("/teams/%d/members", t.ID), func(row structs.User) int64 { return row.ID })
	return includesUser(members, name), err
}

func allowsWriting(permission string) bool {
	return permission == "write" || permission == "admin" || permission == "owner"
}

func includesUser(users []structs.User, name string) bool {
	return slices.ContainsFunc(users, func(user structs.User) bool { return strings.EqualFold(user.UserName, name) })
}

func isHidden(err error) bool {
	return transport.HasStatus(err, http.StatusForbidden) || errors.Is(err, forge.ErrNotFound)
}
