package proc

import (
	"os"
	"syscall"
)

func peakOf(state *os.ProcessState) int64 { return state.SysUsage().(*syscall.Rusage).Maxrss }
