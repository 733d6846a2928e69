package experiment

import (
	"cmp"
	"slices"
	"time"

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
