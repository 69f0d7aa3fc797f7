package modelhub

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

const configName = "config.json"

var ggufShard = regexp.MustCompile(`(?i)-\d{5}-of-\d{5}\.gguf$`)

func isGGUF(name string) bool { return strings.EqualFold(path.Ext(name), ".gguf") }

func isSafetensors(name string) bool { return path.Ext(name) == ".safetensors" }

// choose picks the files that make a model from the slash-separated names in a folder or repository.
// A lone GGUF file beats safetensors, because Ollama runs more architectures than it converts.
func choose(source string, names []string, choice string) ([]string, error) {
	slices.Sort(names)
	names = filter(names, func(name string) bool { return !strings.HasPrefix(path.Base(name), ".") })
	ggufs := filter(names, func(name string) bool {
		return isGGUF(name) && !strings.Contains(strings.ToLower(name), "mmproj") // a vision add-on, not a model
	})
	top := filter(names, func(name string) bool { return !strings.Contains(name, "/") })
	switch {
	case choice != "" || len(ggufs) == 1:
		return chooseGGUF(source, ggufs, choice)
	case slices.ContainsFunc(top, isSafetensors):
		return chooseSafetensors(source, top)
	case len(ggufs) > 0:
		return chooseGGUF(source, ggufs, "")
	}
	return nil, inputErrorf("%s holds neither a .gguf file nor .safetensors files; look for a GGUF build of the model",
		source)
}

func chooseGGUF(source string, ggufs []string, choice string) ([]string, error) {
	if len(ggufs) == 0 {
		return nil, inputErrorf("%s has no GGUF file to match %q; give its name alone, with --quantize for a smaller model",
			source, choice)
	}
	matches := ggufs
	if slices.Contains(ggufs, choice) {
		matches = []string{choice}
	} else if choice != "" {
		word := regexp.MustCompile(`(?i)(^|[-./_])` + regexp.QuoteMeta(strings.ToValidUTF8(choice, "?")) + `($|[-./])`)
		matches = filter(ggufs, word.MatchString)
	}
	whole := filter(matches, func(name string) bool { return !ggufShard.MatchString(name) })
	switch {
	case len(matches) == 0:
		return nil, inputErrorf("%s has no GGUF file to match %q; it has %q", source, choice, ggufs)
	case len(whole) == 0:
		return nil, shardError(matches[0])
	case len(whole) > 1:
		return nil, inputErrorf("%s has several GGUF files: %q; choose one, as in %q", source, whole, source+"/"+whole[0])
	}
	return whole, nil
}

func shardError(name string) error {
	return inputErrorf(
		"%q is one part of a split GGUF file; join the parts with `llama-gguf-split --merge` and import the result", name)
}

func chooseSafetensors(source string, names []string) ([]string, error) {
	weights := filter(names, isSafetensors)
	// Some publishers ship the weights twice, and Ollama reads every file that it is given.
	if usual := filter(weights, func(name string) bool { return strings.HasPrefix(name, "model") }); len(usual) > 0 {
		weights = usual
	}
	if !slices.Contains(names, configName) {
		return nil, inputErrorf("%s has no %s; copy it from where the weights came from", source, configName)
	}
	if !slices.Contains(names, "tokenizer.json") && !slices.Contains(names, "tokenizer.model") {
		return nil, inputErrorf(
			"%s has no tokenizer.json or tokenizer.model; copy the tokenizer's files from where the weights came from", source)
	}
	settings := filter(names, func(name string) bool {
		return path.Ext(name) == ".json" || name == "tokenizer.model" || name == "chat_template.jinja"
	})
	return append(settings, weights...), nil
}

func filter(names []string, keep func(string) bool) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !keep(name) })
}
