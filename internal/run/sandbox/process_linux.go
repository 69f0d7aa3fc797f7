package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

func newSession() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

func procFile(pid int, name string) string {
	text, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/" + name) // a process may end at any moment
	return string(text)
}

// members returns the job's processes other than its leader, parents first.
func (j job) members(leader int) []int {
	entries, _ := os.ReadDir("/proc") // without it there is only the process group
	children := map[int][]int{}
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil || pid == leader {
			continue
		}
		stat := procFile(pid, "stat")
		fields := strings.Fields(stat[strings.LastIndex(stat, ")")+1:]) // state, parent, group, session
		if len(fields) < 18 || fields[0] == "Z" && fields[17] == "1" {  // a zombie with no thread left
			continue
		}
		parent, _ := strconv.Atoi(fields[1])
		if !j.confined && (fields[3] == strconv.Itoa(leader) || strings.Contains(procFile(pid, "environ"), j.mark)) {
			parent = leader
		}
		children[parent] = append(children[parent], pid)
	}
	found := children[leader]
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i]]...)
	}
	return found
}

// kill reports whether there was anything to kill.
func (j job) kill() bool {
	members := j.members(j.leader.Pid)
	for _, pid := range members {
		_ = unix.Kill(pid, unix.SIGKILL) // it may have gone by now
	}
	return len(members) > 0
}

// memoryCheck returns a check of the memory that the job really holds. A limit on address space would stop Go, Node and
// the JVM from starting, and an ordinary user seldom has a cgroup to divide.
func (j job) memoryCheck() func(leader int, limit int64) bool {
	folders := slices.DeleteFunc(slices.Clone(j.folders), func(dir string) bool { return tmpfsUse(dir) == 0 })
	before := sizeOf(folders)
	return func(leader int, limit int64) bool {
		members := j.members(leader)
		files := max(0, sizeOf(folders)-before)
		if j.confined && len(members) > 1 { // until process 1 has a child, its root may still be the host's
			root := "/proc/" + strconv.Itoa(members[0]) + "/root"
			files += tmpfsUse(root+"/tmp") + tmpfsUse(root+"/dev/shm")
		}
		var rough, exact int64
		for _, pid := range members {
			rough += bytesIn(procFile(pid, "status"), "RssAnon:", "RssShmem:", "VmSwap:", "VmPTE:")
		}
		if files+rough <= limit {
			return false
		}
		// That counted shared pages once for each process. The exact figure is slower to get.
		for _, pid := range members {
			status := procFile(pid, "status")
			if rollup := procFile(pid, "smaps_rollup"); strings.Contains(rollup, "Pss_Anon:") {
				exact += bytesIn(rollup, "Pss_Anon:", "Pss_Shmem:", "SwapPss:") + bytesIn(status, "VmPTE:")
			} else {
				exact += bytesIn(status, "RssAnon:", "RssShmem:", "VmSwap:", "VmPTE:")
			}
		}
		return files+exact > limit
	}
}

// bytesIn adds up the lines with these labels, which are in kB.
func bytesIn(text string, labels ...string) (total int64) {
	for line := range strings.Lines(text) {
		if fields := strings.Fields(line); len(fields) > 1 && slices.Contains(labels, fields[0]) {
			size, _ := strconv.ParseInt(fields[1], 10, 64)
			total += size << 10
		}
	}
	return total
}

// tmpfsUse returns the bytes held by the file system of dir, if that is in memory, and at least 1.
func tmpfsUse(dir string) int64 {
	var stat unix.Statfs_t
	if unix.Statfs(dir, &stat) != nil || stat.Type != unix.TMPFS_MAGIC {
		return 0
	}
	return 1 + int64((stat.Blocks-stat.Bfree)*uint64(stat.Bsize))
}

func sizeOf(folders []string) (total int64) {
	for _, dir := range folders {
		_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error { // files come and go meanwhile
			var stat unix.Stat_t
			if unix.Lstat(path, &stat) == nil {
				total += stat.Blocks * 512
			}
			return nil
		})
	}
	return total
}
