package pathkind

import (
	"maps"
	"path"
	"slices"

	"github.com/go-enry/go-enry/v2"
)

// These lists are our own because enry gives a language to the extensions of many binary formats, such as .mo and .pkl.
const (
	docsExtensions   = ".md .rst .txt .adoc"
	assetExtensions  = ".csv .tsv .svg .po .snap .css .scss"
	configExtensions = ".json .yaml .yml .toml .xml .ini .html .cfg .conf .properties .env .config .csproj .props .reg"
	// scriptExtensions are of code in languages that Language does not name.
	scriptExtensions = ".sql .ipynb .pyi .pyw .kts .gradle .tf .hcl .bat .cmd .psm1 .psd1 .vb .vbs .zsh .fish .exs " +
		".hh .mm .fs .r .sol .proto .graphql .erb .jsp .aspx .cshtml .phtml .htm .cmake .mk .nix .tcl .pas .rc"
	binaryExtensions = ".png .jpg .jpeg .gif .webp .avif .bmp .ico .icns .tif .tiff .heic .psd .ai .eps .pdf " +
		".mp3 .mp4 .mov .avi .mkv .webm .wav .ogg .flac .ttf .otf .woff .woff2 .eot " +
		".zip .gz .tgz .bz2 .xz .zst .7z .rar .tar .jar .war .whl .docx .xlsx .pptx .doc .xls .ppt " +
		".exe .dll .so .dylib .a .o .class .pyc .wasm .bin .dat .db .sqlite .der .p12 .jks .gpg .mo " +
		".pkl .npy .npz .parquet .h5 .onnx .pt .safetensors .gguf"
)

var languages = map[string]string{
	".go": "go", ".py": "python", ".java": "java", ".kt": "kotlin", ".scala": "scala", ".groovy": "groovy",
	".js": "javascript", ".jsx": "javascript", ".mjs": "javascript", ".cjs": "javascript",
	".ts": "typescript", ".tsx": "typescript", ".mts": "typescript", ".cts": "typescript",
	".vue": "vue", ".svelte": "svelte", ".cs": "csharp", ".m": "objective-c", ".swift": "swift",
	".c": "c", ".h": "c", ".cc": "cpp", ".cpp": "cpp", ".cxx": "cpp", ".hpp": "cpp",
	".rs": "rust", ".zig": "zig", ".dart": "dart", ".rb": "ruby", ".php": "php", ".pl": "perl", ".pm": "perl",
	".lua": "lua", ".ex": "elixir", ".erl": "erlang", ".hs": "haskell", ".ml": "ocaml", ".clj": "clojure",
	".jl": "julia", ".R": "r", ".sh": "shell", ".bash": "shell", ".ps1": "powershell",
}

// Language returns the general-purpose programming language of a file, or "" if it has none that is known.
func Language(name string) string { return languages[path.Ext(name)] }

// LanguageExtensions returns the extensions that Language knows, in order and with their dots.
func LanguageExtensions() []string { return slices.Sorted(maps.Keys(languages)) }

// IsCode reports whether a file is named as a program, a script or a build file is.
func IsCode(name string) bool {
	if Language(name) != "" || Language(lowerExtension(name)) != "" || hasExtension(name, scriptExtensions) {
		return true
	}
	return slices.ContainsFunc(enry.GetLanguagesByFilename(name, nil, nil), func(language string) bool {
		return enry.GetLanguageType(language) == enry.Programming
	})
}

// IsText reports whether a file is named as code, configuration or prose, none of which should ever be binary.
func IsText(name string) bool {
	return IsCode(name) || hasExtension(name, configExtensions+" "+docsExtensions) || IsCI(name) && !IsBinary(name)
}

// MayBeText is wider than IsText: it includes every extension that any language uses.
func MayBeText(name string) bool {
	named := len(enry.GetLanguagesByExtension(name, nil, nil))+len(enry.GetLanguagesByFilename(name, nil, nil)) > 0
	return IsText(name) || named && !IsBinary(name)
}

// IsBinary reports whether a file is named as an image, an archive or another binary format is.
func IsBinary(name string) bool { return hasExtension(name, binaryExtensions) }

// IsNotebook reports whether a file is named as a Jupyter notebook is.
func IsNotebook(name string) bool { return hasExtension(name, ".ipynb") }
