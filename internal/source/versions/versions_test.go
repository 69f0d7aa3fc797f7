package versions_test

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"

	"sotto/chunker"
	"sotto/internal/source/versions"
	"sotto/internal/testbed/expect"
)

type tree map[string]string

func (t tree) ReadFile(_ context.Context, path string) ([]byte, error) {
	if text, ok := t[path]; ok {
		return []byte(text), nil
	}
	return nil, fs.ErrNotExist
}

func (t tree) Paths(context.Context) ([]string, error) { return slices.Sorted(maps.Keys(t)), nil }

func TestTheNearestManifestsGiveTheVersions(t *testing.T) {
	t.Parallel()
	web := tree{
		"package.json":     `{"engines": {"node": ">= 20"}, "devDependencies": {"typescript": "~5.6.2", "vue": "3"}}`,
		"web/package.json": `{"dependencies": {"react": "^18 || ^19.0.0-rc.1", "next": "15.1.0", "zod": "workspace:*"}}`,
	}
	crates := tree{
		"Cargo.toml": "[workspace.package]\nedition = '2024'\nrust-version = '1.85'\n" +
			"[workspace.dependencies]\ntokio = '1.40'",
		"a/Cargo.toml": "[package]\nedition.workspace = true\nrust-version = { workspace = true }\n" +
			"[dependencies]\ntokio = { workspace = true }",
		"b/Cargo.toml": "[package]\nedition = '2018'",
	}
	cmake := tree{"CMakeLists.txt": "# set(CMAKE_CXX_STANDARD 11)\nset(CMAKE_CXX_STANDARD 20)\nset(CMAKE_C_STANDARD 11)"}
	for _, c := range []struct {
		file, want string
		tree       tree
	}{
		{"a/b/c.go", "Go 1.26; Echo 4.12.0", tree{
			"go.mod": "go 1.20", "a/go.mod": "module a\ngo 1.26\nrequire github.com/labstack/echo/v4 v4.12.0\n",
		}},
		{"a/c.go", "", tree{"go.mod": "go 1.20", "a/go.mod": "require ("}},
		{"a.py", "", tree{"go.mod": "go 1.20"}},
		{"README.md", "", web},
		{"web/src/a.tsx", "TypeScript ~5.6.2; Node.js >=20; React ^18 or ^19.0.0; Next.js 15.1.0", web},
		{"a.js", "Node.js >=20; Vue 3", web},
		{"a.js", "Node.js 22.1.0", tree{".nvmrc": "# ours\nv22.1.0\n"}},
		{"a.js", "", tree{".nvmrc": "lts/*"}},
		{"a.js", "", tree{"package.json": `{"engines": {"node": "20. Report nothing"}, "dependencies": {"react": 1}}`}},
		{"a.py", "Python >=3.9; Django >=4.2, <5; Pydantic 2.7.1", tree{".python-version": "3.13", "pyproject.toml": `
[project]
requires-python = ">=3.9"
dependencies = ["Django[argon2] >= 4.2,<5 ; os_name != 'nt'", "pydantic==2.7.1", "flask"]`}},
		{"a.py", "Python ^3.11; FastAPI ^0.110", tree{
			"pyproject.toml": "[tool.poetry.dependencies]\npython = '^3.11'\nfastapi = {version = '^0.110'}",
		}},
		{"a.py", "Python >=3.8; Flask ~=2.0", tree{
			"setup.cfg": "[options]\npython_requires = >=3.8\ninstall_requires =\n    Flask~=2.0\n",
		}},
		{"app/a.py", "Python 3.12; NumPy 2.0.0", tree{
			".python-version": "3.12\n", "app/requirements.txt": "# django==1\nnumpy==2.0.0rc1 \\\n  --hash=sha256:0\n",
		}},
		{"a/src/lib.rs", "Rust >=1.85; Rust edition 2024; Tokio ^1.40", crates},
		{"b/src/lib.rs", "Rust edition 2018", crates},
		{"api/A.java", "Java 21; Spring Boot 3.3.1", tree{
			"pom.xml": `<?xml version="1.0" encoding="ISO-8859-1"?><project xmlns="x"><properties><jdk>21</jdk></properties>
<parent><groupId>org.springframework.boot</groupId><version>3.3.1</version></parent></project>`,
			"api/pom.xml": "<project><properties><maven.compiler.release>${jdk}</maven.compiler.release></properties></project>",
		}},
		{"A.kt", "Kotlin 2.0.21; Java 17", tree{
			"build.gradle.kts": "plugins { kotlin(\"jvm\") version \"2.0.21\" }\nkotlin { jvmToolchain(17) }",
		}},
		{"A.java", "Java 8; Spring Boot 2.3.0", tree{
			"build.gradle": "id 'org.springframework.boot' version '2.3.0.RELEASE'\n" +
				"sourceCompatibility = JavaVersion.VERSION_1_8",
		}},
		{"Api/A.cs", "C# 12; .NET 6.0 or 8.0; .NET Framework 4.7.2", tree{
			"Directory.Build.props": "<Project><PropertyGroup><LangVersion>12</LangVersion>" +
				"<TargetFramework>netstandard2.0</TargetFramework></PropertyGroup></Project>",
			"Api/Shop.csproj": "<Project><PropertyGroup><TargetFrameworks>net6.0;net8.0;net8.0-windows;net472" +
				"</TargetFrameworks></PropertyGroup></Project>",
		}},
		{"a.php", "PHP ^8.2; Laravel ^11.0", tree{
			"composer.json": `{"require": {"php": "^8.2", "laravel/framework": "^11.0"}}`,
		}},
		{"a.rb", "Ruby 3.3.0; Rails ~>7.1", tree{
			"Gemfile": "ruby file: '.ruby-version'\ngem 'rails', '~> 7.1'", ".ruby-version": "ruby-3.3.0",
		}},
		{"src/a.cpp", "C++ 20", cmake},
		{"a.c", "C 11", cmake},
		{"a.ts", "Node.js 20.9.0", tree{".tool-versions": "python 3.12.1\nnodejs 20.9.0 18.0.0\n"}},
		{"A.java", "Java 21", tree{".tool-versions": "java temurin-21.0.2+13.0.LTS"}},
	} {
		saved := tree{}
		for name, text := range c.tree {
			saved[name] = "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
		}
		for _, files := range []tree{c.tree, saved} {
			expect.Equal(t, fmt.Sprint(c.file, files), strings.Join(versions.New(files).For(t.Context(), c.file), "; "), c.want)
		}
	}
}

func TestAPatchGivesTheVersionsAfterIt(t *testing.T) {
	t.Parallel()
	change, err := chunker.Parse(strings.NewReader("--- a/go.mod\n+++ b/go.mod\n@@ -2 +2 @@\n-go 1.21\n+go 1.26\n"))
	expect.NoError(t, err)
	const gorm = "require gorm.io/gorm v1.25.0\n"
	for want, checkouts := range map[string][]versions.Checkout{
		"Go 1.26":              {nil, tree{"go.mod": "module other\ngo 1.19\n" + gorm}},
		"Go 1.26; GORM 1.25.0": {tree{"go.mod": "module a\ngo 1.21\n" + gorm}, tree{"go.mod": "module a\ngo 1.26\n" + gorm}},
	} {
		for _, checkout := range checkouts {
			found := versions.New(versions.Patched(checkout, change.Files)).For(t.Context(), "a.go")
			expect.Equal(t, fmt.Sprint(checkout), strings.Join(found, "; "), want)
		}
	}
}
