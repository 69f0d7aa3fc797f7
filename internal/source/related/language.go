package related

import (
	"path"
	"slices"
	"strings"
)

// A language is a programming language, or a family whose files can call one another, such as Java and Kotlin.
type language struct {
	name       string
	extensions []string
	// packaged is true if the files of a folder see each other's names, and
	// implicitReceiver if a method can be called with nothing in front of it.
	packaged, implicitReceiver bool
}

var languages = []*language{
	{name: "go", extensions: []string{"go"}, packaged: true},
	{name: "python", extensions: []string{"py", "pyi"}},
	{name: "script", extensions: strings.Fields("js jsx mjs cjs ts tsx mts cts vue svelte")},
	{name: "jvm", extensions: []string{"java", "kt", "kts"}, packaged: true, implicitReceiver: true},
	{name: "csharp", extensions: []string{"cs"}, packaged: true, implicitReceiver: true},
	{name: "rust", extensions: []string{"rs"}},
	{name: "c", extensions: strings.Fields("c h cc cpp cxx hh hpp hxx"), implicitReceiver: true},
	{name: "php", extensions: []string{"php"}},
	{name: "ruby", extensions: []string{"rb", "rake"}, implicitReceiver: true},
}

// languageOf returns a file's language, or nil if there is no grammar for it.
func languageOf(file string) *language {
	for _, l := range languages {
		if slices.Contains(l.extensions, strings.TrimPrefix(path.Ext(file), ".")) {
			return l
		}
	}
	return nil
}
