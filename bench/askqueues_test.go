package bench

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/benchrun/benchrun/impls/asks"
)

// An askMix describes a queue and the asks that arrive in it.
type askMix struct {
	n          int
	live       int // if set, all but this many are allocated
	priorities int32
	perSecond  int64 // asks that share a creation time; if negative, time runs backward
	unordered  bool  // creation times are random
	read       bool  // an operation ends by reading the first ask, so no design can put off ordering
}

// created is the creation time of the nth ask to arrive.
func (m *askMix) created(nth int64) int64 {
	if m.unordered {
		return int64(uint64(nth) * uint64(nth) * 0x9e3779b97f4a7c15 >> 24)
	}
	return nth / m.perSecond
}

func (m askMix) asks(rng *rand.Rand) []*asks.Ask {
	all := make([]*asks.Ask, m.n)
	for i := range all {
		all[i] = &asks.Ask{
			Key: "ask-" + strconv.Itoa(i), Tag: int32(i), Size: 1, Wanted: 1,
			Priority: rng.Int32N(m.priorities), Created: m.created(int64(i)),
		}
	}
	if m.live > 0 {
		for _, i := range rng.Perm(m.n)[m.live:] {
			all[i].Wanted, all[i].Allocated = 0, 1
		}
	}
	return all
}

// byPriority groups asks, highest priority first, which spares Restore most of its sort.
func (m askMix) byPriority(all []*asks.Ask) []*asks.Ask {
	groups := make([][]*asks.Ask, m.priorities)
	for _, a := range all {
		groups[a.Priority] = append(groups[a.Priority], a)
	}
	slices.Reverse(groups)
	return slices.Concat(groups...)
}

// A history is asks in order of arrival, in which one that was replaced comes
// again. It ages a population without a queue, so at one cost for all designs.
type history struct {
	mix     askMix
	arrived []*asks.Ask
}

// agingSteps is enough to replace nearly every ask that a script ever picks.
func (m askMix) agingSteps() int { return min(8*m.n, 2*scriptTurn) }

func (m askMix) history(all []*asks.Ask) *history {
	return &history{m, append(make([]*asks.Ask, 0, m.n+m.agingSteps()), all...)}
}

func (h *history) replace(a *asks.Ask) {
	a.Created, a.Wanted, a.Allocated = h.mix.created(int64(len(h.arrived))), 1, 0
	h.arrived = append(h.arrived, a)
}

// build returns the queue that the history leaves.
func (h *history) build(tb testing.TB, design asks.Constructor) *askBench {
	latest, seen := make([]*asks.Ask, 0, h.mix.n), make([]bool, h.mix.n)
	for _, a := range slices.Backward(h.arrived) {
		if !seen[a.Tag] {
			latest, seen[a.Tag] = append(latest, a), true
		}
	}
	slices.Reverse(latest)
	b := h.mix.build(tb, design, latest)
	b.all, b.arrivals = slices.Clone(h.arrived[:h.mix.n]), int64(len(h.arrived))
	return b
}

// An askBench is a prebuilt queue.
type askBench struct {
	*asks.Queue
	tb       testing.TB
	mix      askMix
	all      []*asks.Ask
	arrivals int64
	found    *asks.Ask
	stop     func(*asks.Ask) bool
}

func (m askMix) build(tb testing.TB, design asks.Constructor, all []*asks.Ask) *askBench {
	q, err := asks.Restore(design, m.byPriority(all))
	must(tb, err)
	b := &askBench{Queue: q, tb: tb, mix: m, all: all, arrivals: int64(m.n)}
	b.stop = func(a *asks.Ask) bool {
		b.found = a
		return false
	}
	return b
}

// allocateFirst is what a scheduling cycle does to the queue.
func (b *askBench) allocateFirst() (first *asks.Ask, digest int) {
	b.Walk(b.stop)
	must(b.tb, b.Allocate(b.found))
	return b.found, int(b.found.Tag) + int(b.TopPriority())
}

// replace removes an ask and adds it again as a new arrival.
func (b *askBench) replace(a *asks.Ask) {
	b.Remove(a.Key)
	a.Created, a.Wanted, a.Allocated = b.mix.created(b.arrivals), 1, 0
	b.arrivals++
	must(b.tb, b.Add(a))
}
