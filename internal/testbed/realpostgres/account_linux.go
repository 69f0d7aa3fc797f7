package realpostgres

import (
	"os"
	"os/exec"
	"syscall"
)

const nobody = 65534

// chooseAccount says how to run PostgreSQL in dir, and gives it dir and file.
// The process is tied to its parent, so that a test that crashes leaves no server behind.
func chooseAccount(dir, file string) (*syscall.SysProcAttr, error) {
	account := &syscall.SysProcAttr{Pdeathsig: stopSignal}
	if os.Geteuid() != 0 {
		return account, nil
	}
	// PostgreSQL does not run as root.
	account.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	probe := exec.Command("initdb", "--version")
	probe.Dir, probe.SysProcAttr = os.TempDir(), account
	if probe.Run() == nil {
		if err := os.Chown(file, nobody, nobody); err != nil {
			return nil, err
		}
		return account, os.Chown(dir, nobody, nobody)
	}
	// The programs or dir are below a private folder, such as root's home.
	// In a user namespace, nobody stands for the owner of root's files.
	return &syscall.SysProcAttr{
		Pdeathsig:   stopSignal,
		Cloneflags:  syscall.CLONE_NEWUSER,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: nobody, HostID: 0, Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: nobody, HostID: os.Getegid(), Size: 1}},
	}, nil
}
