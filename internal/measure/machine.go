package measure

import (
	"math"
	"runtime"
	"time"
)

// Machine is what there is to measure on.
type Machine struct {
	// Cores lists those that this process may use, best first. The first Safe of them
	// are fast, share no physical core, and fit within any CPU quota.
	Cores []int
	Safe  int
	// Memory is how many bytes are free.
	Memory int64
	// NoSharing, if set, says why sides cannot share a core here.
	NoSharing string
	// Slice has the threads on a core take turns of about that length, until it is stopped. It is set if NoSharing is not.
	Slice func(core int, turn time.Duration) (stop func())
}

// portableMachine is all that is known where threads cannot be pinned.
func portableMachine(why string) Machine {
	m := Machine{Safe: runtime.GOMAXPROCS(0), Memory: math.MaxInt64, NoSharing: why}
	for core := range m.Safe {
		m.Cores = append(m.Cores, core)
	}
	return m
}
