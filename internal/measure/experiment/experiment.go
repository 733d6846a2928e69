// Package experiment decides what one benchmark needs next. It has no clock, lock or process:
// it hands out visits, is told how each went, and reads its own samples through package compare.
//
// An experiment calibrates its sides, takes short paired samples in layout after layout until the
// comparison is decided, and audits them with a paired run of go test's own length. Whatever
// shows that its regime misjudges the benchmark moves it to a more faithful one, and never back:
//
//	shared core → turns      it works on other goroutines, or waits
//	any → turns, alone       it fails, or stalls, while another process is alive
//	short → … → full length  the audit disagrees; a short one without the collector first gets that back
//
// Sides that are known to do the same work get only a check, of very short samples in one
// layout. If that disagrees, the experiment begins again as any other.
//
// Samples are never withdrawn. Each carries its regime, and those of the last one are judged.
// A step to longer samples counts only once those have had their first look.
package experiment

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/measure/worker"
	"github.com/benchrun/benchrun/internal/record"
)

// Config is what the experiments of a run share.
type Config struct {
	Run *record.Run
	// Short is the length of the shortest samples. Full is go test's -benchtime, unless Iterations is.
	Short, Full time.Duration
	Iterations  int
	// TurnsReason, if set, rules out a shared core, and a second process.
	TurnsReason string
	// Cap is the time after which an experiment gives up, or 0 if only the run's budget ends it.
	Cap time.Duration
	// Record saves a sample.
	Record func(*record.Group, *record.Entry, record.Sample) error
}

// A Side is a leaf that is measured for an entry.
type Side struct {
	Entry *record.Entry
	Leaf  *worker.Leaf
	// Shuffles is set if its layouts differ.
	Shuffles bool
	// Hottest is the function whose alignment is followed, once that has been sought.
	Hottest *string

	cost     Cost
	failures int
	// suspected is set if its latest long sample seemed to wait, or to work on other threads.
	suspected bool
}

// Cost is what is known so far of the side.
func (s *Side) Cost() Cost { return s.cost }

// An Experiment is one group and those of its sides that run, in the entries' order.
type Experiment struct {
	*Config
	Group *record.Group
	Sides []*Side
	// Open, if set, says what more rounds should settle, in place of the group's undecided verdicts.
	Open func() []compare.Question
	// Spent is the time that it has had, links included.
	Spent time.Duration

	// owed has the visits that are wanted and not handed out, and out counts those that are.
	owed                map[Kind][]*batch
	out                 map[Kind]int
	calibrated, stopped bool
	// stalled is set once a visit has come back Crowded.
	stalled bool
	// cutShort is set once a visit has come back unmade.
	cutShort bool
	// moved is set once it has left a regime in which it had begun to sample.
	moved bool
	// refuted has the regimes that it left because the audit disagreed.
	refuted []record.Regime
	// taken counts the offers that were taken in this regime.
	taken map[Kind]int
	// uses counts the visits of each regime in each layout, from 1.
	uses  map[record.Regime][]int
	round int
	// layouts is how many it has use for.
	layouts int
	// tries counts the times that its check has been asked for.
	tries int
	// stage is how far retained memory has been followed, and unfollowed is set once that has failed.
	stage, misses int
	unfollowed    bool
	// fresh is set if the group had no samples, which might be of other binaries.
	fresh bool
}

// A batch is some rounds that are wanted of some sides together.
type batch struct {
	sides  []*Side
	rounds int
}

// New starts an experiment. A group that was measured before, with other sides, keeps its regime.
func New(c *Config, g *record.Group, sides []*Side, open func() []compare.Question) *Experiment {
	e := &Experiment{Config: c, Group: g, Sides: sides, Open: open, out: map[Kind]int{}, taken: map[Kind]int{}, uses: map[record.Regime][]int{}}
	for _, entry := range g.Entries {
		if n := len(entry.Samples); n > 0 {
			e.round = max(e.round, entry.Samples[n-1].Round+1)
		}
	}
	e.fresh, g.Audited, g.Stopped = e.round == 0, true, ""
	g.CollectorShare, g.TurnUnits = 0, nil
	e.begin()
	return e
}

// begin takes the regime that discovery calls for, and asks for calibration.
func (e *Experiment) begin() {
	g := e.Group
	g.Method, e.calibrated = cmp.Or(g.Method, record.Shared), false
	if e.Commands() {
		e.beginCommands()
		e.restart()
		return
	}
	for _, s := range e.Sides {
		s.Entry.Alignment = ""
		switch w := s.Leaf.First.Window; {
		case e.TurnsReason != "":
			e.isolate(e.TurnsReason)
		case w == nil:
			e.isolate("the timing hook is not available with this toolchain or -exec")
		case s.Leaf.Writes:
			e.isolate("it writes outside its temporary folder")
		case w.Parallel:
			e.takeTurns("it uses RunParallel", record.Short)
		}
		if len(e.Sides) > 1 && !s.Shuffles {
			g.Note("this linker cannot shuffle code (Go 1.23 can), so a few percent may be down to layout")
		}
	}
	e.restart()
}

// Done reports whether the experiment wants nothing more, and waits for nothing.
func (e *Experiment) Done() bool {
	return !slices.ContainsFunc(Kinds, func(k Kind) bool { return !e.idle(k) })
}

// idle reports whether no visit of a kind is wanted or out.
func (e *Experiment) idle(kind Kind) bool { return e.out[kind] == 0 && len(e.owed[kind]) == 0 }

