package measure

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// ThisMachine looks at the one that benchrun runs on.
func ThisMachine() Machine {
	var set unix.CPUSet
	if unix.SchedGetaffinity(0, &set) != nil {
		return portableMachine("this system cannot keep a thread on one core")
	}
	var allowed []int
	for core := range int(unsafe.Sizeof(set)) * 8 {
		if set.IsSet(core) {
			allowed = append(allowed, core)
		}
	}
	m := portableMachine("")
	m.Cores, m.Safe = rankCores(os.DirFS("/sys/devices/system/cpu"), allowed)
	m.Safe = min(m.Safe, runtime.GOMAXPROCS(0))
	info, _ := os.ReadFile("/proc/meminfo") // without it, memory is no limit
	if _, free, ok := strings.Cut(string(info), "MemAvailable:"); ok {
		_, _ = fmt.Sscan(free, &m.Memory)
		m.Memory <<= 10
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if ticks(threadCPU) {
		m.NoSharing = "this system's CPU clock moves in ticks, which are too coarse to time a sample"
	}
	m.Slice = slice
	return m
}

// rankCores puts first one thread of each fast physical core, and says how many those are.
func rankCores(sys fs.FS, allowed []int) (cores []int, safe int) {
	read := func(core int, name string) string {
		text, _ := fs.ReadFile(sys, fmt.Sprintf("cpu%d/%s", core, name)) // where the kernel does not say, cores are alike
		return strings.TrimSpace(string(text))
	}
	speeds := map[int]int{}
	for _, core := range allowed {
		var speed int
		_, _ = fmt.Sscan(cmp.Or(read(core, "cpufreq/cpuinfo_max_freq"), read(core, "cpu_capacity")), &speed)
		speeds[core] = speed
	}
	// Core 0 takes most interrupts.
	allowed = slices.SortedFunc(slices.Values(allowed), func(a, b int) int { return cmp.Or(speeds[b]-speeds[a], b-a) })
	var spare []int
	taken := map[string]bool{}
	for _, core := range allowed {
		physical := cmp.Or(read(core, "topology/thread_siblings_list"), fmt.Sprint(core))
		// Fast cores differ by a few percent among themselves, and efficiency cores by far more.
		if taken[physical] || speeds[core] < speeds[allowed[0]]/100*85 {
			spare = append(spare, core)
		} else {
			cores, taken[physical] = append(cores, core), true
		}
	}
	return append(cores, spare...), len(cores)
}

func threadCPU() time.Duration {
	var t unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &t) // a clock that stands still ticks too
	return time.Duration(t.Nano())
}

// ticks reports whether a clock stays where it is for most readings.
func ticks(clock func() time.Duration) bool {
	const readings = 50
	moves := 0
	for i, before := 0, clock(); i < readings; i++ {
		if now := clock(); now != before {
			moves, before = moves+1, now
		}
	}
	return moves < readings/10
}

// slice wakes a thread on the core after every turn, which makes the kernel choose anew what runs there.
// Left alone, it chooses only at its timer's tick, every 4 ms, whatever slice sched_setattr asks for.
func slice(core int, turn time.Duration) (stop func()) {
	var stopped atomic.Bool
	go func() {
		runtime.LockOSThread() // for good, so that the pinned thread ends with this
		var one unix.CPUSet
		one.Set(core)
		for err := unix.SchedSetaffinity(0, &one); err == nil && !stopped.Load(); {
			_ = unix.Nanosleep(new(unix.NsecToTimespec(int64(turn))), nil)
		}
	}()
	return func() { stopped.Store(true) }
}
