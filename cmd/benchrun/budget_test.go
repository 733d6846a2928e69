package main

import (
	"testing"

	"github.com/benchrun/benchrun/internal/compare"
)

func TestSlowBenchmarksEndWithinTheBudget(t *testing.T) {
	t.Parallel()
	p := newRepo(t, spinner+workBenchmark+`
-- slow_test.go --
package m

import (
	"testing"
	"time"
)

func BenchmarkSlowOperation(b *testing.B) {
	for range b.N {
		time.Sleep(Cost * 200 * time.Millisecond)
	}
}

func BenchmarkSlowSetUp(b *testing.B) {
	time.Sleep(300 * time.Millisecond)
	BenchmarkWork(b)
}
`)
	p.replace("m.go", "Cost = 1", "Cost = 2")
	p.quick("compare", "-budget=1ms").wantExit(2).wantText("-budget")
	// How much fits depends on the machine. No answer may be a wrong one.
	r := p.quick("compare", "-budget=8s", "-bench=Slow")
	for _, row := range r.Rows {
		if wrong := row.Verdict == compare.Better || row.Verdict == compare.Same && row.Benchmark == "SlowOperation"; wrong && row.Unit == "ns/op" || row.Verdict == compare.Failed {
			t.Errorf("%s is %s in %s", row.Benchmark, row.Verdict, row.Unit)
		}
	}
	if r.exit != 0 {
		r.wantText("-budget")
	}
}

func TestABenchmarkTooSlowToRunOnceLeavesTheOthersTheirShare(t *testing.T) {
	t.Parallel()
	p := newRepo(t, spinner+workBenchmark+`
-- endless_test.go --
package m

import (
	"testing"
	"time"
)

func BenchmarkSizes(b *testing.B) {
	b.Run("small", BenchmarkWork)
	b.Run("huge", func(*testing.B) { time.Sleep(Cost / 4 * time.Hour) })
	b.Run("after", BenchmarkWork)
}
`)
	p.replace("m.go", "Cost = 1", "Cost = 4")
	// This fills the caches, so that the budget is not spent on builds.
	p.quick("gate", "-bench=Work").wantExit(exitGateFailed)
	r := p.quick("gate", "-budget=30s").wantExit(exitGateFailed).wantText("no room", "Sizes/huge, Sizes/after: the run ended before a sample was taken; raise -budget")
	r.wantValues("Work", "cost/op", 1, 4)
	r.wantValues("Sizes/small", "cost/op", 1, 4)
	for _, name := range []string{"Sizes/huge", "Sizes/after"} {
		r.wantVerdict(name, "ns/op", compare.Unclear)
	}
	p.wantNoProcess()
}

func TestEndlessSubBenchmarksAreRefused(t *testing.T) {
	t.Parallel()
	newModule(t, `
-- m_test.go --
package m

import "testing"

func BenchmarkEndless(b *testing.B) {
	for {
		b.Run("", func(*testing.B) {})
	}
}
`).quick("run", "-cpu=1").wantExit(exitError).wantText("more than the 50000", "-bench")
}
