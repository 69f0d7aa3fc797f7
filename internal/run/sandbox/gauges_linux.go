package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// gauges returns the measures of a job that is about to start. They sample what it really holds, because an ordinary
// user seldom has a cgroup or a disk quota to divide, and a limit on address space would stop Go, Node and the JVM.
func (b *Box) gauges(j *job, limits Options) []gauge {
	const quick, thorough = 10 * time.Millisecond, 100 * time.Millisecond
	folders := append(b.homeFolders(), b.opts.Tree)
	treeStart, _ := diskUse(b.opts.Tree)
	freeStart := freeSpace(b.opts.Tree)
	inMemory := slices.DeleteFunc(slices.Clone(folders), func(dir string) bool { return tmpfsUse(dir) == 0 })
	inMemoryStart, _ := diskUse(inMemory...)
	return []gauge{
		{limitProcesses, quick, func() bool { return j.countProcesses() > limits.Processes }},
		{limitProcesses, thorough, func() bool {
			_, tasks := j.members()
			return tasks > limits.Processes
		}},
		// However high the limit, a command may not take the last of the disk.
		{limitDisk, quick, func() bool { return freeSpace(b.opts.Tree) < freeStart/10 }},
		{limitDisk, thorough, func() bool {
			used, complete := diskUse(folders...)
			used += j.deletedFiles() - treeStart - b.homeStart
			if !complete { // The command has locked a folder, so only the file system's total can tell.
				used = max(used, freeStart-freeSpace(b.opts.Tree))
			}
			return used+j.tmpfsUse("/tmp") > int64(limits.DiskMB)<<20
		}},
		{limitMemory, thorough, func() bool {
			files, _ := diskUse(inMemory...)
			files = max(0, files-inMemoryStart) + j.tmpfsUse("/tmp") + j.tmpfsUse("/dev/shm")
			return j.holdsMoreThan(int64(limits.MemoryMB)<<20 - files)
		}},
	}
}

// countsProcessesApart reports whether RLIMIT_NPROC counts only a user namespace's own processes.
func countsProcessesApart() bool {
	var name unix.Utsname
	var major, minor int
	if unix.Uname(&name) != nil {
		return false
	}
	_, err := fmt.Sscanf(unix.ByteSliceToString(name.Release[:]), "%d.%d", &major, &minor)
	return err == nil && slices.Compare([]int{major, minor}, []int{5, 14}) >= 0
}

// countProcesses lists a confined job's own /proc, which is quick enough to keep up with a runaway command.
func (j *job) countProcesses() (count int) {
	root := j.root()
	if root == "" {
		return 0
	}
	entries, _ := os.ReadDir(root + "/proc") // the job may end at any moment
	for _, entry := range entries {
		if entry.Name()[0] <= '9' {
			count++
		}
	}
	return count
}

// holdsMoreThan reports whether the job's processes hold more memory than that.
func (j *job) holdsMoreThan(limit int64) bool {
	members, _ := j.members()
	var rough, exact int64
	for _, pid := range members {
		rough += bytesIn(procFile(pid, "status"), "RssAnon:", "RssShmem:", "VmSwap:", "VmPTE:")
	}
	if rough <= limit {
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
	return exact > limit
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

// deletedFiles returns the disk space of the files that the job holds open, but that no folder lists.
func (j *job) deletedFiles() (total int64) {
	members, _ := j.members()
	seen := map[uint64]bool{}
	for _, pid := range members {
		for _, path := range glob("/proc/"+strconv.Itoa(pid)+"/fd", "*") {
			var stat unix.Stat_t
			if unix.Stat(path, &stat) == nil && stat.Nlink == 0 && !seen[stat.Ino] && tmpfsUse(path) == 0 {
				seen[stat.Ino] = true
				total += stat.Blocks * 512
			}
		}
	}
	return total
}

// tmpfsUse returns the bytes in one of a confined job's own file systems.
func (j *job) tmpfsUse(dir string) int64 {
	if root := j.root(); root != "" {
		return tmpfsUse(root + dir)
	}
	return 0
}

// tmpfsUse returns the bytes held by the file system of dir, if that is in memory, and at least 1.
func tmpfsUse(dir string) int64 {
	var stat unix.Statfs_t
	if unix.Statfs(dir, &stat) != nil || stat.Type != unix.TMPFS_MAGIC {
		return 0
	}
	const perFile = 1 << 10
	return 1 + int64((stat.Blocks-stat.Bfree)*uint64(stat.Bsize)+(stat.Files-stat.Ffree)*perFile)
}

func freeSpace(dir string) int64 {
	var stat unix.Statfs_t
	_ = unix.Statfs(dir, &stat) // a file system that cannot tell always gives 0
	return int64(stat.Bavail * uint64(stat.Bsize))
}

// diskUse adds up the files in some folders, and reports whether it could read them all. Even an empty file counts as
// a block, since a disk can run out of files too.
func diskUse(folders ...string) (total int64, complete bool) {
	const block = 4 << 10
	complete = true
	seen := map[uint64]bool{}
	for _, dir := range folders {
		_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
			var stat unix.Stat_t
			if err == nil {
				err = unix.Lstat(path, &stat)
			}
			switch {
			case err != nil: // files come and go meanwhile
				complete = complete && errors.Is(err, fs.ErrNotExist)
			case seen[stat.Ino]:
			default:
				total += max(stat.Blocks*512, block)
				if stat.Nlink > 1 {
					seen[stat.Ino] = true
				}
			}
			return nil
		})
	}
	return total, complete
}
