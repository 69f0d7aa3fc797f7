package modelhub

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"
)

// Hugging Face's own forms: OWNER/NAME, then a quantisation, a file, or the rest of a page's address.
var referencePattern = regexp.MustCompile(
	`^(\w[\w.-]*/\w[\w.-]*)(?::(.+)|/(?:tree|blob|resolve)/([^/]+)(?:/(.*))?|/(.*))?$`,
)

// A reference names a model on the hub.
type reference struct {
	repo     string
	revision string
	choice   string // a GGUF file or its quantisation, if one was chosen
}

// parseReference reads a Hugging Face name, or an address copied from a browser.
func (h *Hub) parseReference(source string) (reference, bool) {
	text, isAddress := source, false
	for _, prefix := range []string{
		"hf.co", "huggingface.co", "https://hf.co", defaultEndpoint, strings.TrimSuffix(h.endpoint.String(), "/"),
	} {
		if rest, ok := strings.CutPrefix(source, prefix+"/"); ok {
			rest, _, _ = strings.Cut(rest, "?")
			text, isAddress = rest, true
		}
	}
	match := referencePattern.FindStringSubmatch(text)
	if match == nil || (!isAddress && isGGUF(match[1])) {
		return reference{}, false
	}
	found := reference{repo: match[1], revision: cmp.Or(match[3], "main"), choice: cmp.Or(match[2], match[4], match[5])}
	if isAddress {
		found.revision, found.choice = unescape(found.revision), unescape(found.choice)
	}
	return found, true
}

func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}
