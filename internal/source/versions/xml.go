package versions

import (
	"cmp"
	"encoding/xml"
	"io"
	"regexp"
	"strings"
)

// decodeXML takes text that is already UTF-8, whatever encoding it declares.
func decodeXML(text string, into any) error {
	d := xml.NewDecoder(strings.NewReader(text))
	d.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	return d.Decode(into)
}

func (m manifest) parseMaven(text string) error {
	type artifact struct {
		Group   string `xml:"groupId"`
		Name    string `xml:"artifactId"`
		Version string `xml:"version"`
		Release string `xml:"configuration>release"`
		Source  string `xml:"configuration>source"`
	}
	var file struct {
		Properties struct {
			All []struct {
				XMLName xml.Name
				Value   string `xml:",chardata"`
			} `xml:",any"`
		} `xml:"properties"`
		Parent         []artifact `xml:"parent"`
		Plugins        []artifact `xml:"build>plugins>plugin"`
		ManagedPlugins []artifact `xml:"build>pluginManagement>plugins>plugin"`
		Managed        []artifact `xml:"dependencyManagement>dependencies>dependency"`
	}
	if err := decodeXML(text, &file); err != nil {
		return err
	}
	for _, p := range file.Properties.All {
		m.add("${"+p.XMLName.Local+"}", p.Value)
	}
	for _, list := range [][]artifact{file.Parent, file.Plugins, file.ManagedPlugins, file.Managed} {
		for _, a := range list {
			if a.Name == "maven-compiler-plugin" {
				for _, version := range []string{a.Release, a.Source} {
					if !strings.HasPrefix(version, "${maven.compiler.") { // These are the defaults, and may be unset.
						m.add("java", version)
					}
				}
			} else if a.Group == "org.springframework.boot" {
				m.add("spring boot", a.Version)
			}
		}
	}
	m.add("java", cmp.Or(m["${maven.compiler.release}"], m["${maven.compiler.source}"], m["${java.version}"]))
	m.add("kotlin", m["${kotlin.version}"])
	return nil
}

// targetFramework matches a name such as net8.0-windows, netstandard2.0 or net472, or the older v4.7.2.
var targetFramework = regexp.MustCompile(`\b(?:net(?:coreapp)?(\d+\.\d+)|netstandard([\d.]+)|net(\d{2,3})\b|v([\d.]+))`)

func (m manifest) parseMSBuild(text string) error {
	var file struct {
		PropertyGroup []struct{ LangVersion, TargetFramework, TargetFrameworks, TargetFrameworkVersion string }
	}
	if err := decodeXML(text, &file); err != nil {
		return err
	}
	targets := ""
	for _, group := range file.PropertyGroup {
		m.add("c#", group.LangVersion)
		targets = cmp.Or(targets, group.TargetFrameworks, group.TargetFramework, group.TargetFrameworkVersion)
	}
	const maxTargets = 16
	for _, t := range targetFramework.FindAllStringSubmatch(targets, maxTargets) {
		framework := cmp.Or(t[4], strings.Join(strings.Split(t[3], ""), "."))
		// All three are set, so that a project's targets replace those of the folders above it.
		for key, version := range map[string]string{".net": t[1], ".net standard": t[2], ".net framework": framework} {
			if strings.Contains(m[key], version) {
				version = ""
			}
			m[key] = strings.Trim(m[key]+"|"+version, "|")
		}
	}
	return nil
}
