package measure

import (
	"fmt"
	"slices"
	"testing"
	"testing/fstest"
	"time"
)

func TestFastCoresComeFirstAndShareNoPhysicalCore(t *testing.T) {
	sys := fstest.MapFS{}
	// Two fast cores of two threads each, then two efficiency cores.
	for core, c := range [][2]string{{"0-1", "5000000"}, {"0-1", "5000000"}, {"2-3", "5200000"}, {"2-3", "5200000"}, {"4", "3800000"}, {"5", "3800000"}} {
		sys[fmt.Sprintf("cpu%d/topology/thread_siblings_list", core)] = &fstest.MapFile{Data: []byte(c[0] + "\n")}
		sys[fmt.Sprintf("cpu%d/cpufreq/cpuinfo_max_freq", core)] = &fstest.MapFile{Data: []byte(c[1] + "\n")}
	}
	if cores, safe := rankCores(sys, []int{0, 1, 2, 3, 4, 5}); !slices.Equal(cores, []int{3, 1, 2, 0, 5, 4}) || safe != 2 {
		t.Errorf("got %v, of which %d are safe", cores, safe)
	}
	if cores, safe := rankCores(fstest.MapFS{}, []int{2, 5}); len(cores) != 2 || safe != 2 {
		t.Errorf("with nothing known, got %v, of which %d are safe", cores, safe)
	}
}

func TestAClockThatMovesInTicksIsKnown(t *testing.T) {
	for step, want := range map[time.Duration]bool{time.Nanosecond: false, 10 * time.Millisecond: true} {
		var now time.Duration
		if got := ticks(func() time.Duration { now += time.Microsecond; return now.Truncate(step) }); got != want {
			t.Errorf("a step of %v: got %t", step, got)
		}
	}
}
