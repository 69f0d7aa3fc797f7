package cli

import "runtime/debug"

// version is set by the linker.
var version string

// programVersion falls back on what the go command stamps: the tag, or the commit's time and name.
func programVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "dev"
}
