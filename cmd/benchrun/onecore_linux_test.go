package main

import (
	"runtime"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/benchrun/benchrun/internal/compare"
)

func TestAMachineWithOneCore(t *testing.T) {
	t.Parallel()
	p := newRepo(t, spinner+strings.Replace(variantBenchmarks, "Spin(n)", "Spin(n * Cost)", 1))
	p.replace("m.go", "Cost = 1", "Cost = 16")
	// A child inherits the affinity of the thread that starts it. This thread ends with the test.
	runtime.LockOSThread()
	var allowed, one unix.CPUSet
	if err := unix.SchedGetaffinity(0, &allowed); err != nil {
		t.Fatal(err)
	}
	for core := 0; one.Count() == 0; core++ {
		if allowed.IsSet(core) {
			one.Set(core)
		}
	}
	if err := unix.SchedSetaffinity(0, &one); err != nil {
		t.Fatal(err)
	}
	p.quick("compare", onTheClock, "-bench=Slow", "-out=../out").wantExit(0).wantVerdict("Slow", "ns/op", compare.Worse)
	if saved := p.read("../out/run.json"); !strings.Contains(saved, `"cores": 1`) {
		t.Errorf("the run had more than one core:\n%s", saved)
	}
}
