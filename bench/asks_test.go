package bench

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/benchrun/benchrun/family"
	"github.com/benchrun/benchrun/impls/asks"
)

func BenchmarkAsks(b *testing.B) { askFamily(b, testing.Short()).Benchmark(b) }

type askWorkload = func(testing.TB, asks.Constructor, *rand.Rand) func() int

func askFamily(tb testing.TB, short bool) family.Family[asks.Constructor] {
	// The baseline takes too long over the large rows to be run beside each variant.
	model, err := asks.Variants.Find("btree")
	must(tb, err)
	f := family.Family[asks.Constructor]{Variants: asks.Variants, Model: model}
	add := func(name string, w func(askMix) askWorkload, mix askMix, sizes []int, representative ...int) {
		for _, mix.n = range sizes {
			if !short || slices.Contains(representative, mix.n) {
				f.Workloads = append(f.Workloads, family.Repeat(fmt.Sprintf(name, mix.n), checked, w(mix)))
			}
		}
	}
	prebuilt, bulk := []int{10, 1000, 100_000}, []int{100, 2000}
	usual := askMix{priorities: 4, perSecond: 8}
	add("op=walk/n=%d", walkAsks, usual, prebuilt, 10, 1000)
	add("op=walk-live/live=10/n=%d", walkAsks, askMix{priorities: 4, perSecond: 8, live: 10}, []int{100_000}, 100_000)
	add("op=allocate/n=%d", allocateAsks, usual, prebuilt, 1000)
	add("op=top/n=%d", topAsks, usual, prebuilt)
	add("op=replace/n=%d", replaceAsks, usual, prebuilt, 1000)
	add("op=replace-unordered/n=%d", replaceAsks, askMix{priorities: 4, unordered: true}, []int{1000, 100_000})
	add("op=churn/n=%d", churnAsks, usual, prebuilt, 1000)
	add("op=ties/n=%d", churnAsks, askMix{priorities: 1, perSecond: 1 << 62}, prebuilt, 1000)
	add("op=load/n=%d", loadAsks, usual, bulk, 2000)
	add("op=drain/n=%d", drainAsks, usual, bulk, 2000)
	// Hostile to bitmap.
	add("op=many-priorities/n=%d", churnAsks, askMix{priorities: 1000, perSecond: 8}, []int{1000})
	add("op=load-reversed/n=%d", loadAsks, askMix{priorities: 1, perSecond: -1, read: true}, []int{2000})
	add("op=load-read/n=%d", loadAsks, askMix{priorities: 4, perSecond: 8, read: true}, []int{2000})
	add("op=replace-read/n=%d", replaceAsks, askMix{priorities: 4, unordered: true, read: true}, []int{1000})
	add("op=walk-changed/n=%d", walkChangedAsks, usual, []int{1000})
	return f
}

// walkAsks visits every pending ask.
func walkAsks(m askMix) askWorkload {
	return func(tb testing.TB, design asks.Constructor, rng *rand.Rand) func() int {
		q := m.build(tb, design, m.asks(rng))
		var digest int
		visit := func(a *asks.Ask) bool {
			digest += int(a.Tag)
			return true
		}
		return func() int {
			q.Walk(visit)
			return digest
		}
	}
}

// walkChangedAsks allocates a random ask, visits the others and deallocates it.
func walkChangedAsks(m askMix) askWorkload {
	return func(tb testing.TB, design asks.Constructor, rng *rand.Rand) func() int {
		q, picks := m.build(tb, design, m.asks(rng)), newScript(rng, m.n)
		var digest int
		visit := func(a *asks.Ask) bool {
			digest += int(a.Tag)
			return true
		}
		return func() int {
			a := q.all[picks.next()]
			must(tb, q.Allocate(a))
			q.Walk(visit)
			must(tb, q.Deallocate(a))
			return digest
		}
	}
}

