package measure

import (
	"time"

	"github.com/benchrun/benchrun/internal/measure/testbin"
	"github.com/benchrun/benchrun/internal/metric"
)

// waits totals the time that a side's shared samples spent blocked, which the CPU clock misses.
type waits struct {
	blocked, cpu time.Duration
	// samples is how many of its rounds had a wait.
	rounds, samples int
}

func (w *waits) add(window *testbin.Window, tolerance float64) (waited bool) {
	w.rounds++
	w.cpu += window.CPU
	if waited = float64(window.Blocked) > tolerance*float64(window.CPU); waited {
		w.blocked += window.Blocked
		w.samples++
	}
	return waited
}

// matter reports whether the waiting could hide a change.
func (w *waits) matter(tolerance float64) bool { return float64(w.blocked) > tolerance*float64(w.cpu) }

// seeWaits takes note of a shared round's waiting, and reports whether it has moved the job to turns.
func (e *Engine) seeWaits(job *Job, b *batch, results []testbin.Result) bool {
	for i, s := range b.order {
		if waited := s.waits.add(results[i].Window, e.waitTolerance(job)); waited && b.long {
			for _, other := range job.Sides {
				other.watchful = other.long
			}
		}
		if s.waits.samples >= 2 && s.waits.matter(e.waitTolerance(job)) {
			job.takeTurns("it spends time waiting")
			if s.waits.samples < s.waits.rounds {
				for _, other := range job.Sides {
					other.n = other.watchful // only these meet the wait every time
				}
			}
			return true
		}
	}
	return false
}

func (e *Engine) waitTolerance(job *Job) float64 {
	return e.Folder.Run.Policy.ThresholdFor(job.Group, metric.Time) / 3
}
