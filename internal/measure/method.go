package measure

import (
	"math"
	"slices"
	"time"

	"github.com/montanaflynn/stats"

	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

const (
	// manyIntervals marks a benchmark that stops its timer in the loop.
	manyIntervals = 3
	// shortInterval is where reading the CPU clock, about 1 µs, starts to show.
	shortInterval = 50 * time.Microsecond
	// collectorBound is the share of collection above which a change in garbage
	// costs one core much more than it costs several.
	collectorBound = 0.25
)

// whyTurns gives the reason why the job's sides may not share a core, or "".
func (e *Engine) whyTurns(job *Job) string {
	switch {
	case len(job.Sides) == 1:
		return "it has only one side"
	case e.TurnsReason != "":
		return e.TurnsReason
	case !job.hooked:
		return "the timing hook is not available with this toolchain or -exec"
	}
	for _, s := range job.Sides {
		if reason := s.whyAlone(); reason != "" {
			return reason
		}
		first := job.Sides[0]
		if max(s.collectorShare, first.collectorShare) > collectorBound && e.Folder.Run.Kind != record.Ranking &&
			(differ(s.bytesPerOp(), first.bytesPerOp(), 0.2) || differ(float64(s.inspected.Headroom), float64(first.inspected.Headroom), 0.2)) {
			return "it is bound by the collector, and the sides' garbage differs"
		}
	}
	return ""
}

// whyAlone gives the reason why the CPU time of one core would misjudge the side, or "".
func (s *Side) whyAlone() string {
	w := s.seen.Window
	reported, _ := record.Sample{Values: s.seen.Values}.Value(metric.Time)
	switch {
	case !s.inspected.Armed:
		return "its timed window could not be located"
	case w.Parallel:
		return "it uses RunParallel"
	case s.concurrent():
		return "it works on several goroutines"
	case s.inspected.Sockets:
		return "it opens sockets"
	case s.Leaf.Files.Written != "":
		return "it writes outside its temporary folder"
	case w.Intervals > manyIntervals && s.seen.Timed/time.Duration(w.Intervals) < shortInterval:
		return "its timed sections are too short for the CPU clock"
	case differ(reported*float64(s.seen.N), float64(max(1, s.seen.Timed)), 0.001):
		return "it reports its own ns/op"
	}
	return ""
}

// concurrent reports whether other threads did more than the runtime's housekeeping.
// Being CPU time, this reads the same on a busy machine as on a quiet one.
func (s *Side) concurrent() bool {
	return s.inspected.Others > s.inspected.CPU/100+200*time.Microsecond
}

func differ(a, b, tolerance float64) bool {
	return math.Abs(a-b) > tolerance*max(math.Abs(a), math.Abs(b))
}

// takeTurns moves the job off the shared core. The samples taken there stay on record, unused.
func (job *Job) takeTurns(reason string) {
	g := job.Group
	g.Method, g.Reason, g.CollectorShare, g.TurnUnits = record.Turns, reason, 0, nil
	job.queue, job.length.rounds = nil, nil
}

// wallClockUnits finds the custom metrics that read differently on a shared
// core. A metric is sound there if it matches the turns as it is, or once
// multiplied or divided by the benchmark's own time.
func wallClockUnits(job *Job) []metric.Unit {
	var units []metric.Unit
	for _, unit := range job.Group.Units() {
		if unit == metric.Time || unit.Exact() {
			continue
		}
		sound := func(s *Side) bool {
			agrees := func(power, tolerance float64) bool {
				return !differ(typical(s.Entry, record.Shared, unit, power), typical(s.Entry, record.Turns, unit, power), tolerance)
			}
			return agrees(0, 0.03) || agrees(1, 0.1) || agrees(-1, 0.1)
		}
		if slices.ContainsFunc(job.Sides, func(s *Side) bool { return !sound(s) }) {
			units = append(units, unit)
		}
	}
	return units
}

// typical is the median of a metric times a power of the sample's ns/op.
func typical(e *record.Entry, m record.Method, unit metric.Unit, power float64) float64 {
	var xs []float64
	for _, s := range e.Samples {
		nanos, _ := s.Value(metric.Time)
		if v, ok := s.Value(unit); ok && s.Method == m {
			xs = append(xs, v*math.Pow(nanos, power))
		}
	}
	median, err := stats.Median(xs)
	if err != nil {
		return 0
	}
	return median
}
