package measure

import (
	"errors"
	"time"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/metric"
)

var errBudget = errors.New("the budget ended")

func (e *Engine) remaining() time.Duration { return e.Deadline.Sub(e.Now()) }

// hasTimeFor reports whether the job's next round fits in the budget.
func (e *Engine) hasTimeFor(job *Job) bool {
	if e.Deadline.IsZero() {
		return true
	}
	if e.Reserve != nil && e.remaining() < e.MostReserved {
		e.Deadline, e.Reserve = e.Deadline.Add(-min(e.Reserve(), e.MostReserved)), nil
	}
	if !job.piloted {
		return e.remaining() > 0
	}
	return job.queue[0].cost() <= e.remaining()
}

// mostUrgency keeps a slow benchmark that seems to have changed from taking everything.
const mostUrgency = 100

// weighUrgency favours a job whose rounds all point beyond the threshold. A budget that is too
// short for every verdict, and spread evenly, would end with none, however large the change.
func (e *Engine) weighUrgency(job *Job) {
	if job.urgency > 1 {
		e.favour -= roundCost(job.Sides) / time.Duration(min(e.Cores, MostWorkers))
	}
	if job.urgency = 1; len(job.Sides) == 2 && e.favour > 0 {
		g := job.Group
		thresholds := compare.LeastMove(job.Sides[0].Entry, job.Sides[1].Entry, g.Method) / e.Folder.Run.Policy.ThresholdFor(g, metric.Time)
		job.urgency = min(max(1, thresholds*thresholds), mostUrgency)
	}
}
