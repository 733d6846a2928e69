package bench

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/benchrun/benchrun/family"
	"github.com/benchrun/benchrun/impls/nodes"
)

func BenchmarkNodes(b *testing.B) { nodeFamily(b, testing.Short()).Benchmark(b) }

func nodeFamily(tb testing.TB, short bool) family.Family[nodes.Constructor] {
	// The baseline takes too long over many reads to be run beside each variant.
	model, err := nodes.Variants.Find("cached")
	must(tb, err)
	f := family.Family[nodes.Constructor]{Variants: nodes.Variants, Model: model}
	add := func(op string, load nodeLoad, reads int, sizes []int, representative ...int) {
		for _, load.nodes = range sizes {
			if load.reads = reads; !short || slices.Contains(representative, load.nodes) {
				name := fmt.Sprintf("op=%s/nodes=%d/reads=%d", op, load.nodes, reads)
				f.Workloads = append(f.Workloads, family.Repeat(name, checked, load.workload))
			}
		}
	}
	sweep, middle := []int{100, 5000, 50_000}, []int{5000}
	full, subLists := []nodes.Kind{nodes.All}, []nodes.Kind{nodes.WithAffinity, nodes.WithRequiredAntiAffinity}
	nodeChurn := nodeLoad{write: (*nodeBench).swapNode, lists: full}
	podChurn := nodeLoad{write: (*nodeBench).restartPod, lists: subLists}
	add("list", nodeLoad{lists: full}, 10, sweep, 5000)
	add("sub-lists", nodeLoad{lists: subLists}, 10, middle)
	add("node-churn", nodeChurn, 1, sweep, 100, 5000)
	add("node-churn", nodeChurn, 10, middle)
	add("node-churn", nodeChurn, 100, []int{100, 5000}, 5000)
	add("node-churn", nodeChurn, 1000, middle)
	add("pod-churn", podChurn, 1, sweep, 5000)
	add("pod-churn", podChurn, 10, middle)
	add("pod-churn", podChurn, 100, []int{100, 5000})
	add("pod-churn", podChurn, 1000, middle)
	update := nodeLoad{write: (*nodeBench).updateNode, lists: append(full, subLists...)}
	add("node-update", update, 1, middle)
	add("node-update", update, 100, middle)
	nodeChurn.readers = 4
	add("concurrent/readers=4", nodeChurn, 100, []int{100, 5000}, 5000)
	// Hostile to dense and snapshot, which keep up lists that nobody reads.
	add("node-writes", nodeLoad{write: (*nodeBench).swapNode}, 0, middle)
	add("pod-writes", nodeLoad{write: (*nodeBench).restartPod}, 0, middle)
	return f
}

// A nodeLoad's operation is one write, if any, and then one session in which
// each reader fetches the lists reads times.
type nodeLoad struct {
	nodes, reads int
	write        func(*nodeBench)
	lists        []nodes.Kind
	readers      int // goroutines; 0 reads in the writer's
}

// A nodeBench is a cache with one pod to two nodes, of which one in ten has
// pod affinity and one in twenty required anti-affinity.
type nodeBench struct {
	cache    *nodes.Cache
	hosts    []string // nodes that take pods
	drained  []string // nodes that come and go
	absent   string
	pods     []nodes.Pod
	hostPick *script
	podPick  *script
}

func newNodeBench(design nodes.Constructor, size int, rng *rand.Rand) *nodeBench {
	b := &nodeBench{cache: nodes.New(design), absent: "node-spare", pods: make([]nodes.Pod, size/2)}
	for i := range size {
		name := "node-" + strconv.Itoa(i)
		b.cache.SetNode(name, nodes.Labels{Rack: int32(i / 10)})
		if i%2 == 0 {
			b.hosts = append(b.hosts, name)
		} else {
			b.drained = append(b.drained, name)
		}
	}
	b.hostPick, b.podPick = newScript(rng, size/2), newScript(rng, size/2)
	for i := range b.pods {
		terms := [20]nodes.Terms{nodes.PodAffinity, nodes.RequiredAntiAffinity}[i%20]
		b.pods[i] = nodes.Pod{Key: "pod-" + strconv.Itoa(i), Node: b.hosts[i], Terms: terms}
		b.cache.SetPod(&b.pods[i])
	}
	return b
}

// swapNode has one node leave and another join.
func (b *nodeBench) swapNode() {
	leaving := &b.drained[b.hostPick.next()]
	b.cache.RemoveNode(*leaving)
	b.cache.SetNode(b.absent, nodes.Labels{Rack: 1})
	*leaving, b.absent = b.absent, *leaving
}

// restartPod ends a pod and starts its successor on the same node.
func (b *nodeBench) restartPod() {
	p := &b.pods[b.podPick.next()]
	b.cache.RemovePod(p.Key)
	b.cache.SetPod(p)
}

func (b *nodeBench) updateNode() { b.cache.SetNode(b.hosts[b.hostPick.next()], nodes.Labels{Rack: 1}) }

// reader returns a session that reads a label of every node that it fetches, as a predicate does.
func (l nodeLoad) reader(seen *int) func(nodes.View) {
	return func(v nodes.View) {
		total := 0
		for range l.reads {
			for _, list := range l.lists {
				total += sumRacks(v.List(list))
			}
		}
		*seen += total
	}
}

func sumRacks(list []*nodes.Node) (sum int) {
	for _, n := range list {
		sum += int(n.Rack)
	}
	return sum
}

func (l nodeLoad) workload(tb testing.TB, design nodes.Constructor, rng *rand.Rand) func() int {
	b := newNodeBench(design, l.nodes, rng)
	seen := make([]int, max(l.readers, 1))
	session := l.reader(&seen[0])
	read := func() { b.cache.Read(session) }
	if l.readers > 0 {
		read = l.startReaders(tb, b.cache, seen)
	}
	return func() int {
		if l.write != nil {
			l.write(b)
		}
		if l.reads > 0 {
			read()
		}
		return seen[0]
	}
}

// startReaders returns a function that lets all the readers go at once, as
// parallel preemption checks do, and waits for them.
func (l nodeLoad) startReaders(tb testing.TB, cache *nodes.Cache, seen []int) func() {
	var round sync.WaitGroup
	starts := make([]chan struct{}, l.readers)
	for i := range starts {
		starts[i] = make(chan struct{}, 1)
		tb.Cleanup(func() { close(starts[i]) })
		go func() {
			session := l.reader(&seen[i])
			for range starts[i] {
				cache.Read(session)
				round.Done()
			}
		}()
	}
	return func() {
		round.Add(len(starts))
		for _, start := range starts {
			start <- struct{}{}
		}
		round.Wait()
	}
}
