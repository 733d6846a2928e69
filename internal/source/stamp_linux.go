package source

import (
	"io/fs"
	"syscall"
)

// changeTime catches writers that put the modification time back, as cp -p does.
func changeTime(info fs.FileInfo) int64 {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return stat.Ctim.Nano()
	}
	return 0
}
