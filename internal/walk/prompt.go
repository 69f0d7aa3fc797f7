package walk

import (
	"embed"
	"strings"

	"sotto/internal/agent"
)

//go:embed prompts/*.tmpl
var promptFiles embed.FS

var prompts = agent.ParsePrompts(promptFiles)

func prompt(name string, data promptData) string { return strings.TrimSpace(prompts.Text(name, data)) }

// promptData is what the prompt templates are given. Each part has been fitted to its share of the window.
type promptData struct {
	Language string
	// About is the change's title and description.
	About, Code            string
	Related, Comments      string
	Conversation, Question string
	Lookups                []string
}

// promptData returns the parts that every prompt has.
func (g *Guide) promptData() promptData {
	const maxAboutTokens = 300
	in := g.config.Input
	return promptData{
		Language: strings.Join(strings.Fields(in.Policy.Language), " "),
		About:    g.clip(in.Change.Title+"\n"+in.Change.Description, min(g.window/20, maxAboutTokens)),
	}
}

// clip fits a text into a number of tokens, and marks where it cuts.
func (g *Guide) clip(text string, tokens int) string {
	return agent.Clip(g.config.Model, strings.TrimSpace(text), tokens)
}
