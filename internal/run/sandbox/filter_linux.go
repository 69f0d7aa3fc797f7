package sandbox

import (
	"encoding/binary"
	"runtime"

	"golang.org/x/sys/unix"
)

// syscallFilter returns a seccomp program that closes what namespaces leave open: the user's kernel keyrings, and
// sockets to a virtual machine's host, which io_uring could make too. It is nil on other processors than these two.
func syscallFilter() []byte {
	arch, ok := map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]
	if !ok {
		return nil
	}
	const numberAt, archAt, firstArgumentAt, x32Calls = 0, 4, 16, 1 << 30
	load := func(offset uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
	}
	skip := func(test uint16, value uint32, ifTrue, ifFalse uint8) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_JMP | test, K: value, Jt: ifTrue, Jf: ifFalse}
	}
	deny := unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)}
	program := []unix.SockFilter{
		load(archAt), skip(unix.BPF_JEQ, arch, 1, 0), deny,
		load(numberAt), skip(unix.BPF_JGE, x32Calls, 0, 1), deny,
	}
	for _, call := range []uint32{unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY, unix.SYS_IO_URING_SETUP} {
		program = append(program, skip(unix.BPF_JEQ, call, 0, 1), deny)
	}
	program = append(program,
		skip(unix.BPF_JEQ, unix.SYS_SOCKET, 0, 3), load(firstArgumentAt), skip(unix.BPF_JEQ, unix.AF_VSOCK, 0, 1), deny,
		unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW})
	encoded, _ := binary.Append(nil, binary.NativeEndian, program) // fails only for a type with no fixed size
	return encoded
}
