package cycle

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

// A Trace is a cluster's nodes and the pods that were submitted to it.
type Trace struct {
	Nodes []NodeSpec
	Pods  []TracePod
}

// A TracePod is what a trace records of a pod. Times are in seconds.
type TracePod struct {
	Name string
	Size
	Models           []string
	Priority         int32
	Created, Deleted int64
}

// Replay returns a scenario that submits each pod once, in order of creation.
// On its own clock a trace leaves the cluster almost empty, so pods arrive as
// fast as they are placed, and lifetimes keep only their order: they are spread
// so that up to half of the pods run at once. A trace has no applications,
// users or affinity, so those are drawn at random.
func (t Trace) Replay(rng *rand.Rand) Scenario {
	s := Scenario{Nodes: t.Nodes, Queues: 4, Apps: 40, Users: 10, Backlog: 1000, Wave: 1}
	pods := slices.Clone(t.Pods)
	slices.SortStableFunc(pods, func(a, b TracePod) int { return cmp.Compare(a.Created, b.Created) })
	lifetimes := make([]int64, len(pods))
	for i, p := range pods {
		lifetimes[i] = p.Deleted - p.Created
	}
	slices.Sort(lifetimes)
	for _, p := range pods {
		shorter, _ := slices.BinarySearch(lifetimes, p.Deleted-p.Created)
		s.Pods = append(s.Pods, PodSpec{
			Name: p.Name, Size: p.Size, Models: p.Models, Priority: p.Priority, Created: p.Created,
			App: rng.IntN(s.Apps), Stay: 1 + shorter,
		})
	}
	addAffinity(s.Pods, rng)
	return s
}

// weighted draws an index with the given relative odds.
func weighted(rng *rand.Rand, odds ...int) int {
	total := 0
	for _, o := range odds {
		total += o
	}
	i := 0
	for draw := rng.IntN(total); draw >= odds[i]; i++ {
		draw -= odds[i]
	}
	return i
}

// GenerateTrace makes a trace with a mix like openb's: a fifth of the nodes
// have no GPU, most pods want one GPU or a part of one, a few shapes cover most
// pods, and lifetimes run from seconds to days.
func GenerateTrace(nodeCount, podCount int, rng *rand.Rand) Trace {
	var t Trace
	kinds := []NodeSpec{
		{Size: Size{64_000, 256 << 10, 0}},
		{Size: Size{96_000, 512 << 10, 2000}, Model: "small"},
		{Size: Size{64_000, 256 << 10, 4000}, Model: "medium"},
		{Size: Size{96_000, 384 << 10, 8000}, Model: "large"},
	}
	for i := range nodeCount {
		node := kinds[weighted(rng, 20, 35, 5, 40)]
		node.Name = fmt.Sprintf("node-%04d", i)
		t.Nodes = append(t.Nodes, node)
	}
	var shapes [5][30]Size // no GPU, a part of one, one, a few, eight
	for class := range shapes {
		for i := range shapes[class] {
			gpus := []int64{0, 50 * (1 + rng.Int64N(19)), 1000, 2000 << rng.IntN(2), 8000}[class]
			cores := (2 + rng.Int64N(10)) * max(gpus/1000, 1)
			shapes[class][i] = Size{1000 * cores, (2 + rng.Int64N(3)) * cores << 10, gpus}
		}
	}
	popularity := rand.NewZipf(rng, 1.5, 1, uint64(len(shapes[0])-1))
	var now int64
	for i := range podCount {
		now += rng.Int64N(800)
		t.Pods = append(t.Pods, TracePod{
			Name: fmt.Sprintf("pod-%04d", i), Size: shapes[weighted(rng, 130, 380, 481, 4, 5)][popularity.Uint64()],
			Priority: int32(weighted(rng, 42, 1, 57)), Created: now, Deleted: now + int64(540*math.Exp(2*rng.NormFloat64())),
		})
	}
	return t
}
