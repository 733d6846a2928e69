package experiment

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/aclements/go-moremath/stats"

	"github.com/benchrun/benchrun/internal/measure/worker"
	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

// Cost is how a side's time grows with N, and what else calibration saw of it. Times are in nanoseconds.
type Cost struct {
	// Once is timed in every call, and PerOp for each operation. Stretch is how much longer the stopped timer makes that.
	Once, PerOp, Stretch float64
	// Setup is the untimed part of a call.
	Setup time.Duration
	// Fixed, if set, is the only N that it can run with.
	Fixed int
	// Seen is its longest call in calibration.
	Seen worker.Result
	// CPUShare is the part of its time that it spends on a CPU: below 1 if it waits, and above 1 if it runs in parallel.
	CPUShare float64

	// recent has PerOp as the latest rounds saw it.
	recent [8]float64
	rounds int
	floors
	// uncollected is its ns/op with the collector off.
	uncollected float64
	// kept is the bytes that an operation was last seen to retain, and gap a command's wall time less its CPU time.
	kept, gap      float64
	ignoresN       bool
	note, whyTurns string
	leastLength    record.Length
}

const mostOps = worker.MostOps

// lengthOf is the time that a sample of that length takes.
func (c *Config) lengthOf(length record.Length) time.Duration {
	switch length {
	case record.Medium:
		return min(6*c.Short, c.Full)
	case record.Long:
		return min(30*c.Short, c.Full)
	case record.Full:
		return c.Full
	}
	return min(c.Short, c.Full)
}

// fullFor is the timed length of an audit. Where the timer is mostly stopped, go test may take minutes to reach its own.
func (c *Config) fullFor(cost Cost) float64 {
	const mostStretch = 3
	return float64(c.Full) * min(1, mostStretch/cost.Stretch)
}

// floors are the least spans of an experiment's calls. They are the same for all sides, whatever each one's
// calibration read, since a side whose calls were longer would read faster in every round.
type floors struct {
	// leastCall keeps timed set-up a small part, as it is under go test. In less it would hide a change in the loop.
	leastCall time.Duration
	// leastSample outlasts the cold caches after a long set-up, beside which it costs little more.
	leastSample time.Duration
}

func (c *Config) floorsOf(costs []Cost) (f floors) {
	for _, cost := range costs {
		f.leastCall = max(f.leastCall, time.Duration(20*cost.Once*cost.Stretch))
		f.leastSample = max(f.leastSample, min(3*cost.Setup, c.lengthOf(record.Medium)))
	}
	return f
}

// garbage is the bytes that n operations allocate.
func (c Cost) garbage(n int) int64 { return int64(c.Seen.Value(metric.Bytes) * float64(n)) }

// size is the N of a sample.
func (c *Config) size(cost Cost, length record.Length) int {
	if c.Iterations > 0 && cost.Fixed == 0 {
		return c.Iterations
	}
	goal := c.fullFor(cost)
	if length != record.Full {
		goal = min(float64(max(c.lengthOf(length), cost.leastCall, cost.leastSample))/cost.Stretch, goal)
	}
	return cost.opsIn(goal)
}

// OpsIn is the N that is timed for about d.
func (c Cost) OpsIn(d time.Duration) int { return c.opsIn(float64(d) / c.Stretch) }

func (c Cost) opsIn(nanos float64) int {
	if c.Fixed > 0 {
		return c.Fixed
	}
	return int(min(max(1, math.Round((nanos-c.Once)/c.PerOp)), mostOps))
}

// Least is about how long the shortest call takes.
func (c Cost) Least() time.Duration { return c.of(c.opsIn(0)) }

// of is about how long a call takes.
func (c Cost) of(n int) time.Duration {
	return c.Setup + time.Duration(c.Once+float64(n)*c.PerOp*c.Stretch)
}

// mayCollect reports whether a short sample of any side could fill its heap.
func (c *Config) mayCollect(costs []Cost) bool {
	return slices.ContainsFunc(costs, func(cost Cost) bool { return cost.garbage(c.size(cost, record.Short)) > cost.Seen.Window.Goal/32 })
}

// mostGarbage is the bytes above which a sample holds enough collections to even them out.
const mostGarbage = 64 << 20

// collectorCancels reports whether the collector's part is about the same on all sides, and so can move their ratios
// only a little. A short sample meets one or two collections, whose luck would then be most of its noise.
func (c *Config) collectorCancels(costs []Cost) bool {
	base := costs[0]
	return len(costs) > 1 && c.mayCollect(costs) && !slices.ContainsFunc(costs, func(cost Cost) bool {
		return differ(cost.Seen.Value(metric.Bytes), base.Seen.Value(metric.Bytes), 0.1) ||
			differ(cost.uncollected, base.uncollected, 0.25) || cost.garbage(c.size(cost, record.Short)) > mostGarbage
	})
}

// learn follows the geometric mean of the latest rounds, which are paired and so keep the sides in proportion.
func (c *Cost) learn(r worker.Result) {
	if timed := float64(r.Timed); c.Fixed == 0 && timed > 2*c.Once {
		c.recent[c.rounds%len(c.recent)] = (timed - c.Once) / float64(r.N)
		c.rounds++
		c.PerOp = stats.GeoMean(c.recent[:min(c.rounds, len(c.recent))])
	}
}

