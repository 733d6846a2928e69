package experiment

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/measure/worker"
	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

// Retained memory is the growth of the live heap in one untimed call, after a shorter one that fills
// caches and pools. Most benchmarks are level at once. One that still grows is tried at the next
// stage, and what grows at the last, where the first call is as long as go test's run, is retained.

// stages are the N of the measured call, in runs of go test's length.
var stages = []float64{0.05, 0.4, 2.5}

const (
	warmPart = 0.4
	// mostRetained ends the stages early, before a large leak takes the machine's memory.
	mostRetained = 512 << 20
	// earlyStrays is growth that is not worth another stage.
	earlyStrays = 2 << 10
)

var liveHeap = record.Regime{Method: record.LiveHeap}

// noteAllocation has retained memory measured once a full-length round shows that a side allocates.
func (e *Experiment) noteAllocation(v *Visit, results []worker.Result) {
	followable := !slices.ContainsFunc(e.Sides, func(s *Side) bool {
		_, ownUnit := record.Sample{Values: s.cost.Seen.Values}.Value(metric.Retained)
		return s.cost.Fixed > 0 || s.cost.Seen.Window == nil || ownUnit
	})
	allocates := slices.ContainsFunc(results, func(r worker.Result) bool { return r.Value(metric.Bytes) >= metric.Retained.Floor() })
	excluded := !slices.ContainsFunc(e.Run.Policies(), func(p *record.Policy) bool { return !p.Excludes(e.Group, metric.Retained) })
	if v.Regime.Length == record.Full && followable && allocates && !excluded && !e.unfollowed && e.Iterations != 1 {
		for _, s := range e.Sides {
			s.Entry.Retention = true
		}
	}
}

// reviewRetention asks for one round of each side, and then for those that would settle a difference.
func (e *Experiment) reviewRetention(table *compare.Table) {
	if !e.idle(Retention) || e.unfollowed || slices.ContainsFunc(e.Sides, func(s *Side) bool { return !s.Entry.Retention }) {
		return
	}
	e.askFirst(Retention, 1)
	for _, q := range table.Questions() {
		if rounds := compare.FewestRounds - q.Rounds; q.Unit == metric.Retained {
			if q.Rounds == 0 {
				rounds = 1
			}
			e.ask(Retention, rounds, e.sideOf(q.Base), e.sideOf(q.Head))
		}
	}
}

// retentionSizes are equal where the sides are near, so that what both pile up grows in the same steps.
func (v *Visit) retentionSizes(stage int) []int {
	sizes, kept := make([]int, len(v.costs)), 1.0
	for _, c := range v.costs {
		kept = max(kept, c.kept)
	}
	for i, c := range v.costs {
		n := float64(v.size(c, record.Full)) * stages[stage]
		if v.Iterations > 0 {
			n /= stages[len(stages)-1] // a benchmark may depend on a -benchtime of Nx
		}
		sizes[i] = int(max(2, min(n, mostRetained/kept, mostOps)))
	}
	return v.level(sizes, 2)
}

// follow makes each side's two calls, and gives it the growth in the second as its result.
func (v *Visit) follow(do Do) error {
	for side, n := range v.retentionSizes(v.stage) {
		c := v.costs[side]
		request := worker.Request{N: n, Edge: c.Seen.Window.Main, OpNanos: c.PerOp}
		warm, r, err := request.Followed(max(1, int(warmPart*float64(n))), func(r worker.Request) (worker.Result, error) { return do.one(side, r) })
		if err != nil {
			return err
		}
		v.Results[side] = worker.Result{N: r.N, Heap: r.Heap}
		if r.Heap != nil && warm.Heap != nil {
			v.Results[side].Values = []record.Value{{Unit: metric.Retained, Amount: r.Heap.Growth(warm.Heap) / float64(r.N)}}
		}
	}
	return nil
}

func (v *Visit) retentionCost() (sum time.Duration) {
	for i, n := range v.retentionSizes(v.stage) {
		sum += v.costs[i].of(n) + v.costs[i].of(int(warmPart*float64(n)))
	}
	return sum
}

// observeRetention records a round, unless a side may still grow and there is a longer stage to try.
func (e *Experiment) observeRetention(v *Visit) error {
	above := func(r worker.Result, strays float64) bool {
		kept := r.Value(metric.Retained)
		return kept >= metric.Retained.Floor() && kept*float64(r.N) > strays
	}
	for i, s := range v.Sides {
		v.costs[i].kept = v.Results[i].Value(metric.Retained)
		s.cost.kept = v.costs[i].kept
	}
	for next := v.stage + 1; next < len(stages); next++ {
		for i, n := range v.retentionSizes(next) {
			if r := v.Results[i]; (above(r, earlyStrays) || r.Missed()) && n >= 2*r.N {
				e.stage = next
				return nil
			}
		}
	}
	if e.misses < worker.MostMisses && slices.ContainsFunc(v.Results, worker.Result.Missed) {
		e.misses++
		return nil
	}
	for i, s := range v.Sides {
		r := v.Results[i]
		if !above(r, metric.Retained.Strays()) {
			r.Values = []record.Value{{Unit: metric.Retained}}
		}
		if err := e.Record(e.Group, s.Entry, sampleOf(r, liveHeap, e.round)); err != nil {
			return err
		}
	}
	e.round++
	return nil
}

// giveUpRetention answers a failure that go test, whose run is shorter, need not meet.
func (e *Experiment) giveUpRetention(s *Side, f *worker.Failure) {
	why, _, _ := strings.Cut(f.Output, "\n")
	e.Group.Note("retained memory could not be measured, since a longer run of " + cmp.Or(s.Entry.Side, "it") + " failed: " + why)
	e.unfollowed, e.owed[Retention] = true, nil
	// Where the heap was seen to grow, the row stays and lacks its evidence.
	for _, s := range e.Sides {
		s.Entry.Retention = e.stage > 0
	}
}
