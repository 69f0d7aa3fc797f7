package versions

import (
	"path"
	"strings"

	"sotto/internal/source/pathkind"
)

// anyProject stands for a manifest that is named after its project.
const anyProject = "*.csproj"

// An ecosystem says where the versions for one language are written.
type ecosystem struct {
	// manifests mark the folder of a project. They come before pins, which name the version that developers install,
	// because the code must run on every version that the manifest allows.
	manifests, pins       []string
	languages, frameworks []label
}

// A label is the name by which people know what a manifest calls key.
type label struct{ key, name string }

// labels takes a list of "Name=key", in which the key may be left out if it is the name in lower case.
func labels(list string) (found []label) {
	for item := range strings.SplitSeq(list, ", ") {
		name, key, ok := strings.Cut(item, "=")
		if !ok {
			key = strings.ToLower(name)
		}
		found = append(found, label{key, name})
	}
	return found
}

// ecosystemOf returns the zero ecosystem for a file in any other language.
func ecosystemOf(file string) ecosystem {
	language, list := pathkind.Language(file), strings.Fields
	switch path.Ext(file) {
	case ".pyi", ".pyw", ".ipynb":
		language = "python"
	case ".erb", ".rake":
		language = "ruby"
	case ".cshtml", ".razor":
		language = "csharp"
	}
	switch language {
	case "go":
		return ecosystem{list("go.mod"), nil, labels("Go"), labels("Gin=github.com/gin-gonic/gin, " +
			"Echo=github.com/labstack/echo, Fiber=github.com/gofiber/fiber, GORM=gorm.io/gorm")}
	case "javascript", "typescript", "vue", "svelte":
		languages := labels("TypeScript, Node.js=node")
		if language == "javascript" {
			languages = languages[1:]
		}
		return ecosystem{list("package.json"), list(".nvmrc .node-version"), languages, labels(
			"React, Vue, Svelte, Angular=@angular/core, Next.js=next, Nuxt, SvelteKit=@sveltejs/kit, Astro, " +
				"React Native=react-native, Solid=solid-js, NestJS=@nestjs/core, Express, Fastify, Koa, Hono, Electron, " +
				"Prisma=@prisma/client, Zod")}
	case "python":
		return ecosystem{
			list("pyproject.toml setup.cfg setup.py requirements.txt"), list(".python-version"), labels("Python"),
			labels("Django, Flask, FastAPI, Pydantic, SQLAlchemy, NumPy, pandas, PyTorch=torch, TensorFlow"),
		}
	case "rust":
		return ecosystem{
			list("Cargo.toml"), nil, labels("Rust, Rust edition=edition"),
			labels("Tokio, axum, Actix Web=actix-web, Rocket, Bevy"),
		}
	case "java", "kotlin":
		languages := labels("Kotlin, Java")
		if language == "java" {
			languages = languages[1:]
		}
		// Spring Boot is set in the parent of the modules that use it, as the language is.
		languages = append(languages, labels("Spring Boot")...)
		return ecosystem{list("pom.xml build.gradle.kts build.gradle"), list(".java-version"), languages, nil}
	case "csharp":
		return ecosystem{
			list(anyProject), list("Directory.Build.props"), labels("C#, .NET, .NET Standard, .NET Framework"), nil,
		}
	case "php":
		return ecosystem{
			list("composer.json"), nil, labels("PHP"), labels("Laravel=laravel/framework, Symfony=symfony/framework-bundle"),
		}
	case "ruby":
		return ecosystem{list("Gemfile"), list(".ruby-version"), labels("Ruby"), labels("Rails, Sinatra")}
	case "c", "cpp":
		languages := labels("C++")
		if path.Ext(file) == ".h" {
			languages = labels("C, C++")
		} else if language == "c" {
			languages = labels("C")
		}
		return ecosystem{list("CMakeLists.txt"), nil, languages, nil}
	default:
		return ecosystem{}
	}
}
