package golang

import (
	"bytes"
	"go/build"
	"go/build/constraint"
	"io"
	"path"
	"slices"
	"strings"

	"sotto/internal/check/references/snapshot"
)

// A platform chooses among a package's files, as GOOS, GOARCH and -tags do.
type platform struct{ system, processor, tags string }

// platformFor returns a platform on which a file is built, and false if it finds none.
func platformFor(side *snapshot.Side, name string) (platform, bool) {
	for _, tags := range []string{"", customTags(side.Read(name))} {
		for _, p := range []platform{
			{"linux", "amd64", tags},
			{"windows", "amd64", tags},
			{"darwin", "arm64", tags},
			{"freebsd", "amd64", tags},
			{"linux", "arm64", tags},
			{"js", "wasm", tags},
		} {
			if p.builds(side, name) {
				return p, true
			}
		}
	}
	return platform{}, false
}

func (p platform) builds(side *snapshot.Side, name string) bool {
	context := build.Context{
		GOOS: p.system, GOARCH: p.processor, BuildTags: strings.Fields(p.tags), CgoEnabled: true, Compiler: "gc",
		ReleaseTags: build.Default.ReleaseTags, JoinPath: path.Join,
		OpenFile: func(name string) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(side.Read(name))), nil },
	}
	ok, err := context.MatchFile(path.Dir(name), path.Base(name))
	return ok && err == nil
}

// customTags returns the tags that a file's //go:build line asks for, if it asks for nothing else. The tag "ignore"
// marks a program that is no part of its folder's package.
func customTags(text []byte) string {
	for line := range strings.Lines(string(text)) {
		if strings.HasPrefix(line, "package ") {
			break
		}
		expression, err := constraint.Parse(strings.TrimSpace(line))
		if err != nil {
			continue
		}
		var tags []string
		if expression.Eval(func(tag string) bool { tags = append(tags, tag); return true }) &&
			!slices.Contains(tags, "ignore") {
			return strings.Join(tags, " ")
		}
	}
	return ""
}

type platformFile struct {
	platform platform
	path     string
}

// builds reports whether a file is built on l's platform. The answer is remembered.
func (l *loader) builds(name string) bool {
	key := platformFile{l.platform, name}
	if _, known := l.built[key]; !known {
		l.built[key] = l.platform.builds(l.side, name)
	}
	return l.built[key]
}
