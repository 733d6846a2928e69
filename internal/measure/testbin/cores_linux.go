package testbin

import (
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// allowedCores lists the cores that this process may use, last first, since core 0 takes most interrupts.
var allowedCores = sync.OnceValue(func() []int {
	var set unix.CPUSet
	if unix.SchedGetaffinity(0, &set) != nil {
		return nil
	}
	var cores []int
	for core := int(unsafe.Sizeof(set))*8 - 1; core >= 0; core-- {
		if set.IsSet(core) {
			cores = append(cores, core)
		}
	}
	return cores
})
