package cli_test

import (
	"strings"
	"testing"
)

func TestAMissingArgumentIsNamed(t *testing.T) {
	sh := newQuickShell(t, newMarkedModel(t).URL)
	for line, want := range map[string]string{
		"connect":             "give the URL of a repository or an organisation\n",
		"model pull":          "give a model's name, such as qwen3.5:9b\n",
		"model pull qwen3 9b": `"9b" is one argument too many; give only a model's name`,
		"model import a.gguf": "give a source, and a name for the model\n",
	} {
		sh.run(2, strings.Fields(line)...).says("sotto: "+want, "--help")
	}
}
