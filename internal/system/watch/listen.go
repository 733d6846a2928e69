//go:build linux && (amd64 || arm64)

package watch

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/benchrun/benchrun/internal/system/proc"
)

// Run runs a command from proc.Command, and tells see of each access, one at a time.
// Paths are full, but not cleaned, since ".." may follow a symbolic link.
func Run(cmd *exec.Cmd, see func(access Access, path string)) error {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(pair[0])
	theirs := os.NewFile(uintptr(pair[1]), "launcher")
	cmd.Path, cmd.Args = "/proc/self/exe", append([]string{"benchrun"}, cmd.Args...)
	cmd.Env, cmd.ExtraFiles = append(cmd.Environ(), launcherEnv+"=1"), []*os.File{theirs}
	wait, err := proc.Start(cmd)
	if theirs.Close(); err != nil {
		return err
	}
	listener, err := receiveDescriptor(pair[0])
	if err != nil {
		return errors.Join(ErrUnsupported, wait())
	}
	var ended atomic.Bool
	served := make(chan error)
	go func() {
		err := serve(listener, &ended, see)
		// Calls that still wait then fail.
		served <- errors.Join(err, unix.Close(listener))
	}()
	err = wait()
	ended.Store(true)
	return errors.Join(err, <-served)
}

func receiveDescriptor(socket int) (int, error) {
	control := make([]byte, unix.CmsgSpace(4))
	_, size, _, _, err := unix.Recvmsg(socket, make([]byte, 1), control, unix.MSG_CMSG_CLOEXEC)
	messages, _ := unix.ParseSocketControlMessage(control[:size])
	if err != nil || len(messages) == 0 {
		return 0, ErrUnsupported
	}
	descriptors, err := unix.ParseUnixRights(&messages[0])
	if err != nil {
		return 0, err
	}
	return descriptors[0], nil
}

// request and response are the kernel's seccomp_notif and seccomp_notif_resp.
type request struct {
	id                          uint64
	thread, flags, number, arch uint32
	_                           uint64
	args                        [6]uint64
}

type response struct {
	id    uint64
	_     int64
	_     int32
	flags uint32
}

func serve(listener int, ended *atomic.Bool, see func(Access, string)) error {
	const milliseconds = 50
	for !ended.Load() {
		ready := []unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}}
		if _, _ = unix.Poll(ready, milliseconds); ready[0].Revents&unix.POLLHUP != 0 {
			break
		}
		var r request
		if ready[0].Revents&unix.POLLIN == 0 || ioctl(listener, unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&r)) != 0 {
			continue
		}
		access, path := r.read()
		// The answer fails if a signal came first. The call is then made again, and what was read may be wrong.
		switch errno := ioctl(listener, unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&response{id: r.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE})); errno {
		case 0:
			see(access, path)
		case unix.EINVAL:
			return ErrUnsupported
		}
	}
	return nil
}

func ioctl(descriptor int, operation uintptr, argument unsafe.Pointer) unix.Errno {
	for {
		if _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(descriptor), operation, uintptr(argument)); errno != unix.EINTR {
			return errno
		}
	}
}

func (r *request) read() (Access, string) {
	c := calls[r.number]
	if r.arch != nativeArch || c.access == Unseen {
		return Unseen, ""
	}
	path := ""
	if c.path != none {
		memory, err := os.Open(fmt.Sprintf("/proc/%d/mem", r.thread))
		if err != nil {
			return Unseen, ""
		}
		defer memory.Close()
		text := make([]byte, unix.PathMax)
		n, _ := memory.ReadAt(text, int64(r.args[c.path])) // it may stop at the end of a mapping
		text, _, _ = bytes.Cut(text[:n], []byte{0})
		if path = string(text); filepath.IsAbs(path) {
			return c.access, path
		}
	}
	from := "cwd"
	if c.folder != none && int32(r.args[c.folder]) != unix.AT_FDCWD {
		from = fmt.Sprint("fd/", int32(r.args[c.folder]))
	}
	folder, err := os.Readlink(fmt.Sprintf("/proc/%d/%s", r.thread, from))
	if err != nil {
		return Unseen, ""
	}
	return c.access, folder + "/" + path
}
