package measure

import (
	"errors"
	"time"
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
