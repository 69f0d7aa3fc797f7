package sandbox

import (
	"os"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

func newSession() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// ownMounts has a process start as the root of new user and mount namespaces, where it may mount an overlay.
func ownMounts(attributes *syscall.SysProcAttr) {
	attributes.Cloneflags = unix.CLONE_NEWUSER | unix.CLONE_NEWNS
	attributes.UidMappings = []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}
	attributes.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}}
}

func procFile(pid int, name string) string {
	text, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/" + name) // a process may end at any moment
	return string(text)
}

// members returns the job's living processes other than its leader, parents first. It also counts all the process
// IDs that they hold, as threads and zombies do too.
func (j *job) members() (found []int, tasks int) {
	entries, _ := os.ReadDir("/proc") // without it there is only the process group
	leader := j.leader.Pid
	children, held := map[int][]int{}, map[int]int{}
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil || pid == leader {
			continue
		}
		stat := procFile(pid, "stat")
		fields := strings.Fields(stat[strings.LastIndex(stat, ")")+1:]) // state, parent, group, session
		if len(fields) < 18 {
			continue
		}
		parent, _ := strconv.Atoi(fields[1])
		threads, _ := strconv.Atoi(fields[17])
		if !j.confined && (fields[3] == strconv.Itoa(leader) || strings.Contains(procFile(pid, "environ"), j.mark)) {
			parent = leader
		}
		held[parent] += threads
		if fields[0] != "Z" || threads > 1 {
			children[parent] = append(children[parent], pid)
		}
	}
	found, tasks = children[leader], held[leader]
	for i := 0; i < len(found); i++ {
		found, tasks = append(found, children[found[i]]...), tasks+held[found[i]]
	}
	return found, tasks
}

// root returns the path on the host of a confined job's root folder, or "" if it has none yet.
func (j *job) root() string {
	if j.confined && j.first.Load() == nil {
		if members, _ := j.members(); len(members) > 1 { // until process 1 has a child, its root may be the host's
			first, _ := os.FindProcess(members[0]) // never fails on Linux
			j.first.Store(first)
		}
	}
	if first := j.first.Load(); first != nil {
		return "/proc/" + strconv.Itoa(first.Pid) + "/root"
	}
	return ""
}

// kill reports whether there was anything to kill.
func (j *job) kill() bool {
	members, _ := j.members()
	for _, pid := range members {
		_ = unix.Kill(pid, unix.SIGKILL) // it may have gone by now
	}
	return len(members) > 0
}

// clearOpaque lets the layer below show through a folder that a command has removed and made again.
func clearOpaque(dir string) {
	_ = unix.Lremovexattr(dir, "user.overlay.opaque") // most folders have no such mark
}
