package tools

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/ollama/ollama/format"
)

// Rust returns cargo and the compiler. They link with the machine's cc.
func Rust() Set {
	return Set{
		Name: "rust", Packages: []string{"rust=1.96.0"}, Programs: []string{"cargo", "rustc", "rustdoc"},
		Download: 400 * format.MegaByte, Disk: 2000 * format.MegaByte,
	}
}

// JavaBuilders returns Maven and Gradle, and what they need to run JUnit's tests offline. They use the machine's Java.
func JavaBuilders() Set {
	return Set{
		Name: "java", Packages: []string{"maven=3.9.16", "gradle=9.2.0"}, Bare: true,
		Extras:   []Extra{{MavenCentral, "org.junit.jupiter:junit-jupiter:5.11.4"}},
		Programs: []string{"mvn", "gradle"},
		Download: 170 * format.MegaByte, Disk: 400 * format.MegaByte,
	}
}

const samplePOM = `<project><modelVersion>4.0.0</modelVersion>
<groupId>sample</groupId><artifactId>sample</artifactId><version>1</version>
<dependencies><dependency>
<groupId>%s</groupId><artifactId>%s</artifactId><version>%s</version>
</dependency></dependencies>
</project>`

// fillMavenRepository tests a project that has one dependency, and keeps what that fetches in the folder "repository"
// below prefix. Nothing less will do, as Maven fetches some of its parts only when it has a test to run.
func fillMavenRepository(ctx context.Context, prefix, dependency string) error {
	project := filepath.Join(prefix, "sample")
	tests, name := filepath.Join(project, "src/test/java"), strings.Split(dependency, ":")
	if err := errors.Join(os.MkdirAll(tests, 0o755),
		os.WriteFile(filepath.Join(project, "pom.xml"), fmt.Appendf(nil, samplePOM, name[0], name[1], name[2]), 0o644),
		os.WriteFile(filepath.Join(tests, "SampleTest.java"), []byte("class SampleTest {}"), 0o644)); err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, filepath.Join(prefix, "bin/mvn"), "--batch-mode", "--quiet", "--file", project, "test",
		"-Dmaven.repo.local="+filepath.Join(prefix, "repository"))
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("install %s: %w\n%s\nCheck that this machine has a JDK and reaches %s, then run make again",
			dependency, err, output, MavenCentral)
	}
	return nil
}
