package bench

import (
	"math/rand/v2"
	"testing"

	"github.com/benchrun/benchrun/family"
	"github.com/benchrun/benchrun/impls/asks"
	"github.com/benchrun/benchrun/impls/headroom"
	"github.com/benchrun/benchrun/impls/nodes"
	"github.com/benchrun/benchrun/impls/resources"
)

// The representative rows between them use every kind of state.
func TestVariantsGetTheSameWork(t *testing.T) {
	t.Run("Asks", askFamily(t, true).Test)
	t.Run("Resources", resourceFamily(true).Test)
	t.Run("Nodes", nodeFamily(t, true).Test)
	t.Run("Headroom", headroomFamily(true).Test)
	t.Run("Cycle", cycleFamily(t, true).Test)
}

func checkAllocations[F any](t *testing.T, variants family.List[F], ours string, workloads ...func(testing.TB, F, *rand.Rand) func() int) {
	design, err := variants.Find(ours)
	must(t, err)
	for i, setUp := range workloads {
		operation := setUp(t, design, rand.New(rand.NewPCG(1, 0)))
		// The average is rounded down, so a buffer that grows once does not count.
		if allocs := testing.AllocsPerRun(50, func() { operation() }); allocs != 0 {
			t.Errorf("%s allocates %v times an operation in workload %d", ours, allocs, i)
		}
	}
}

func TestOurDesignsDoNotAllocate(t *testing.T) {
	mix := askMix{n: 1000, priorities: 4, perSecond: 8}
	checkAllocations(t, asks.Variants, "bitmap", walkAsks(mix), replaceAsks(mix), churnAsks(mix), loadAsks(mix), drainAsks(mix))
	checkAllocations(t, resources.Variants, "flat", resourceWorkload(8, fitting(resources.Table.FitIn, false, asksPerRoom)),
		resourceWorkload(32, arithmetic(resources.Table.Add, false, batch)), resourceWorkload(8, shares(batch)), resourceWorkload(2, parsing))
	checkAllocations(t, nodes.Variants, "dense",
		nodeLoad{nodes: 5000, reads: 1, write: (*nodeBench).swapNode, lists: []nodes.Kind{nodes.All}}.workload,
		nodeLoad{nodes: 5000, reads: 1, write: (*nodeBench).restartPod, lists: []nodes.Kind{nodes.WithAffinity}}.workload)
	checkAllocations(t, headroom.Variants, "watch", headroomLoad{asks: 10_000, shapes: 100, releases: 10}.workload,
		headroomLoad{asks: 10_000, shapes: 100, releases: 100, limit: queueBinds, draw: lopsided}.workload)
}
