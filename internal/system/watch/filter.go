//go:build linux && (amd64 || arm64)

package watch

import (
	"maps"
	"os"
	"os/exec"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A call is a system call that is watched, and which of its arguments are a folder's descriptor and a path.
type call struct {
	access       Access
	folder, path int
}

const none = -1

var (
	byPath = call{Touch, none, 0}
	byAt   = call{Touch, 0, 1}
)

var calls = func() map[uint32]call {
	all := map[uint32]call{
		unix.SYS_OPENAT: byAt, unix.SYS_OPENAT2: byAt, unix.SYS_NEWFSTATAT: byAt, unix.SYS_STATX: byAt,
		unix.SYS_FACCESSAT: byAt, unix.SYS_FACCESSAT2: byAt, unix.SYS_READLINKAT: byAt, unix.SYS_NAME_TO_HANDLE_AT: byAt,
		unix.SYS_LINKAT: byAt, unix.SYS_RENAMEAT: byAt, unix.SYS_RENAMEAT2: byAt, unix.SYS_UNLINKAT: byAt, unix.SYS_MKDIRAT: byAt,
		unix.SYS_CHDIR: byPath, unix.SYS_GETDENTS64: {List, 0, none},
		unix.SYS_EXECVE: {Start, none, 0}, unix.SYS_EXECVEAT: {Start, 0, 1},
		unix.SYS_IO_URING_SETUP: {Unseen, none, none}, unix.SYS_CHROOT: {Unseen, none, none}, unix.SYS_MOUNT: {Unseen, none, none},
	}
	maps.Copy(all, olderCalls)
	return all
}()

// launcherEnv has a copy of this program put a filter on itself, and then become the
// program to watch. Package exec has no way to do that between fork and exec.
const launcherEnv = "BENCHRUN_WATCH"

// launcherSocket is where the launcher sends the filter's listener.
const launcherSocket = 3

func init() {
	if os.Getenv(launcherEnv) == "" {
		return
	}
	runtime.LockOSThread()
	if path, err := exec.LookPath(os.Args[1]); err == nil && os.Unsetenv(launcherEnv) == nil && installFilter() == nil {
		_ = unix.Exec(path, os.Args[1:], os.Environ()) // it returns only if it failed
	}
	os.Exit(1)
}

// installFilter has the kernel ask the parent before each watched call of this thread, and of all that it starts.
func installFilter() error {
	const load, equals, answer = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, unix.BPF_RET | unix.BPF_K
	const numberAt, archAt = 0, 4
	ask := unix.SockFilter{Code: answer, K: unix.SECCOMP_RET_USER_NOTIF}
	program := []unix.SockFilter{{Code: load, K: archAt}, {Code: equals, K: nativeArch, Jt: 1}, ask, {Code: load, K: numberAt}}
	for number := range calls {
		program = append(program, unix.SockFilter{Code: equals, K: number, Jf: 1}, ask)
	}
	program = append(program, unix.SockFilter{Code: answer, K: unix.SECCOMP_RET_ALLOW})
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	filter := &unix.SockFprog{Len: uint16(len(program)), Filter: &program[0]}
	listener, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER, uintptr(unsafe.Pointer(filter)))
	if errno != 0 {
		return errno
	}
	unix.CloseOnExec(launcherSocket)
	return unix.Sendmsg(launcherSocket, []byte{0}, unix.UnixRights(int(listener)), nil, 0)
}
