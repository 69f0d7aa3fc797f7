package promises

import (
	"fmt"
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sotto/internal/config"
	"sotto/internal/testbed/forgebed"
)

// settings lists the keys of both files, and the variables that are read.
func (p *program) settings(t *testing.T) (lines []string) {
	for _, key := range config.Keys() {
		lines = append(lines, "key "+key.Name, "variable "+key.Variable)
		if key.Secret {
			lines = append(lines, "key "+key.Name+"_file", "variable "+key.Variable+"_FILE")
		}
	}
	for name, place := range map[string]string{
		"sotto.yaml": "internal/config Settings", ".sotto.yaml": "internal/config Repository",
		"review": "review Policy", "review.overrides[]": "internal/config condition",
	} {
		lines = append(lines, walk{tag: "yaml"}.fields("type "+name, p.declared(t, place))...)
	}
	reads := regexp.MustCompile(`(?i)(\b(get)?env|env\.get|LookupEnv)\(|\(getenv,`)
	variable := regexp.MustCompile(`^[A-Z][A-Z0-9_]+$`)
	for _, files := range p.files {
		for call := range nodes[*ast.CallExpr](files...) {
			for _, argument := range call.Args {
				if name := p.text(argument); variable.MatchString(name) && reads.MatchString(types.ExprString(call)) {
					lines = append(lines, "variable "+name)
				}
			}
		}
	}
	return lines
}

// words lists the routes, the commands in comments, the exit codes and the trailers of a fix's commit.
func (p *program) words(t *testing.T) (lines []string) {
	route := regexp.MustCompile(`^(GET|POST|PUT|PATCH|DELETE) /\S*$`)
	for path, files := range p.files {
		for literal := range nodes[*ast.BasicLit](files...) {
			if route.MatchString(p.text(literal)) {
				lines = append(lines, "route "+p.text(literal))
			}
		}
		for _, c := range constants(p.packages[path]) {
			if strings.HasSuffix(c.Name(), "Trailer") {
				lines = append(lines, "trailer "+c.Val().ExactString())
			}
		}
	}
	for field := range nodes[*ast.KeyValueExpr](p.files["sotto/internal/serve/worker"]...) {
		if types.ExprString(field.Key) == "name" && p.text(field.Value) != "" { // A row of the table of commands.
			lines = append(lines, fmt.Sprintf("/sotto %q", p.text(field.Value)))
		}
	}
	return append(lines, values("exit code", p.declared(t, "internal/cli exitCode"))...)
}

// commands lists each command, with the flags in its help and the formats that it offers.
func commands(t *testing.T) (lines []string) {
	sh := newShell(t)
	command, option := regexp.MustCompile(`(?m)^  (\S+) `),
		regexp.MustCompile(`(?m)^ +(?:(-\w), )?(--[\w-]+)( [^\s\[]+ )?`)
	for queue := []string{""}; len(queue) > 0; queue = queue[1:] {
		name, words := "sotto"+queue[0], strings.Fields(queue[0])
		_, usage, _ := strings.Cut(sh.run(append(words, "--help")...), "\nUsage:\n")
		_, below, _ := strings.Cut(usage, "\nAvailable Commands:\n")
		below, _, _ = strings.Cut(below, "\n\n")
		for _, match := range command.FindAllStringSubmatch(below, -1) {
			if lines = append(lines, name+" "+match[1]); match[1] != "completion" && match[1] != "help" { // Cobra's own.
				queue = append(queue, queue[0]+" "+match[1])
			}
		}
		_, flags, _ := strings.Cut(usage, "\nFlags:\n")
		for _, match := range option.FindAllStringSubmatch(flags, -1) {
			value := map[bool]string{true: " VALUE"}[match[3] != ""]
			if lines = append(lines, name+" "+match[2]+value); match[1] != "" {
				lines = append(lines, name+" "+match[1]+value)
			}
		}
		if strings.Contains(flags, "  --format ") {
			formats, _, _ := strings.Cut(sh.run(slices.Concat([]string{"__complete"}, words, []string{"--format", ""})...), ":")
			for format := range strings.FieldsSeq(formats) {
				lines = append(lines, name+" --format "+format)
			}
		}
	}
	return lines
}

// metrics lists what a new server shows: each metric's type, and its series.
func metrics(t *testing.T) (lines []string) {
	text := newShell(t, forgebed.NewGitHub(t, forgebed.Options{}).Env()...).serve().metrics()
	for _, match := range regexp.MustCompile(`(?m)^# TYPE (sotto_\w+ \w+)|^(sotto_\S+)`).FindAllStringSubmatch(text, -1) {
		if !strings.Contains(match[0], `le="`) {
			lines = append(lines, match[1]+match[2])
		}
	}
	return lines
}