// Calibrated reports whether its costs are known.
func (e *Experiment) Calibrated() bool { return e.calibrated }

// Stop gives up whatever is still wanted, and records why.
func (e *Experiment) Stop(why string) {
	if !e.Done() || e.cutShort {
		e.Group.Stopped = why
	}
	e.stopped = true
	clear(e.owed)
	e.settleLength()
}

// An Offer is what an experiment would do next of one kind.
type Offer struct {
	// Layout is the one that it wants now, and LastLayout the furthest that it will want before its next look.
	Layout, LastLayout int
	Cost               time.Duration
	// Memory is about how much its processes take.
	Memory int64
	// Needed is how many offers of this kind must be taken before the time spent so far gives a verdict.
	Needed int
}

// Offer reports false if the experiment wants no visit of that kind. Layouts run from 1 to limit.
func (e *Experiment) Offer(kind Kind, limit int) (Offer, bool) {
	if len(e.owed[kind]) == 0 {
		return Offer{}, false
	}
	o := Offer{Layout: 1, Needed: e.needed(kind)}
	if kind.samples() && len(e.Sides) > 1 {
		limit = min(limit, e.layouts)
		o.Layout = e.nextLayout(e.regimeOf(kind), limit)
	}
	o.LastLayout = o.Layout
	for _, b := range e.owed[kind] {
		v := e.visit(kind, o.Layout, b)
		if o.Cost, o.Memory = o.Cost+v.Cost(), max(o.Memory, v.memory()); len(e.Sides) > 1 {
			o.LastLayout = max(o.LastLayout, min(o.Layout+b.rounds-1, limit))
		}
	}
	return o, true
}

func (e *Experiment) needed(kind Kind) int {
	switch {
	case kind == Sample && e.moved:
		return max(0, e.firstLook()-e.taken[kind])
	case kind == Audit && e.taken[kind] == 0, kind == Retention && e.idle(Sample):
		return 1
	}
	return 0
}

// usesOwnLayout reports whether a regime begins in go test's own layout, where the sides' luck does not cancel.
// It needs no link, so it gives a budget an early sign of a large change, and it is where a failure is confirmed.
func usesOwnLayout(regime record.Regime) bool { return regime.Length != record.Full || regime.Alone }

// nextLayout is the one that a regime has used least.
func (e *Experiment) nextLayout(regime record.Regime, limit int) int {
	uses := e.uses[regime]
	if limit == 1 || len(uses) == 0 && usesOwnLayout(regime) {
		return 1
	}
	matched := append(slices.Clone(uses), 0, 0)[1:min(len(uses)+2, limit)]
	return 2 + slices.Index(matched, slices.Min(matched))
}

// Take hands out the visits of an offer. Each must come back to Finish, made or not.
func (e *Experiment) Take(kind Kind, layout int) (visits []*Visit) {
	e.taken[kind]++
	if regime := e.regimeOf(kind); kind.samples() {
		uses := e.uses[regime]
		e.uses[regime] = append(uses, make([]int, max(0, layout-len(uses)))...)
		e.uses[regime][layout-1]++
	}
	for _, b := range e.owed[kind] {
		v := e.visit(kind, layout, b)
		visits, b.rounds = append(visits, v), b.rounds-v.rounds
		e.out[kind]++
	}
	e.owed[kind] = slices.DeleteFunc(e.owed[kind], func(b *batch) bool { return b.rounds == 0 })
	return visits
}

func (e *Experiment) regimeOf(kind Kind) record.Regime {
	switch kind {
	case Audit:
		return e.Group.Regime().Audit()
	case Retention:
		return liveHeap
	}
	return e.Group.Regime()
}

// ErrNotMade is the Err of a visit that there was no time for.
var ErrNotMade = errors.New("the visit was not made")

// Finish takes a visit back. The error is one that is nobody's failure, and should end the run.
func (e *Experiment) Finish(v *Visit) error {
	e.out[v.Kind]--
	before, sides := e.Group.Regime(), len(e.Sides)
	var err error
	switch failure, failed := errors.AsType[*SideFailure](v.Err); {
	case errors.Is(v.Err, ErrNotMade):
		e.stopped, e.cutShort = true, true
		clear(e.owed)
		return nil
	case slices.ContainsFunc(v.Sides, func(s *Side) bool { return !slices.Contains(e.Sides, s) }):
	case failed && v.Kind == Retention:
		e.giveUpRetention(v.Sides[failure.Side], failure.Failure)
	case failed:
		e.absorb(v, v.Sides[failure.Side], failure.Failure)
	case v.Err != nil:
		return v.Err
	case v.Crowded && !v.afterStall:
		e.stalled = true // as after any pause of the machine, so the visit is only made again
	case v.Crowded:
		e.isolate("its sides stall when they are alive at the same time")
	case v.Kind == Calibration:
		e.calibrate(v)
	case v.Kind == Retention:
		err = e.observeRetention(v)
	case v.Kind.samples():
		for round := 0; round <= len(v.Results[0].Earlier) && err == nil; round++ {
			err = e.observe(v, v.round(round))
		}
	}
	switch {
	case e.stopped:
	case v.Kind == Calibration || before != e.Group.Regime() || sides != len(e.Sides):
		e.restart()
	default:
		e.review()
	}
	if v.Kind != Calibration && before != e.Group.Regime() {
		e.moved = true
		clear(e.taken)
	}
	return err
}
