package experiment

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/measure/worker"
	"github.com/benchrun/benchrun/internal/record"
)

const profileTime = 60 * time.Millisecond

// Make makes the visit's calls, and keeps what came of them.
func (v *Visit) Make(do Do) {
	v.Results = make([]worker.Result, len(v.Sides))
	random := rand.New(rand.NewPCG(v.Run.Seed, v.draw))
	order := v.order()
	switch {
	case v.Kind == Calibration && v.commands():
		for side := 0; side < len(v.Sides) && v.Err == nil; side++ {
			v.costs[side], v.Err = v.calibrateCommand(side, do)
		}
	case v.Kind == Retention:
		v.Err = v.follow(do)
	case v.Kind == Calibration:
		for side := 0; side < len(v.Sides) && v.Err == nil; side++ {
			// Equal work has an equal cost.
			if v.costs[side] = v.costs[0]; side == 0 || v.Regime.Length != record.Check {
				v.costs[side], v.Err = v.calibrate(side, do)
			}
		}
	case v.Kind == Profile:
		c := v.costs[0]
		_, v.Err = do.one(0, worker.Request{N: c.OpsIn(profileTime), Edge: c.Seen.Window.First, Profile: record.CPU, Path: v.Path})
	case v.batches() > 1:
		v.Err = v.alternate(do, order)
	case v.Regime.Method == record.Shared:
		v.Err = v.sample(do, v.sizes(random), order)
	default:
		sizes := v.sizes(random)
		for i := 0; i < len(order) && v.Err == nil; i++ {
			v.Err = v.sample(do, sizes, order[i:i+1])
		}
	}
}

// order is who goes first. Each pair of rounds has a random order and then its reverse, so a steady drift cancels.
func (v *Visit) order() []int {
	order := rand.New(rand.NewPCG(v.draw/2, v.Run.Seed)).Perm(len(v.Sides))
	if v.draw%2 == 1 {
		slices.Reverse(order)
	}
	return order
}

// sizes gives each side the same time, as go test does, so that they share the whole of it. Sides that are close get one N.
func (v *Visit) sizes(random *rand.Rand) []int {
	near, scale := 1.25, 1.05 // go test runs for at least its benchtime
	if v.Regime.Length != record.Full {
		// Varying N keeps a collection from always falling just inside one side's sample and just outside the other's.
		near, scale = 1.04, 0.75+random.Float64()/2
	}
	sizes := make([]int, len(v.costs))
	for i, c := range v.costs {
		if sizes[i] = v.size(c, v.Regime.Length); c.Fixed == 0 && v.Iterations == 0 {
			sizes[i] = int(min(max(1, math.Round(float64(sizes[i])*scale)), mostOps))
		}
	}
	return v.level(sizes, near)
}

func (v *Visit) level(sizes []int, near float64) []int {
	if v.Regime.Length == record.Check {
		near = 2 // so that the allocations are equal too
	}
	for i, n := range sizes {
		for k, other := range sizes[:i] {
			if v.costs[i].Fixed+v.costs[k].Fixed == 0 && float64(max(n, other)) <= near*float64(min(n, other))+1 {
				sizes[i] = other
				break
			}
		}
	}
	return sizes
}

// Godebug is the runtime setting that its processes need, if any.
func (v *Visit) Godebug() string {
	if v.Kind == Retention {
		return worker.ExactHeap
	} else if v.steadied() {
		return worker.KeepPages
	}
	return ""
}

// steadied reports whether the collector's luck is kept out of the visit: where its threads run, and which
// pages it gives back. That would more than double the noise. The audit and any longer samples have it all.
func (v *Visit) steadied() bool {
	return v.Kind == Sample && v.Regime.Method == record.Shared && v.Regime.Length.Brief()
}

// request is a measured call of n operations.
func (v *Visit) request(side, n int) Call {
	c := v.costs[side]
	full := v.Regime.Length == record.Full
	call := Call{side, worker.Request{N: n, Repeats: v.rounds - 1, Pin: v.Regime.Method == record.Shared, OpNanos: c.PerOp, Collect: full, Account: full}}
	if w := c.Seen.Window; w != nil {
		call.Edge, call.Settle = w.Main, !full
		garbage := c.garbage(n * v.rounds)
		if call.NoGC = v.uncollected(); call.NoGC {
			call.Prefault = garbage + garbage/10
		} else {
			call.Prefault, call.Confine = min(garbage, 3*w.Goal, 512<<20), v.steadied() && v.mayCollect(v.costs)
		}
	}
	return call
}

// warmsUp reports whether the sides get a warm-up: all or none, since the heap that it leaves moves a
// sample by several percent. They get none if it would double a slow sample. Of many rounds, the first is one.
func (v *Visit) warmsUp() bool {
	return v.rounds <= compare.FewestRounds && !slices.ContainsFunc(v.costs, func(c Cost) bool {
		return c.Fixed > 0 || c.Seen.Window == nil || c.of(1) > 2*v.lengthOf(v.Regime.Length) || c.Seen.Window.Loop && c.Setup > v.Short
	})
}

// warmUp makes the call that under go test comes before the measured one.
func (v *Visit) warmUp(do Do, side, n int) error {
	if !v.warmsUp() {
		return nil
	}
	if v.Regime.Length == record.Full {
		n /= 10
	}
	call := v.request(side, max(1, n/10))
	call.Edge, call.Repeats, call.Collect = 0, 0, false
	_, err := do(call)
	return err
}

// sample measures some sides together. At go test's own length it does as go test does, and calls again until that is reached.
func (v *Visit) sample(do Do, sizes []int, sides []int) error {
	for _, side := range sides {
		if err := v.warmUp(do, side, sizes[side]); err != nil {
			return err
		}
	}
	// tooFew is the largest N at which each side fell short. Levelling may not bring it back there, or the calls would never end.
	tooFew := make([]int, len(sizes))
	for len(sides) > 0 {
		var calls []Call
		for _, side := range sides {
			calls = append(calls, v.request(side, sizes[side]))
		}
		results, err := do(calls...)
		if err != nil {
			return err
		}
		// part is how much of the length each has reached, or 1 if it can go no further.
		part := map[int]float64{}
		for i, side := range sides {
			r := results[i]
			if v.Results[side], part[side] = r, 1; v.Regime.Length == record.Full && v.Iterations == 0 && r.N == sizes[side] && r.N < mostOps && v.costs[side].Fixed == 0 {
				part[side] = float64(r.Timed) / v.fullFor(v.costs[side])
				sizes[side] = int(min(float64(r.N)*min(1.1/part[side], 100)+1, mostOps))
			}
		}
		const enough, near = 0.8, 0.5
		least := slices.Min(slices.Collect(maps.Values(part)))
		// Sides that are close go on together, to stay paired.
		sides = slices.DeleteFunc(slices.Clone(sides), func(side int) bool { return least >= enough || least < near && part[side] >= enough })
		sizes = v.level(sizes, 1.25)
		for _, side := range sides {
			if part[side] < enough {
				tooFew[side] = v.Results[side].N
			}
			sizes[side] = max(sizes[side], tooFew[side]+1)
		}
	}
	return nil
}
