package versions

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"sotto/internal/source/tomlfile"
)

// parse fills a manifest from the text of a file, whose name is one that an ecosystem lists.
func (m manifest) parse(name, text string) error {
	switch name {
	case "go.mod":
		return m.parseGo(text)
	case "package.json", "composer.json":
		return m.parseJSON(text)
	case "pyproject.toml":
		return m.parsePyproject(text)
	case "Cargo.toml":
		return m.parseCargo(text)
	case "pom.xml":
		return m.parseMaven(text)
	case anyProject, "Directory.Build.props":
		return m.parseMSBuild(text)
	default:
		m.parseLines(name, text)
		return nil
	}
}

// add keeps the first version that is given for a key.
func (m manifest) add(key, version string) {
	if version = strings.TrimSpace(version); version != "" && m[key] == "" {
		m[key] = version
	}
}

func (m manifest) parseGo(text string) error {
	file, err := modfile.ParseLax("go.mod", []byte(text), nil)
	if err != nil {
		return err
	}
	if m["go"] = ""; file.Go != nil {
		m["go"] = file.Go.Version
	}
	for _, r := range file.Require {
		if name, _, _ := module.SplitPathVersion(r.Mod.Path); !r.Indirect {
			m.add(name, r.Mod.Version)
		}
	}
	return nil
}

func (m manifest) parseJSON(text string) error {
	var file map[string]any
	if err := json.Unmarshal([]byte(text), &file); err != nil {
		return err
	}
	// A library must work with all that its peers allow, and not only with the version that it is developed on.
	for _, key := range []string{"engines", "dependencies", "peerDependencies", "devDependencies", "require"} {
		versions, _ := file[key].(map[string]any)
		for name, version := range versions {
			if text, _ := version.(string); clean(text) != "" {
				m.add(name, text)
			}
		}
	}
	return nil
}

// tomlVersion returns the version in a value that is either a string or a table.
func tomlVersion(value any) string {
	if table, ok := value.(map[string]any); ok {
		value = table["version"]
	}
	version, _ := value.(string)
	return version
}

func (m manifest) parsePyproject(text string) error {
	var file struct {
		Project struct {
			Python       string `toml:"requires-python"`
			Dependencies []string
		}
		Tool struct {
			Poetry struct{ Dependencies map[string]any }
		}
	}
	if err := tomlfile.Unmarshal([]byte(text), &file); err != nil {
		return err
	}
	m.add("python", file.Project.Python)
	m.parseLines("requirements.txt", strings.Join(file.Project.Dependencies, "\n"))
	for name, value := range file.Tool.Poetry.Dependencies {
		m.add(strings.ToLower(name), tomlVersion(value))
	}
	return nil
}

func (m manifest) parseCargo(text string) error {
	var file struct {
		Package, Dependencies map[string]any
		Workspace             struct{ Package, Dependencies map[string]any }
	}
	if err := tomlfile.Unmarshal([]byte(text), &file); err != nil {
		return err
	}
	add := func(prefix string, fields, dependencies map[string]any) {
		for name, value := range dependencies {
			m[prefix+name] = cargoVersion(name, "^", value)
		}
		// A crate has only what it sets or asks its workspace for, so these are set even if they are empty.
		m[prefix+"rust"] = cargoVersion("rust", ">=", fields["rust-version"])
		m[prefix+"edition"] = cargoVersion("edition", "", fields["edition"])
	}
	if file.Package != nil {
		add("", file.Package, file.Dependencies)
	}
	if w := file.Workspace; w.Package != nil || w.Dependencies != nil {
		add("$", w.Package, w.Dependencies)
	}
	return nil
}

// cargoVersion puts before a bare version the operator that Cargo takes it to have.
func cargoVersion(key, implied string, value any) string {
	if table, _ := value.(map[string]any); table["workspace"] == true {
		return "$" + key
	}
	version := tomlVersion(value)
	if version != "" && version[0] >= '0' && version[0] <= '9' {
		return implied + version
	}
	return version
}