// readsWallClock reports whether a custom metric reads differently on a shared core. It is sound
// there if it matches calibration as it is, or once multiplied or divided by the benchmark's own time.
func (c Cost) readsWallClock(r worker.Result) bool {
	slower := r.Value(metric.Time) / c.Seen.Value(metric.Time)
	return slices.ContainsFunc(r.Values, func(v record.Value) bool {
		alone := c.Seen.Value(v.Unit)
		return v.Unit.Custom() && differ(v.Amount, alone, 0.1) && differ(v.Amount*slower, alone, 0.2) && differ(v.Amount/slower, alone, 0.2)
	})
}

// stopsOften reports whether a benchmark stops its timer inside its loop.
func stopsOften(r worker.Result) bool { return r.Window != nil && r.Window.Intervals > 3 }

// calibrate finds a side's cost, with calls that grow as go test's do.
func (v *Visit) calibrate(side int, do Do) (c Cost, err error) {
	call := func(r worker.Request) (worker.Result, error) { return do.one(side, r) }
	first, err := call(worker.Request{N: 1, Collect: true})
	if err != nil {
		return c, err
	}
	last, least := first, first
	for flat := 1.0; last.N < mostOps && c.Fixed == 0; {
		effort := float64(last.Timed)
		if stopsOften(last) {
			effort = float64(last.Window.Span)
		}
		goal := min(max(float64(v.lengthOf(record.Short))/2, 4*float64(least.Timed)), float64(v.Full))
		n := min(float64(last.N)*min(1.2*goal/effort*flat, 100), mostOps)
		if v.Iterations > 0 {
			n = float64(v.Iterations)
		}
		if effort >= goal && v.Iterations == 0 || last.N == v.Iterations {
			break
		}
		asked := max(int(n), last.N+1)
		next, err := call(worker.Request{N: asked})
		switch failure, _ := errors.AsType[*SideFailure](err); {
		case failure != nil && failure.State == record.Skipped:
			c.Fixed, c.note, last = 1, "it skips when N is above 1, so it is measured one operation a call", first
		case err != nil:
			return c, err
		case next.N != asked:
			c.Fixed, last = next.N, next
		default:
			if last = next; last.Timed < least.Timed {
				least = last
			}
			// What has not grown is a long timed set-up, or ignores N.
			if last.Timed < 2*least.Timed && !stopsOften(last) {
				flat *= 2
			}
		}
	}
	const impossible = 0.02 // ns an operation, which is less than any loop takes
	if c.Fixed == 0 && last.N > 1e6 && (float64(last.Timed-least.Timed)/float64(last.N) < impossible || last.N >= mostOps && last.Timed < 3*least.Timed) {
		c.Fixed, c.ignoresN, c.note, last = 1, true, "it ignores b.N, so it is measured one operation a call", first
	} else if first.N != 1 {
		c.Fixed = first.N
	}
	c.fit(least, last)
	if v.Regime.Alone || last.Window == nil {
		return c, nil
	}
	return c, v.inspect(&c, call)
}

// fit draws the line through two calls.
func (c *Cost) fit(least, last worker.Result) {
	c.Seen, c.Stretch, c.CPUShare, c.PerOp = last, 1, 1, max(float64(last.Timed), 1)/float64(last.N)
	if last.N > least.N && c.Fixed == 0 {
		slope := float64(last.Timed-least.Timed) / float64(last.N-least.N)
		if once := float64(least.Timed) - slope*float64(least.N); slope > 0 && once > slope/2 {
			c.Once, c.PerOp = once, slope
		}
	}
	if c.Setup = max(0, last.Wall-last.Timed); stopsOften(last) {
		c.Stretch, c.Setup = max(1, float64(last.Window.Span)/float64(last.Timed)), max(0, last.Wall-last.Window.Span)
	}
}

// shortInterval is the timed section at which reading the CPU clock, about 1 µs, starts to show.
const shortInterval = 50 * time.Microsecond

// inspect finds whether the CPU time of one thread can stand for the side's time.
func (v *Visit) inspect(c *Cost, call func(worker.Request) (worker.Result, error)) error {
	seen := c.Seen
	switch {
	case stopsOften(seen) && seen.Timed/time.Duration(seen.Window.Intervals) < shortInterval:
		c.whyTurns = "its timed sections are too short for the CPU clock"
		return nil
	case differ(seen.Value(metric.Time)*float64(seen.N), float64(seen.Timed), 0.001):
		c.whyTurns = "it reports its own ns/op"
		return nil
	}
	// The runtime's own threads stir as a call begins, so a sign must show again in longer ones.
	for _, length := range []time.Duration{v.Short / 2, 2 * v.Short, 4 * v.Short} {
		n := cmp.Or(v.Iterations, c.OpsIn(length))
		r, err := call(worker.Request{N: n, Edge: seen.Window.Main, Pin: true, Account: true, Settle: true, NoGC: true, Prefault: min(c.garbage(n), mostGarbage)})
		if err != nil || !r.Window.Pinned {
			return err
		}
		w := r.Window
		share := float64(w.Own+w.Others) / float64(max(1, w.Span))
		switch c.whyTurns = ""; {
		case w.Others > v.Short && concurrent(w):
			// That is past doubt, and a goroutine that hands work over is many times slower on a pinned thread.
			c.whyTurns, c.leastLength, c.CPUShare = severalGoroutines, record.Short, share
			return nil
		case w.Idle > w.Own:
			c.whyTurns = waits
		case concurrent(w):
			c.whyTurns = severalGoroutines
		case w.Idle > w.Own/10+300*time.Microsecond:
			// Only a long sample holds its share of a wait that comes now and then.
			c.whyTurns, c.leastLength = waits, record.Long
		default:
			c.leastLength, c.CPUShare, c.uncollected = record.Short, 1, r.Value(metric.Time)
			return nil
		}
		c.CPUShare = share
	}
	return nil
}
