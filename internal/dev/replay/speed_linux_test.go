package main

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/gitrepo"
	"sotto/models"
)

// A generated file has 50 functions of 5 lines, each of which calls its like in an earlier file.
const functionsInFile, linesInFile, filesInFolder = 50, 250, 20

// A layout holds one language's formats. Their arguments are the numbers of: 1 the folder, 2 the file, 3 the folder
// and 4 the file that is called, 5 the function, and then 6 the function's name and 7 a constant.
type layout struct{ name, path, header, function, footer string }

func layouts() []layout {
	return []layout{
		{
			"Go", "p%[1]d/f%[2]d.go", "package p%[1]d\n\nimport other \"example.com/big/p%[3]d\"\n",
			"func %[6]s(count int) int {\n\ttotal := count * %[7]d\n\treturn other.Work%[4]dx%[5]d(total + count)\n}\n\n", "",
		},
		{
			"Python", "p%[1]d/f%[2]d.py", "from p%[3]d import f%[4]d as other\n",
			"def %[6]s(count):\n    total = count * %[7]d\n    return other.Work%[4]dx%[5]d(total + count)\n\n\n", "",
		},
		{
			"TypeScript", "p%[1]d/f%[2]d.ts", "import * as other from '../p%[3]d/f%[4]d'\n",
			"export function %[6]s(count: number): number {\n  const total = count * %[7]d\n" +
				"  return other.Work%[4]dx%[5]d(total + count)\n}\n\n", "",
		},
		{
			"Java", "p%[1]d/F%[2]d.java", "package p%[1]d;\nimport p%[3]d.F%[4]d;\npublic class F%[2]d {\n",
			"  public static int %[6]s(int count) {\n    int total = count * %[7]d;\n" +
				"    return F%[4]d.Work%[4]dx%[5]d(total + count);\n  }\n\n", "}\n",
		},
	}
}

// write adds a file to the input of git fast-import. An edited file has a function renamed, and 15 lines changed.
func (l layout) write(out *strings.Builder, file int, edited bool) {
	called := max(0, file-filesInFolder)
	numbers := []any{file / filesInFolder, file, called / filesInFolder, called}
	text := fmt.Sprintf(l.header, numbers...)
	for i := range functionsInFile {
		name, constant := fmt.Sprintf("Work%dx%d", file, i), 2
		if edited && i == 0 {
			name += "Renamed"
		} else if edited && i < 15 {
			constant++
		}
		text += fmt.Sprintf(l.function, append(numbers, i, name, constant)...)
	}
	fmt.Fprintf(out, "M 100644 inline %s\ndata <<END\n%s%sEND\n", fmt.Sprintf(l.path, numbers...), text, l.footer)
}

// generate returns a repository whose last commit removes and adds some lines in all, and how many names that breaks.
func (l layout) generate(b *testing.B, lines, changed int) (repo *gitrepo.Repo, broken int) {
	const commit = "commit refs/heads/main\ncommitter A <a@example.com> 0 +0000\ndata 0\n"
	var input strings.Builder
	input.WriteString(commit + "M 100644 inline go.mod\ndata <<END\nmodule example.com/big\nEND\n")
	files := lines / linesInFile
	for file := range files {
		l.write(&input, file, false)
	}
	input.WriteString(commit)
	broken = changed / 30
	for i := range broken {
		l.write(&input, filesInFolder+i*(files-2*filesInFolder)/broken, true)
	}
	repo = gitrepo.New(b)
	cmd := exec.CommandContext(b.Context(), "git", "fast-import", "--quiet")
	cmd.Dir, cmd.Env, cmd.Stdin = repo.Dir, gitrepo.Env(), strings.NewReader(input.String())
	expect.NoError(b, cmd.Run())
	return repo, broken
}

// BenchmarkChecks runs the whole program. The memory is that of its largest process, which may be git.
func BenchmarkChecks(b *testing.B) {
	home := b.TempDir()
	sotto := filepath.Join(home, "sotto")
	expect.NoError(b, exec.CommandContext(b.Context(), "go", "build", "-o", sotto, "sotto/cmd/sotto").Run())
	for _, l := range layouts() {
		for _, size := range [][2]int{{100_000, 300}, {1_000_000, 300}, {1_000_000, 3000}} {
			b.Run(fmt.Sprintf("%s/repository=%d/change=%d", l.name, size[0], size[1]), func(b *testing.B) {
				repo, broken := l.generate(b, size[0], size[1])
				review := func() (kilobytes int64) {
					cmd := exec.CommandContext(b.Context(), sotto, "review", "--no-model", "--format", "json", "HEAD")
					cmd.Dir = repo.Dir
					cmd.Env = append(gitrepo.Env(), "HOME="+home, "XDG_CACHE_HOME="+home, "XDG_CONFIG_HOME="+home)
					out, _ := cmd.Output() // The findings may set the exit code.
					var report models.Report
					expect.NoError(b, json.Unmarshal(out, &report))
					expect.Equal(b, "the findings", len(report.Findings)+len(report.Notes), broken)
					return cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
				}
				most := review() // The first review on a machine also compiles the grammar.
				for b.Loop() {
					most = max(most, review())
				}
				b.ReportMetric(float64(most)/1024, "peak-MB")
			})
		}
	}
}