// allocateAsks allocates a random ask and deallocates it.
func allocateAsks(m askMix) askWorkload {
	return func(tb testing.TB, design asks.Constructor, rng *rand.Rand) func() int {
		q, picks := m.build(tb, design, m.asks(rng)), newScript(rng, m.n)
		return func() int {
			a := q.all[picks.next()]
			must(tb, q.Allocate(a))
			must(tb, q.Deallocate(a))
			return int(a.Tag)
		}
	}
}

// topAsks allocates an ask of the top priority, reads the new top and undoes it.
func topAsks(m askMix) askWorkload {
	return func(tb testing.TB, design asks.Constructor, rng *rand.Rand) func() int {
		q := m.build(tb, design, m.asks(rng))
		first := q.all[slices.IndexFunc(q.all, func(a *asks.Ask) bool { return a.Priority == q.TopPriority() })]
		return func() int {
			must(tb, q.Allocate(first))
			top := q.TopPriority()
			must(tb, q.Deallocate(first))
			return int(top)
		}
	}
}

// replaceAsks removes a random ask and adds a new one.
func replaceAsks(m askMix) askWorkload {
	return func(tb testing.TB, design asks.Constructor, rng *rand.Rand) func() int {
		all, picks := m.asks(rng), newScript(rng, m.n)
		past := m.history(all)
		for range m.agingSteps() {
			past.replace(all[picks.next()])
		}
		q := past.build(tb, design)
		return func() int {
			a := q.all[picks.next()]
			if q.replace(a); m.read {
				q.Walk(q.stop)
			}
			return int(a.Tag) + int(a.Created)
		}
	}
}

// churnAsks keeps the front half of the queue allocated: a random allocated
// ask ends, a new one arrives, and the first pending one is allocated.
func churnAsks(m askMix) askWorkload {
	return func(tb testing.TB, design asks.Constructor, rng *rand.Rand) func() int {
		all := m.asks(rng)
		ordered := m.byPriority(all)
		running := ordered[:m.n/2]
		for _, a := range running {
			a.Wanted, a.Allocated = 0, 1
		}
		past, picks := m.history(all), newScript(rng, len(running))
		past.churn(running, ordered[m.n/2:], picks)
		q := past.build(tb, design)
		return func() (digest int) {
			slot := &running[picks.next()]
			q.replace(*slot)
			*slot, digest = q.allocateFirst()
			return digest
		}
	}
}

// churn does what churnAsks times, with a first-in, first-out line for each priority.
func (h *history) churn(running, pending []*asks.Ask, picks *script) {
	lines, top := make([][]*asks.Ask, h.mix.priorities), int32(0)
	join := func(a *asks.Ask) { lines[a.Priority], top = append(lines[a.Priority], a), max(top, a.Priority) }
	for _, a := range pending {
		join(a)
	}
	for range h.mix.agingSteps() {
		slot := &running[picks.next()]
		h.replace(*slot)
		join(*slot)
		for len(lines[top]) == 0 {
			top--
		}
		*slot, lines[top] = lines[top][0], lines[top][1:]
		(*slot).Wanted, (*slot).Allocated = 0, 1
	}
}

// loadAsks empties the queue and adds n asks one by one.
func loadAsks(m askMix) askWorkload {
	return func(tb testing.TB, design asks.Constructor, rng *rand.Rand) func() int {
		q := m.build(tb, design, m.asks(rng))
		return func() int {
			q.Remove("")
			for _, a := range q.all {
				must(tb, q.Add(a))
			}
			if m.read {
				q.Walk(q.stop)
			}
			return int(q.TopPriority())
		}
	}
}

// drainAsks allocates all n asks from the front, then gives them back in one call.
func drainAsks(m askMix) askWorkload {
	return func(tb testing.TB, design asks.Constructor, rng *rand.Rand) func() int {
		q, drained := m.build(tb, design, m.asks(rng)), make([]*asks.Ask, m.n)
		return func() (digest int) {
			for i := range drained {
				var seen int
				drained[i], seen = q.allocateFirst()
				digest += i * seen
			}
			must(tb, q.Deallocate(drained...))
			return digest
		}
	}
}
