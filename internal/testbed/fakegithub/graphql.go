package fakegithub

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
)

type variables struct {
	Owner, Name, Branch, After, ID string
	Number                         int
}

// graphql has no parser: it knows three requests by a field that each names, and
// their variables by name.
func (s *Server) graphql(c *call) reply {
	var in struct {
		Query     string
		Variables variables
	}
	switch {
	case c.who.login == "":
		return unauthenticated()
	case !c.decode(&in):
		return failure(http.StatusBadRequest, badJSON)
	case strings.Contains(in.Query, "resolveReviewThread"):
		return s.resolveThread(c, in.Variables.ID)
	}
	c.repo = s.repo(in.Variables.Owner + "/" + in.Variables.Name)
	switch {
	case !c.who.canRead(c.repo):
		return graphError("NOT_FOUND", "Could not resolve to a Repository with that name.")
	case strings.Contains(in.Query, "reviewThreads"):
		return listThreads(c, in.Variables)
	case strings.Contains(in.Query, "refUpdateRule"):
		return dismissalRule(c, in.Variables.Branch)
	}
	return graphError("", "The fake does not know this query.")
}

// graphError is a failure, which comes with status 200.
func graphError(kind, message string) reply {
	return ok(object{"data": nil, "errors": []object{{"type": kind, "message": message}}})
}

func graphRepository(fields object) reply { return ok(object{"data": object{"repository": fields}}) }

func threadID(cm *comment) string { return "PRRT_" + strconv.FormatInt(cm.id, 36) }

func listThreads(c *call, v variables) reply {
	if v.Number < 1 || v.Number > len(c.repo.issues) || c.repo.issues[v.Number-1].pull == nil {
		return graphError("NOT_FOUND", "Could not resolve to a PullRequest with that number.")
	}
	nodes := []object{}
	for _, cm := range c.repo.issues[v.Number-1].comments {
		if !cm.startsThread() || !cm.review.visibleTo(c.who) {
			continue
		}
		node := object{
			"id": threadID(cm), "isResolved": cm.resolver != "", "resolvedBy": nil,
			"comments": object{"nodes": []object{{"fullDatabaseId": strconv.FormatInt(cm.id, 10)}}},
		}
		if cm.resolver != "" {
			node["resolvedBy"] = object{"login": cm.resolver}
		}
		nodes = append(nodes, node)
	}
	from, _ := strconv.Atoi(v.After)
	to := min(from+100, len(nodes))
	return graphRepository(object{"pullRequest": object{"reviewThreads": object{
		"nodes": nodes[min(from, to):to], "pageInfo": object{"hasNextPage": to < len(nodes), "endCursor": strconv.Itoa(to)},
	}}})
}

// resolveThread is for writers and the pull request's author. An installation
// needs Contents: write.
func (s *Server) resolveThread(c *call, id string) reply {
	for _, repo := range s.repos {
		for _, is := range repo.issues {
			at := slices.IndexFunc(is.comments, func(cm *comment) bool { return cm.startsThread() && threadID(cm) == id })
			switch {
			case at < 0 || !c.who.canRead(repo):
				continue
			case c.who.installation && !c.who.canPush(repo):
				return graphError("FORBIDDEN", "Resource not accessible by integration")
			case !c.who.canWrite(repo) && c.who.login != is.author:
				return graphError("FORBIDDEN",
					c.who.login+" does not have the correct permissions to execute `ResolveReviewThread`")
			}
			is.comments[at].resolver = c.who.login
			s.emit(is, c.who.login, "pull_request_review_thread", "resolved", object{"thread": object{"node_id": id}})
			return ok(object{"data": object{"resolveReviewThread": object{"thread": object{"id": id}}}})
		}
	}
	return graphError("NOT_FOUND", "Could not resolve to a node with that global id.")
}

func dismissalRule(c *call, ref string) reply {
	out := object{"viewerPermission": strings.ToUpper(c.repo.role(c.who.login)), "ref": object{"refUpdateRule": nil}}
	if c.who.installation {
		out["viewerPermission"] = nil
	}
	branch := strings.TrimPrefix(ref, "refs/heads/")
	if _, protected := c.repo.dismissers[branch]; protected {
		out["ref"] = object{"refUpdateRule": object{"viewerAllowedToDismissReviews": c.who.canDismiss(c.repo, branch)}}
	}
	return graphRepository(out)
}
