package measure

import (
	"math"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/measure/testbin"
	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

// lengthCheck looks for costs that short samples never reach, such as a
// compaction, or the evictions of a cache that is full at last.
type lengthCheck struct {
	// rounds has the ns/op of the sides of each long round.
	rounds []map[*Side]float64
	// settled is set once there is nothing more to learn.
	settled bool
}

// noteLongRound keeps the times of a round that was long, whatever it was taken for.
func (job *Job) noteLongRound(b *batch, results []testbin.Result) {
	nanos := map[*Side]float64{}
	for i, s := range b.order {
		if b.method != job.Group.Method || 2*results[i].N < s.long || job.length.settled {
			return
		}
		if nanos[s], _ = (record.Sample{Values: results[i].Values}).Value(metric.Time); nanos[s] <= 0 {
			job.length.settled = true // it reports no time to check
		}
	}
	job.length.rounds = append(job.length.rounds, nanos)
}

// shortSamplesMislead reports whether long rounds give another ratio. Where it cannot tell yet, it queues one.
func (e *Engine) shortSamplesMislead(job *Job) bool {
	if job.length.settled || e.SampleTime > 0 || e.Iterations > 0 {
		return false
	}
	g, run := job.Group, e.Folder.Run
	for _, pair := range job.checkedPairs(compare.Ranked(run)) {
		a, b := pair[0], pair[1]
		if a.long < 4*a.n && b.long < 4*b.n {
			continue
		}
		var ratios []float64
		for _, nanos := range job.length.rounds {
			if nanos[a] > 0 && nanos[b] > 0 {
				ratios = append(ratios, math.Log(nanos[b]/nanos[a]))
			}
		}
		switch compare.CheckLength(a.Entry, b.Entry, g.Method, ratios, run.Policy.ThresholdFor(g, metric.Time)) {
		case compare.Disagrees:
			job.queue = nil
			return true
		case compare.Doubtful:
			job.ask(g.Method, 1, a, b)
		}
	}
	for _, b := range job.queue {
		b.long = true
	}
	return false
}

func (job *Job) lengthenSamples() {
	job.Group.Note("short samples gave another ratio than long ones, so it was measured on long ones")
	for _, s := range job.Sides {
		s.n, s.watchful = s.long, s.long
	}
	job.length.settled = true
}
