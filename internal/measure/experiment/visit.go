package experiment

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/measure/worker"
	"github.com/benchrun/benchrun/internal/record"
)

// Kind is what a visit is for.
type Kind string

// The kinds of visit, which also name the phases of a run.
const (
	Calibration Kind = "calibrate"
	Sample      Kind = "sample"
	Audit       Kind = "audit"
	// Retention follows the live heap.
	Retention Kind = "retain"
	// Profile finds a side's hottest function.
	Profile Kind = "align"
)

// Kinds lists them all.
var Kinds = []Kind{Calibration, Profile, Sample, Audit, Retention}

func (k Kind) samples() bool { return k == Sample || k == Audit }

// A Visit is some calls of one benchmark's sides, in one layout. It has its own copy of all that
// it reads, so it may be made while the experiment goes on.
type Visit struct {
	*Config
	Kind   Kind
	Regime record.Regime
	Layout int
	Sides  []*Side
	// Path is where a Profile goes.
	Path string

	// Results has one for each side, unless Err is set. Crowded is set if a side went on only once the others had gone.
	Results []worker.Result
	Err     error
	Crowded bool

	costs []Cost
	// rounds is how many it takes.
	rounds int
	stage  int
	// afterStall is set if it was handed out once an earlier one had stalled.
	afterStall bool
	// draw is the visit's place in a sequence that orders the sides and varies N.
	draw uint64
}

// A Call is a request to one of a visit's sides.
type Call struct {
	Side int
	worker.Request
}

// Do makes calls. Several are made at once on one core, with their windows opening together.
type Do func(calls ...Call) ([]worker.Result, error)

func (do Do) one(side int, r worker.Request) (worker.Result, error) {
	results, err := do(Call{side, r})
	if err != nil {
		return worker.Result{}, err
	}
	return results[0], nil
}

// A SideFailure is the failure of one of a visit's sides.
type SideFailure struct {
	Side int
	*worker.Failure
}

func (e *Experiment) visit(kind Kind, layout int, b *batch) *Visit {
	v := &Visit{Config: e.config(kind), Kind: kind, Regime: e.regimeOf(kind), Layout: layout, Sides: b.sides, rounds: 1, afterStall: e.stalled}
	if v.Regime.Quick() {
		v.rounds = b.rounds
	} else if kind == Retention {
		v.Regime, v.stage = e.Group.Regime(), e.stage // for the company that it needs
	}
	v.draw = uint64(e.Group.ID)<<32 | uint64(e.round+e.out[Sample])
	for _, s := range b.sides {
		v.costs = append(v.costs, s.cost)
	}
	return v
}

// round returns each side's result in one of the visit's rounds.
func (v *Visit) round(i int) (results []worker.Result) {
	for _, r := range v.Results {
		if i < len(r.Earlier) {
			r = r.Earlier[i]
		}
		results = append(results, r)
	}
	return results
}

// Cost is about how long the visit takes.
func (v *Visit) Cost() (sum time.Duration) {
	if v.Kind == Retention {
		return v.retentionCost()
	}
	for i, c := range v.costs {
		switch v.Kind {
		case Calibration:
			sum += 2*v.lengthOf(record.Short) + 4*v.Sides[i].Leaf.First.Wall
		case Profile:
			sum += c.of(c.OpsIn(profileTime))
		default:
			sum += c.Setup + c.of(v.size(c, v.Regime.Length))*time.Duration(max(v.rounds, v.batches()/batchesPerLength))
		}
	}
	return sum
}

func (v *Visit) memory() (bytes int64) {
	for i, c := range v.costs {
		if w := cmp.Or(c.Seen.Window, v.Sides[i].Leaf.First.Window); w != nil {
			bytes += max(w.Heap, w.Goal)
		}
	}
	return bytes
}

// uncollected reports whether the collector is off. Its part cancels where the work is the same.
func (v *Visit) uncollected() bool {
	if v.Regime.Quick() {
		return v.costs[0].garbage(v.rounds*v.size(v.costs[0], record.Check)) <= mostGarbage
	}
	return v.Regime.Length == record.Uncollected
}

