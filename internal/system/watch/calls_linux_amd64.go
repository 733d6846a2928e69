package watch

import "golang.org/x/sys/unix"

const nativeArch = unix.AUDIT_ARCH_X86_64

var olderCalls = map[uint32]call{
	unix.SYS_OPEN: byPath, unix.SYS_STAT: byPath, unix.SYS_LSTAT: byPath, unix.SYS_ACCESS: byPath, unix.SYS_READLINK: byPath,
	unix.SYS_LINK: byPath, unix.SYS_RENAME: byPath, unix.SYS_UNLINK: byPath, unix.SYS_RMDIR: byPath, unix.SYS_MKDIR: byPath,
	unix.SYS_GETDENTS: {List, 0, none},
}
