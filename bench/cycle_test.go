package bench

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/benchrun/benchrun/impls"
	"github.com/benchrun/benchrun/impls/cycle"
)

func BenchmarkCycle(b *testing.B) {
	placed := 0
	run(b, cycleRows(&placed), func(b *testing.B) {
		b.ReportMetric(float64(placed)*float64(b.N)/b.Elapsed().Seconds(), "placements/s")
	})
}

// cycleRows has each operation leave its number of placements in placed.
func cycleRows(placed *int) (rows []row[cycle.Stack]) {
	type shape = func(nodes, pods int, rng *rand.Rand) cycle.Scenario
	add := func(op string, short bool, stacks impls.List[cycle.Stack], scenario shape, pods, nodes, wave int) {
		name := fmt.Sprintf("op=%s/pods=%d/nodes=%d", op, pods, nodes)
		if wave > 1 {
			name += fmt.Sprint("/batch=", wave)
		}
		rows = append(rows, row[cycle.Stack]{name: name, short: short, variants: stacks, workload: func(tb testing.TB, stack cycle.Stack, rng *rand.Rand) func() int {
			s := scenario(nodes, pods, rng)
			s.Wave, *placed = wave, wave
			return steadyCycle(tb, stack, s)
		}})
	}
	ablated := slices.Concat(cycle.Stacks, cycle.Ablations)
	add("two-apps", true, cycle.Stacks, cycle.TwoApps, 10_000, 500, 1)
	add("two-apps", false, cycle.Stacks, cycle.TwoApps, 10_000, 2000, 1)
	add("two-apps", false, ablated, cycle.TwoApps, 10_000, 5000, 1)
	add("two-apps", false, cycle.Stacks, cycle.TwoApps, 10_000, 50_000, 1)
	add("many-apps", false, ablated, cycle.ManyApps, 50_000, 5000, 1)
	add("many-apps", false, cycle.Stacks, cycle.ManyApps, 50_000, 50_000, 1)
	add("quota", true, ablated, cycle.UserQuota, 10_000, 5000, 1)
	add("tables", false, cycle.Tables(), cycle.TwoApps, 10_000, 5000, 1)
	// Releases come in waves here, so a cached sub-list survives most placements.
	add("waves", false, cycle.Stacks, cycle.TwoApps, 10_000, 5000, 100)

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
	return append(rows, row[cycle.Stack]{name: name, cold: true, variants: cycle.Stacks, workload: func(tb testing.TB, stack cycle.Stack, rng *rand.Rand) func() int {
		return wholeReplay(tb, stack, trace(tb, rng).Replay(rng), placed)
	}})
}

// steadyCycle's operation is one wave of placements, with its releases.
func steadyCycle(tb testing.TB, stack cycle.Stack, scenario cycle.Scenario) func() int {
	s, err := cycle.New(stack, scenario)
	must(tb, err)
	return func() (digest int) {
		for range scenario.Wave {
			p, err := s.Next()
			must(tb, err)
			digest = 31*digest + p.Pod<<16 + p.Node
		}
		return digest
	}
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