// CompanyOf is what else runs in the processes of some sides.
func CompanyOf(regime record.Regime, sides []*Side) worker.Company {
	variants := slices.ContainsFunc(sides, func(s *Side) bool { return s.Leaf.Benchmark != sides[0].Leaf.Benchmark })
	switch {
	case regime.Alone || regime.Length == record.Full && !variants:
		return worker.AllSiblings
	case !regime.Length.Brief() || regime.Length == record.Check: // which is there to see what another benchmark may have left
		return worker.QuickOthers
	}
	return worker.QuickSiblings
}

// Slice is how long a turn on a shared core should be, or 0 if the kernel's own will do. Many turns a
// sample have the sides meet the same machine; in an audit each side has the caches to itself for a while.
func (v *Visit) Slice() time.Duration {
	if v.commands() {
		return v.commandSlice()
	}
	if v.Kind != Sample || v.Regime.Method != record.Shared || v.Regime.Length == record.Full || len(v.Sides) == 1 {
		return 0
	}
	if c := v.costs[0]; v.Regime.Quick() && c.PerOp+float64(c.leastCall) < float64(2*checkRound) {
		return 0 // its rounds are the turns
	}
	return max(v.lengthOf(v.Regime.Length)/100, 150*time.Microsecond)
}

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
	}
	return nil
}

// batchesPerLength cuts the time of a short sample into the turns of sides that need all cores.
const batchesPerLength = 4

// batches is how many turns each side takes in the visit.
func (v *Visit) batches() int {
	if v.Regime.Method != record.Turns || v.Regime.Alone || !v.Regime.Length.Brief() || len(v.Sides) == 1 || !v.Kind.samples() ||
		slices.ContainsFunc(v.costs, func(c Cost) bool { return c.of(v.batchSize(c)) > 2*v.Short }) {
		return 1
	}
	return 4 * batchesPerLength
}

func (v *Visit) batchSize(c Cost) int {
	return c.opsIn(float64(max(v.Short/batchesPerLength, c.leastCall)) / c.Stretch)
}

// alternate has the sides take many brief turns, so that they meet nearly the same machine.
// Turns in which one met a much slower machine than the others are left out.
func (v *Visit) alternate(do Do, order []int) error {
	sizes := make([]int, len(v.costs))
	for side, c := range v.costs {
		sizes[side] = v.batchSize(c)
	}
	sizes = v.level(sizes, 1.25)
	turns := make([][]worker.Result, v.batches()+1)
	for i := range turns {
		turns[i] = make([]worker.Result, len(order))
		for _, side := range order {
			call := v.request(side, sizes[side])
			call.Settle = i == 0 // which is the warm-up
			r, err := do.one(side, call.Request)
			if err != nil {
				return err
			}
			turns[i][side] = r
		}
		slices.Reverse(order)
	}
	all := turns[1:]
	lead := func(turn []worker.Result) float64 { return float64(turn[len(turn)-1].Timed) / float64(turn[0].Timed) }
	slices.SortFunc(all, func(a, b []worker.Result) int { return cmp.Compare(lead(a), lead(b)) })
	cut := len(all) / 5
	for side := range v.Results {
		v.Results[side] = pool(all[cut:len(all)-cut], side)
		for i, value := range v.Results[side].Values {
			if value.Unit.Exact() {
				v.Results[side].Values[i].Amount = pool(all, side).Value(value.Unit)
			}
		}
	}
	return nil
}

// pool is the mean of a side's turns, as one call of the same N.
func pool(turns [][]worker.Result, side int) worker.Result {
	mean := turns[0][side]
	mean.Values, mean.Timed = slices.Clone(mean.Values), 0
	for _, turn := range turns {
		mean.Timed += turn[side].Timed / time.Duration(len(turns))
	}
	for i, value := range mean.Values {
		mean.Values[i].Amount = 0
		for _, turn := range turns {
			mean.Values[i].Amount += turn[side].Value(value.Unit) / float64(len(turns))
		}
	}
	return mean
}
