package bench

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/benchrun/benchrun/family"
	"github.com/benchrun/benchrun/impls/cycle"
)

func BenchmarkCycle(b *testing.B) {
	cycleFamily(b, testing.Short()).Benchmark(b)
	if !testing.Short() {
		// YARN measured its tables by the throughput of a whole scheduler.
		tables := steadyRow("tables", cycle.TwoApps, 10_000, 5000, 1)
		family.Family[cycle.Stack]{Variants: cycle.Tables(), Workloads: []cycleRow{tables}}.Benchmark(b)
	}
}

type cycleRow = family.Workload[cycle.Stack]

func reportRate(b *testing.B, placementsPerOp int) {
	b.ReportMetric(float64(placementsPerOp)*float64(b.N)/b.Elapsed().Seconds(), "placements/s")
}

func cycleFamily(tb testing.TB, short bool) family.Family[cycle.Stack] {
	// The baseline takes too long over the large rows to be run beside each stack.
	model, err := cycle.Stacks.Find("rivals")
	must(tb, err)
	f := family.Family[cycle.Stack]{Variants: cycle.Stacks, Model: model}
	add := func(representative bool, row cycleRow, also ...family.Variant[cycle.Stack]) {
		if row.Also = also; !short || representative {
			f.Workloads = append(f.Workloads, row)
		}
	}
	add(true, steadyRow("two-apps", cycle.TwoApps, 10_000, 500, 1))
	add(false, steadyRow("two-apps", cycle.TwoApps, 10_000, 2000, 1))
	add(false, steadyRow("two-apps", cycle.TwoApps, 10_000, 5000, 1), cycle.Ablations...)
	add(false, steadyRow("two-apps", cycle.TwoApps, 10_000, 50_000, 1))
	add(false, steadyRow("many-apps", cycle.ManyApps, 50_000, 5000, 1), cycle.Ablations...)
	add(false, steadyRow("many-apps", cycle.ManyApps, 50_000, 50_000, 1))
	add(true, steadyRow("quota", cycle.UserQuota, 10_000, 5000, 1), cycle.Ablations...)
	// Releases come in waves here, so a cached sub-list survives most placements.
	add(false, steadyRow("waves", cycle.TwoApps, 10_000, 5000, 100))
	add(false, replayRow())
	return f
}

func replayRow() cycleRow {
	// The two sources get different names, so that their figures are never compared.
	name, trace := "op=replay-generated", func(_ testing.TB, rng *rand.Rand) cycle.Trace { return cycle.GenerateTrace(1500, 8000, rng) }
	if path := os.Getenv("BENCH_TRACE"); path != "" {
		name, trace = "op=replay-trace", func(tb testing.TB, _ *rand.Rand) cycle.Trace {
			t, err := cycle.ReadTrace(path)
			if err != nil {
				tb.Fatalf("BENCH_TRACE (give an absolute path): %v", err)
			}
			return t
		}
	}
	placed := 0
	row := family.Repeat(name, 1, func(tb testing.TB, stack cycle.Stack, rng *rand.Rand) func() int {
		return wholeReplay(tb, stack, trace(tb, rng).Replay(rng), &placed)
	})
	row.After = func(b *testing.B) { reportRate(b, placed) }
	return row
}

// steadyRow's operation is one wave of placements, with its releases.
func steadyRow(op string, shape func(nodes, pods int, rng *rand.Rand) cycle.Scenario, pods, nodes, wave int) cycleRow {
	name := fmt.Sprintf("op=%s/pods=%d/nodes=%d", op, pods, nodes)
	if wave > 1 {
		name += fmt.Sprint("/batch=", wave)
	}
	row := family.Repeat(name, checked, func(tb testing.TB, stack cycle.Stack, rng *rand.Rand) func() int {
		scenario := shape(nodes, pods, rng)
		scenario.Wave = wave
		s, err := cycle.New(stack, scenario)
		must(tb, err)
		return func() (digest int) {
			for range wave {
				p, err := s.Next()
				must(tb, err)
				digest = 31*digest + p.Pod<<16 + p.Node
			}
			return digest
		}
	})
	row.After = func(b *testing.B) { reportRate(b, wave) }
	return row
}

// wholeReplay's operation starts from an empty cluster and runs to the end.
func wholeReplay(tb testing.TB, stack cycle.Stack, scenario cycle.Scenario, placed *int) func() int {
	return func() int {
		s, err := cycle.New(stack, scenario)
		for *placed = -1; err == nil; *placed++ {
			_, err = s.Next()
		}
		if !errors.Is(err, cycle.ErrDone) {
			tb.Fatal(err)
		}
		if *placed == 0 {
			tb.Fatal("no pod fits any node: check the units of the trace's two lists")
		}
		return *placed
	}
}
