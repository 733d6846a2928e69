package measure

import (
	"time"

	"github.com/benchrun/benchrun/internal/measure/testbin"
)

const (
	// goTestTime is how long go test runs a benchmark, and so the longest sample worth taking.
	goTestTime = time.Second
	mostOps    = 1_000_000_000
)

// ramp finds how a benchmark's time grows with N, from as few processes as it can.
type ramp struct {
	usual  time.Duration
	points []testbin.Result
	flat   int
}

func (r *ramp) last() testbin.Result { return r.points[len(r.points)-1] }

// effort is the time in a result that grows with N: the timed part, or all of
// the window when the timer is stopped and started on every operation.
func (r *ramp) effort(p testbin.Result) float64 {
	if p.Window != nil {
		if p.Window.Intervals > manyIntervals {
			return float64(p.Window.Span)
		}
		return float64(p.Timed)
	}
	// Without the hook only the life of the process shows stopped time, and set-up blurs that.
	if len(r.points) < 2 || p.N == 1 {
		return max(1, float64(p.Timed))
	}
	return max(1, float64(p.Timed), float64(p.Wall-r.points[1].Wall*3/2)/4)
}

// least is the point that took least, which bounds what is paid once.
func (r *ramp) least() testbin.Result {
	least := r.points[0]
	for _, p := range r.points {
		if r.effort(p) < r.effort(least) {
			least = p
		}
	}
	return least
}

// line splits the effort into a part paid once and a part per operation, in nanoseconds.
func (r *ramp) line() (once, perOp float64) {
	least, last := r.least(), r.last()
	perOp = r.effort(last) / float64(last.N)
	if last.N > least.N {
		slope := (r.effort(last) - r.effort(least)) / float64(last.N-least.N)
		if once = r.effort(least) - slope*float64(least.N); once > slope/2 && slope > 0 {
			return once, slope
		}
	}
	return 0, perOp
}

// size is the N for a sample. Timed set-up must be a small part of one, as it
// is under go test, or it would hide a change in the loop.
func (r *ramp) size() int {
	once, perOp := r.line()
	goal := max(float64(r.usual), min(20*once, float64(goTestTime)))
	return int(min(max(1, (goal-once)/perOp+0.5), mostOps))
}

// next returns the N to try next, or 0 when size can be trusted.
func (r *ramp) next() int {
	last := r.last()
	effort, floor := r.effort(last), r.effort(r.least())
	n := float64(last.N)
	switch {
	case last.N >= mostOps || last.N == 1 && effort >= float64(max(goTestTime, r.usual)):
		return 0
	case last.N > 1 && effort >= 2*floor && last.N >= r.size()/5:
		if before := r.points[len(r.points)-2]; r.flat > 0 && r.effort(before) < 2*floor && effort < float64(2*goTestTime) {
			// After a flat stretch, one rise may be only the machine.
			return int(min(3*n, mostOps))
		}
		return 0
	case last.N > 1 && effort < 2*floor && effort > float64(r.usual)/50:
		// Nothing has grown yet: a long timed set-up, or a benchmark that ignores N.
		r.flat++
		return int(min(n*min(float64(4*r.flat*r.flat), 40), mostOps))
	}
	// Go a hundred times further, or more if the whole window, stopped time included, allows.
	reach := 100 * n
	if last.Window != nil {
		reach = max(reach, n*float64(r.usual)/4/float64(max(1, last.Window.Span)))
	}
	return int(min(max(min(float64(r.size())/2, reach), 3*n), mostOps))
}

// ignoresN reports whether an operation came out cheaper than any loop can be.
func (r *ramp) ignoresN() bool {
	const impossible = 0.02 // ns
	last, floor := r.last(), r.effort(r.least())
	if last.N >= mostOps && r.effort(last) < 3*floor {
		return true
	}
	return last.N > 1e6 && (r.effort(last)-floor)/float64(last.N) < impossible
}
