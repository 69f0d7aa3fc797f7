//go:build real

package forgebed

const withGitea = true
