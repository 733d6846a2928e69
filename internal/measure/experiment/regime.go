package experiment

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/benchrun/benchrun/internal/measure/worker"
	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

// takeTurns leaves the shared core, with samples of at least the given length.
func (e *Experiment) takeTurns(reason string, length record.Length) {
	if g := e.Group; g.Method == record.Shared {
		g.Method, g.Reason = record.Turns, reason
		e.lengthen(length)
	}
}

// isolate has each process run with no other alive.
func (e *Experiment) isolate(reason string) {
	if g := e.Group; !g.Alone {
		g.Method, g.Alone, g.Reason = record.Turns, true, reason
		e.lengthen(record.Short)
	}
}

// lengthen moves to samples of at least the given length. One that is nearly go test's own becomes that.
func (e *Experiment) lengthen(length record.Length) {
	g := e.Group
	if e.Checks() {
		return
	}
	g.Length = record.Lengths[max(slices.Index(record.Lengths, g.Length), slices.Index(record.Lengths, length))]
	if e.calibrated && !slices.ContainsFunc(e.Sides, func(s *Side) bool { return 2*e.size(s.cost, g.Length) <= e.size(s.cost, record.Full) }) {
		g.Length = record.Full
	}
}

// settleLength takes back a step to longer samples that there was no time to take. What
// the audit disagreed with is then unclear, and the other comparisons keep their verdicts.
func (e *Experiment) settleLength() {
	g := e.Group
	for _, left := range slices.Backward(e.refuted) {
		sameMethod := left.Audit() == g.Regime().Audit()
		if sameMethod && slices.ContainsFunc(e.Sides, func(s *Side) bool { return s.rounds(g.Regime()) < e.firstLook() }) {
			g.Length = left.Length
			continue
		}
		if g.Length != record.Short {
			g.Note("short samples disagreed with a run of go test's own length, so it was measured on longer ones")
		}
		return
	}
}

func (e *Experiment) calibrate(v *Visit) {
	if e.calibrated = true; e.Commands() {
		e.calibrateCommands(v)
		return
	}
	shared := e.floorsOf(v.costs)
	if e.Group.Regime().Quick() {
		shared.leastSample = 0
	}
	for i, s := range v.Sides {
		v.costs[i].floors = shared
		s.cost = v.costs[i]
		s.Leaf.Brief.Store(int64(v.size(s.cost, record.Short) / 4))
		if s.Entry.IgnoresN = s.cost.ignoresN; s.cost.note != "" {
			e.Group.Note(s.cost.note)
		}
		if s.cost.whyTurns != "" {
			e.takeTurns(s.cost.whyTurns, s.cost.leastLength)
		}
	}
	e.lengthen(record.Short)
	// A range of commits keeps one regime for sides that are still to come.
	allSides := e.Run.Kind != record.Bisect && e.Run.Kind != record.History
	if !e.Run.OneRuntime() && e.mayCollect(v.costs) {
		e.lengthen(record.Medium) // the collector may be what differs, and a short sample meets it once or twice
	} else if allSides && e.Group.Regime() == (record.Regime{Method: record.Shared}) && e.collectorCancels(v.costs) {
		e.Group.Length = record.Uncollected
	}
}

// observe records a round, unless it shows that a shared core misjudges the benchmark.
func (e *Experiment) observe(v *Visit, results []worker.Result) error {
	repeat := false
	for i, s := range v.Sides {
		r := results[i]
		if s.cost.learn(r); v.Regime.Method != record.Shared {
			continue
		}
		tolerance, sign := e.Run.Policy.ThresholdFor(e.Group, metric.Time)/2, ""
		switch w := r.Window; {
		case w == nil || !w.Pinned:
			e.takeTurns("it could not be kept on one core", record.Short)
		case len(v.Sides) > 1 && s.cost.readsWallClock(r):
			e.takeTurns("it works out a metric from the wall clock", record.Short)
		case v.Regime.Length != record.Full:
			// The kernel's account of a few milliseconds is too rough.
		case w.Collections == 0 && concurrent(w):
			sign = severalGoroutines
		case w.Idle > max(time.Duration(tolerance*float64(w.Own)), roughIdle):
			sign = waits
		default:
			s.suspected = false
		}
		// A busy host can give these signs too, so the first only has the round repeated.
		if sign != "" && s.suspected {
			e.takeTurns(sign, record.Long) // calibration met none, so short samples would not either
		} else if sign != "" {
			s.suspected, repeat = true, true
		}
	}
	if repeat || v.Regime.Method != e.Group.Method {
		return nil
	}
	e.noteAllocation(v, results)
	for i, s := range v.Sides {
		sample := sampleOf(results[i], v.Regime, e.round)
		if s.Shuffles {
			sample.Layout = v.Layout
		}
		if err := e.Record(e.Group, s.Entry, sample); err != nil {
			return err
		}
	}
	e.round++
	return nil
}

func sampleOf(r worker.Result, regime record.Regime, round int) record.Sample {
	sample := record.Sample{Method: regime.Method, Alone: regime.Alone, Length: regime.Length, Round: round, N: r.N}
	for _, value := range r.Values {
		// Digits past these are noise, and would triple the size of the samples.
		value.Amount, _ = strconv.ParseFloat(strconv.FormatFloat(value.Amount, 'g', 8, 64), 64)
		sample.Values = append(sample.Values, value)
	}
	return sample
}

const (
	severalGoroutines = "it works on several goroutines"
	waits             = "it spends time waiting"
	// roughIdle is the step in which the kernel counts what the host steals, which looks like waiting.
	roughIdle = 10 * time.Millisecond
)

// concurrent reports whether other threads did more than the runtime's housekeeping.
// Being CPU time, this reads the same on a busy machine as on a quiet one.
func concurrent(w *worker.Window) bool { return w.Others > w.Own/20+300*time.Microsecond }

func differ(a, b, tolerance float64) bool {
	return math.Abs(a-b) > tolerance*max(math.Abs(a), math.Abs(b))
}

// mostFailures is how often a side may fail in ways that are not sure to be its own.
const mostFailures = 3

// absorb deals with a side's failure. It is the side's own if it is a timeout, or
// comes with no other process alive, in go test's own layout, or again and again.
func (e *Experiment) absorb(v *Visit, s *Side, f *worker.Failure) {
	why, _, _ := strings.Cut(f.Output, "\n")
	isBase := s.Entry == e.Group.Entries[0] && len(e.Sides) > 1 && !e.Run.Kind.Ranks()
	switch {
	case v.Kind == Profile:
		return // the plain estimate is only slower
	case errors.Is(f, worker.ErrTimeout):
	case !v.Regime.Alone:
		e.isolate("it failed while another process was alive")
		e.Group.Note("it failed once at " + s.Entry.Side + ", and was then run alone: " + why)
		return
	case v.Layout > 1 || isBase:
		// The stock linker may put any function first, where the runtime gives it no name, and a check
		// for leaked goroutines takes that amiss. And a base that is only flaky must not excuse a loss.
		if s.failures++; s.failures < mostFailures {
			e.Group.Note("a round in which " + s.Entry.Side + " failed was left out: " + why)
			return
		}
		if isBase && s.rounds(e.Group.Regime().Audit()) > 0 {
			e.Group.Stopped, e.stopped = "base kept failing", true
			clear(e.owed)
			return
		}
	}
	s.Entry.State, s.Entry.Output = f.State, f.Output
	e.Sides = slices.DeleteFunc(slices.Clone(e.Sides), func(other *Side) bool { return other == s })
}
