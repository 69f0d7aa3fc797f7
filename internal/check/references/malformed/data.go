package malformed

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-enry/go-enry/v2"
	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v3"
)

var (
	// commentedJSON adds to the files that enry knows to be read with comments and trailing commas.
	commentedJSON = regexp.MustCompile(`(?i)\.jsonc$|(^|/)\.(vscode|zed|devcontainer)/|(^|/)(` +
		`([^/]*[.-])?[tj]sconfig[^/]*|\.[^/]*rc(\.[^/]*)?|appsettings[^/]*|launchSettings|settings|keybindings|deno|` +
		`turbo|nx|project|angular|rush|biome|typedoc|cspell|\.cspell|renovate|pyrightconfig|dprint|knip|wrangler|` +
		`\.markdownlint|global|tsdoc)\.json$|(^|/)tsconfigs?/`)
	strictJSON = regexp.MustCompile(`(^|/)(package(-lock)?|composer|bower|[^/]*\.schema)\.json$`)
	// template matches the tags of Go's templates, Jinja, ERB and their like. GitHub's ${{ … }} is plain YAML.
	template = regexp.MustCompile(`(?m)(^|[^$])\{\{[-\s.$\w#/].*\}\}|\{%.*%\}|<%.*%>|^\s*[%$]\{|^\s*#@|[:=]\s*@[\w.]+@`)
	// codeTemplate matches such a tag where it cannot be code.
	codeTemplate = regexp.MustCompile(`\{%.*%\}|<%.*%>|(^|[^=])\{\{[-\s.]*[\w.| ]+\}\}`)
	// quoted matches a string on one line, or a comment.
	quoted = regexp.MustCompile(`(?m)"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|(?:^|\s)#[^@].*`)
	// placeholder matches a value that a shell or a build fills in.
	placeholder = regexp.MustCompile(`(?m)[:=]\s*(\$\{?\w|__\w+__)[^"']*$`)
	lineNumber  = regexp.MustCompile(`line (\d+)(?:, column \d+)?: (.*)`)
	// questionMark is one within a word, which YAML 1.2 allows between brackets and the library does not.
	questionMark = regexp.MustCompile(`([^\s\[{,])\?`)
)

// dataFormat returns the name of a file's format and its parser, or "" and nil.
func dataFormat(name string) (string, func(name string, text []byte) *Error) {
	switch strings.ToLower(path.Ext(name)) {
	case ".json", ".jsonc", ".webmanifest":
		return "JSON", parseJSON
	case ".yaml", ".yml":
		return "YAML", parseYAML
	case ".toml":
		return "TOML", parseTOML
	default:
		return "", nil
	}
}

// isTemplate reports whether a file has a template's tag outside its strings, and so is not read as it stands.
func isTemplate(text []byte) bool { return template.Match(quoted.ReplaceAll(text, []byte(`""`))) }

func parseJSON(name string, text []byte) *Error {
	strict := parseJSONValues(text, strictJSON.MatchString(name))
	if strict == nil || placeholder.Match(text) {
		return nil
	}
	if strictJSON.MatchString(name) {
		return strict
	}
	// Nobody writes a comment by accident, so a file that has one is taken to be read by a program that allows it.
	standard, err := hujson.Standardize(append(slices.Clone(text), '\n'))
	isCommented := commentedJSON.MatchString(name) ||
		slices.Contains(enry.GetLanguagesByFilename(name, nil, nil), "JSON with Comments")
	switch {
	case err == nil && (isCommented || bytes.Count(standard, []byte("/")) != bytes.Count(text, []byte("/"))):
		return nil
	case err != nil && isCommented && !bytes.ContainsAny(text, "{["):
		return nil // It has only comments.
	case err != nil && (isCommented || bytes.HasPrefix(bytes.TrimSpace(lineOf(text, strict.Line)), []byte("/"))):
		return fromMessage(err)
	default:
		return strict
	}
}

// parseJSONValues accepts any number of values, as a file of JSON lines has, unless it is told to want one.
func parseJSONValues(text []byte, single bool) *Error {
	var value json.RawMessage
	err := json.Unmarshal(text, &value)
	syntaxErr, ok := errors.AsType[*json.SyntaxError](err)
	if !ok {
		return nil
	}
	isLines := !single
	for line := range bytes.Lines(text) {
		isLines = isLines && (json.Valid(line) || len(bytes.TrimSpace(line)) == 0)
	}
	if isLines {
		return nil
	}
	return &Error{Line: 1 + bytes.Count(text[:max(0, syntaxErr.Offset-1)], []byte("\n")), Message: syntaxErr.Error()}
}

func parseYAML(_ string, text []byte) *Error {
	// The library reads YAML 1.1. These are the things that only 1.2 allows.
	text = []byte(strings.NewReplacer("%YAML 1.2", "%YAML 1.1", `\\`, `\\`, `\/`, "/").Replace(string(text)))
	decoder := yaml.NewDecoder(bytes.NewReader(questionMark.ReplaceAll(text, []byte("${1}_"))))
	for {
		var document yaml.Node // A node is not expanded, so aliases cost nothing and any tag will do.
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fromMessage(err)
		}
	}
}

func parseTOML(_ string, text []byte) *Error {
	var document map[string]any
	err := toml.Unmarshal(text, &document)
	if err == nil || placeholder.Match(text) {
		return nil
	}
	e := &Error{Message: strings.TrimPrefix(err.Error(), "toml: ")}
	if decodeErr, ok := errors.AsType[*toml.DecodeError](err); ok {
		e.Line, _ = decodeErr.Position()
	}
	return e
}

// fromMessage reads the line from the error of a library that gives it only as text.
func fromMessage(err error) *Error {
	match := lineNumber.FindStringSubmatch(err.Error())
	if match == nil {
		return &Error{Message: strings.TrimPrefix(err.Error(), "yaml: ")}
	}
	line, _ := strconv.Atoi(match[1]) // It has only digits.
	return &Error{Line: line, Message: match[2]}
}

func lineOf(text []byte, number int) []byte {
	for line := range bytes.Lines(text) {
		if number--; number == 0 {
			return line
		}
	}
	return nil
}
