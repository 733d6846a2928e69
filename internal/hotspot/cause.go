package hotspot

import (
	"cmp"
	"math"
	"slices"

	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

const (
	mostCauses = 5
	// sigmas is how many standard errors a difference must span.
	sigmas = 3.3
	// sigmasIfTouched is enough for a function that the patch edited and that
	// moved the way the benchmark did: there are few, and one is likely to blame.
	sigmasIfTouched = 1.5
	// leastPart is the smallest part of the whole difference that is worth naming.
	leastPart = 0.05
	// sampledDrift is how far a sampled cost moves by itself, as a part of the
	// total, with the measured ns/op that it is scaled to.
	sampledDrift = 0.015
)

// gauge is a column of a profile that can explain a unit.
type gauge struct {
	unit   metric.Unit
	kind   record.ProfileKind
	column int
	// floor is the difference per operation below which lie the runtime's strays.
	floor float64
}

var gauges = []gauge{
	{metric.Time, record.CPU, amount, 0},
	{metric.Time, record.Block, amount, 1},
	{metric.Time, record.Mutex, amount, 1},
	{metric.Bytes, record.Heap, amount, 0.5},
	{metric.Allocs, record.Heap, count, 0.005},
	{metric.Retained, record.Kept, amount, 0.5},
}

// A finding is a cause, and the key of its declaration.
type finding struct {
	record.Cause
	key string
}

// causes explains each unit in which head differs from base.
func causes(base, head *subject) []record.Cause {
	var all []record.Cause
	suspects := suspectsOf(base, head)
	for _, unit := range append(slices.Clip(metric.Always), metric.Retained) {
		if !slices.Contains(head.Changed, unit) {
			continue
		}
		var found []finding
		for _, g := range gauges {
			if g.unit == unit && g.reads(base) && g.reads(head) {
				found = append(found, g.causes(suspects.base, suspects.head)...)
			}
		}
		switch unit {
		case metric.Time:
			found = suspects.settle(found)
		case metric.Retained:
			found = shareOut(found, head.retained-base.retained)
		}
		slices.SortStableFunc(found, func(a, b finding) int { return cmp.Compare(math.Abs(b.Delta), math.Abs(a.Delta)) })
		for _, f := range found[:min(len(found), mostCauses)] {
			all = append(all, suspects.describe(f))
		}
	}
	return all
}

// shareOut divides a change among the findings that moved its way, in proportion. A profile of
// what is kept is of a short call, in which a cache that will stay level may still be filling.
func shareOut(found []finding, whole float64) []finding {
	found = slices.DeleteFunc(found, func(f finding) bool { return f.Delta*whole <= 0 })
	sum := 0.0
	for _, f := range found {
		sum += f.Delta
	}
	for i := range found {
		found[i].Delta *= whole / sum
	}
	return found
}

// reads reports whether s has the gauge's profile. No allocation or waiting is
// a finding, but no CPU samples is a failure to look.
func (g gauge) reads(s *subject) bool {
	t := s.traces[g.kind]
	return t != nil && (g.kind != record.CPU || len(t.stacks) > 0)
}

// change is one function on both sides. A side that did not run it has no cost.
type change struct {
	base, head *functionCost
	delta      float64
}

func (g gauge) causes(base, head *subject) []finding {
	before, after := base.breakdown(g.kind, g.column), head.breakdown(g.kind, g.column)
	changes := match(before, after, head.Touched != nil)
	whole := after.total - before.total
	if g.kind == record.Heap {
		g.unpack(changes, base, head)
	}
	floor := max(g.floor, leastPart*math.Abs(whole))
	if g.kind != record.Heap {
		floor = max(floor, sampledDrift*max(before.total, after.total))
	}
	// A sample should stand for the same time on both sides. As far as it does
	// not, timing and profile disagree, and every function seems to have moved.
	skew := 0.0
	if g.kind == record.CPU {
		skew = math.Expm1(math.Abs(math.Log(after.perDraw / before.perDraw)))
	}
	changes = slices.DeleteFunc(changes, func(c change) bool {
		if math.Abs(c.delta) <= floor {
			return true
		}
		noise := sigmas*c.stdErr(before, after) + skew*min(c.base.cost, c.head.cost)
		if c.delta*whole > 0 && math.Abs(whole) > 2*floor && math.Abs(c.delta) > math.Abs(whole)/3 && c.touched(head) {
			noise = sigmasIfTouched * c.stdErr(before, after)
		}
		return math.Abs(c.delta) <= noise
	})
	var found []finding
	for _, c := range withoutBenchmark(changes, whole) {
		cause := c.locate(base.tree, head.tree)
		cause.Delta, cause.Unit, cause.Profile = c.delta, g.unit, g.kind
		cause.Touched = c.touched(head)
		found = append(found, finding{cause, cmp.Or(c.head.declaration, c.base.declaration).key()})
	}
	return found
}

// stdErr is that of the change's delta.
func (c change) stdErr(before, after *breakdown) float64 {
	sampling := before.binomial(c.base.cost) + after.binomial(c.head.cost)
	if before.draws > 0 {
		// A side that happened to catch few samples understates its own noise,
		// so also ask what it would be if the function had not changed.
		baseWeight, headWeight := before.draws/before.total, after.draws/after.total
		common := (c.base.cost*baseWeight + c.head.cost*headWeight) / (baseWeight + headWeight)
		sampling = max(sampling, before.binomial(common)+after.binomial(common))
	}
	return math.Sqrt(sampling + c.base.variance + c.head.variance)
}

// withoutBenchmark leaves out the benchmark's own loop when the code that it
// calls explains most of the difference. Samples slide between the two when
// inlining changes.
func withoutBenchmark(changes []change, whole float64) []change {
	called := slices.DeleteFunc(slices.Clone(changes), func(c change) bool { return c.head.isBenchmark() || c.base.isBenchmark() })
	explained := 0.0
	for _, c := range called {
		explained += c.delta
	}
	if whole != 0 && explained/whole >= 0.75 {
		return called
	}
	return changes
}
