package modelhub

import (
	"io"
	"regexp"
	"strings"
	"text/template/parse"

	"github.com/ollama/ollama/api"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxTemplateBytes = 1 << 20

var (
	modelfileLine = regexp.MustCompile(`(?m)^(FROM|TEMPLATE) `)
	rendererLine  = regexp.MustCompile(`(?m)^RENDERER \S`)
	showsInput    = regexp.MustCompile(`\.(Prompt|Messages)\b`)
)

// ReadTemplate returns the chat template in a file, or an [InputError] if Ollama could not use it.
func ReadTemplate(path string) (string, error) {
	file, size, err := open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	if size > maxTemplateBytes {
		return "", inputErrorf("%s is over 1 MB, too large for a chat template", path)
	}
	data, err := io.ReadAll(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	if err != nil {
		return "", InputError{err}
	}
	text := strings.ReplaceAll(string(data), "\r\n", "\n")
	switch {
	case strings.Contains(text, "{%"):
		return "", inputErrorf("%s is a Jinja template; Ollama needs a Go one, as `ollama show --template MODEL` prints",
			path)
	case modelfileLine.MatchString(text):
		return "", inputErrorf("%s is a Modelfile; give a file that holds only the text of its TEMPLATE", path)
	case !showsInput.MatchString(text):
		return "", inputErrorf("%s uses neither .Messages nor .Prompt, so the model would never see the code", path)
	}
	tree := parse.Tree{Name: "template", Mode: parse.SkipFuncCheck}
	if _, err := tree.Parse(text, "", "", map[string]*parse.Tree{}); err != nil {
		return "", inputErrorf("%s is not a Go template: %w", path, err)
	}
	return text, nil
}

// lacksTemplate reports whether Ollama would pass the model plain text, with no roles and no system prompt.
func lacksTemplate(shown *api.ShowResponse) bool {
	bare := strings.Join(strings.Fields(shown.Template), "")
	return (bare == "" || bare == "{{.Prompt}}") && shown.Renderer == "" && !rendererLine.MatchString(shown.Modelfile)
}