// A pattern finds a version in a file that is a list of lines or a program. The key and the version are templates
// for [regexp.Regexp.Expand].
type pattern struct {
	*regexp.Regexp
	key, version string
}

func newPattern(expression, key, version string) pattern {
	return pattern{regexp.MustCompile("(?m)" + expression), key, version}
}

// pin matches a file that holds one version, as in "v20.1.0" or "ruby-3.3.0".
func pin(key string) []pattern {
	return []pattern{newPattern(fmt.Sprintf(`\A\s*(?:%s-)?(\S+)`, key), key, "$1")}
}

var (
	comment     = regexp.MustCompile(`(?m)(?:^|\s)(?:#|//).*|(?:^|\s)/\*(?s:.*?)\*/`)
	requirement = newPattern(
		`^[ \t]*["']?([\w.-]+) *(?:\[[^\]\n]*\])? *\(?((?:[<>]|[=~!]=)[\w.*+<>=~!, ]*[\w*])`,
		"$1",
		"$2",
	)
	gradle = []pattern{
		newPattern(`\boptions\.release(?:\.set\(| *= *)(\d+)`, "java", "$1"),
		newPattern(`\bsourceCompatibility[ =(]*(?:JavaVersion\.)?VERSION_(?:1_)?(\d+)`, "java", "$1"),
		newPattern(`\bsourceCompatibility[ =(]*["']?([\d.]+)`, "java", "$1"),
		newPattern(`\b(?:JavaLanguageVersion\.of|jvmToolchain)\( *["']?(\d+)`, "java", "$1"),
		newPattern(`(?:kotlin\("\w+"|["']org\.jetbrains\.kotlin\.\w+["'])\)? +version[ (]+["'](.+?)["']`, "kotlin", "$1"),
		newPattern(`["']org\.springframework\.boot["']\)? +version[ (]+["'](.+?)["']`, "spring boot", "$1"),
	}
	// patterns lists, for each file, the surest pattern first.
	patterns = map[string][]pattern{
		".nvmrc": pin("node"), ".node-version": pin("node"), ".python-version": pin("python"),
		".ruby-version": pin("ruby"), ".java-version": pin("java"),
		".tool-versions": {
			newPattern(`^(go|node)(?:lang|js)[ \t]+(\S+)`, "$1", "$2"),
			newPattern(`^java[ \t]+(?:[a-z-]+-)?(\d+)\b`, "java", "$1"),
			newPattern(`^(\w+)[ \t]+(\S+)`, "$1", "$2"),
		},
		"requirements.txt": {requirement},
		"setup.cfg":        {newPattern(`^python_requires *[=:] *(.+)`, "python", "$1"), requirement},
		"setup.py":         {newPattern(`\bpython_requires *= *["'](.+?)["']`, "python", "$1"), requirement},
		"build.gradle":     gradle, "build.gradle.kts": gradle,
		"Gemfile": {
			newPattern(`^ruby[ (]+["'](.+?)["']`, "ruby", "$1"),
			newPattern(`^[ \t]*gem[ (]+["'](\w+)["'], *["'](.+?)["']`, "$1", "$2"),
		},
		"CMakeLists.txt": {
			newPattern(`\b(?:CMAKE_)?CXX_STANDARD\s+"?(\d+)`, "c++", "$1"),
			newPattern(`\b(?:CMAKE_)?C_STANDARD\s+"?(\d+)`, "c", "$1"),
			newPattern(`\bcxx_std_(\d+)`, "c++", ">=$1"),
			newPattern(`\bc_std_(\d+)`, "c", ">=$1"),
		},
	}
)

func (m manifest) parseLines(name, text string) {
	text = comment.ReplaceAllString(text, "")
	for _, p := range patterns[name] {
		for _, match := range p.FindAllStringSubmatchIndex(text, -1) {
			key, version := p.ExpandString(nil, p.key, text, match), p.ExpandString(nil, p.version, text, match)
			m.add(strings.ToLower(string(key)), string(version))
		}
	}
}
