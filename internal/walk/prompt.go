package walk

import (
	"embed"
	"strings"
	"text/template"

	"sotto/internal/agent"
)

//go:embed prompts/*.tmpl
var promptFiles embed.FS

type prompts struct{ set *template.Template }

func newPrompts() prompts {
	return prompts{
		template.Must(template.New("").Funcs(template.FuncMap{"quoted": agent.Quoted}).ParseFS(promptFiles,
			"prompts/*.tmpl")),
	}
}

// A scene is what a prompt is made from. Each part has been fitted to its share of the window.
type scene struct {
	Language string
	// About is the same for every prompt on a change.
	About, Code       string
	Related, Comments string
	Talk, Question    string
	Looks             []string
}

// text panics if a template fails, which only an edit to one can cause.
func (p prompts) text(name string, s scene) string {
	var b strings.Builder
	if err := p.set.ExecuteTemplate(&b, name, s); err != nil {
		panic(err)
	}
	return strings.TrimSpace(b.String())
}

func (g *Guide) scene() scene {
	const mostAboutTokens = 300
	in := g.config.Input
	return scene{
		Language: strings.Join(strings.Fields(in.Policy.Language), " "),
		About:    g.clip(in.Change.Title+"\n"+in.Change.Description, min(g.window/20, mostAboutTokens)),
	}
}

// clip marks where it cuts.
func (g *Guide) clip(text string, tokens int) string {
	return agent.Clip(g.config.Model, strings.TrimSpace(text), tokens)
}
