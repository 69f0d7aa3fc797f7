package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"regexp"
	"strings"

	"sotto/internal/testbed/realgitea"
)

// The demo's change: a file, the lines with an SQL injection that are added to it for the model to find, and
// a new file with a token for a check to find.
const (
	demoFile       = "shop.py"
	demoSecretFile = "settings.py"
	demoBase       = `import sqlite3

from flask import Flask, request

app = Flask(__name__)
db = sqlite3.connect("shop.db", check_same_thread=False)


@app.get("/products")
def list_products():
    page = request.args.get("page", 0, type=int)
    return db.execute("SELECT id, name FROM products LIMIT 20 OFFSET ?", (page * 20,)).fetchall()
`
	demoAddition = `
@app.get("/search")
def search_products():
    name = request.args["name"]
    query = "SELECT id, name FROM products WHERE name = '" + name + "'"
    return db.execute(query).fetchall()
`
)

// A pullRequest is the demo's, with the accounts that wrote it and will review it.
type pullRequest struct {
	url         string
	author, bot realgitea.User
}

// openPullRequest makes a public repository, so that anyone can browse it, and a bot with the rights that
// docs/running/gitea.md asks for.
func openPullRequest(ctx context.Context, gitea *realgitea.Server) (pr pullRequest, err error) {
	if pr.author, err = gitea.AddUser(ctx, "developer"); err != nil {
		return pr, err
	}
	if pr.bot, err = gitea.AddUser(ctx, "sotto-bot", "write:repository", "write:issue", "read:user"); err != nil {
		return pr, err
	}
	repo, err := gitea.CreateRepo(ctx, pr.author, "shop", false)
	if err != nil {
		return pr, err
	}
	if err := gitea.AddCollaborator(ctx, repo, pr.bot, "write"); err != nil {
		return pr, err
	}
	if _, err := gitea.PushFiles(ctx, repo, "", "main", "List the products",
		map[string]string{demoFile: demoBase}); err != nil {
		return pr, err
	}
	const title = "Add a product search"
	if _, err := gitea.PushFiles(ctx, repo, "main", "search", title,
		map[string]string{
			demoFile: demoBase + "\n" + demoAddition, demoSecretFile: fmt.Sprintf("GITHUB_TOKEN = %q\n", madeUpToken()),
		}); err != nil {
		return pr, err
	}
	opened, err := gitea.OpenPullRequest(ctx, pr.author, repo, "search", title,
		"Customers can now look up a product by its name.")
	pr.url = opened.URL
	return pr, err
}

// madeUpToken returns random text in the form of a GitHub token.
func madeUpToken() string { return "ghp_" + strings.ToLower(rand.Text()[:18]) + rand.Text()[:18] }

func indent(code string) string { return regexp.MustCompile(`(?m)^.`).ReplaceAllString(code, "    $0") }
