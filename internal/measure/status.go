package measure

import (
	"slices"
	"time"
)

// Status is how far sampling has come.
type Status struct {
	Done, Total int
	Left        time.Duration
	Benchmark   string
}

// report tells the progress, if it is time to.
func (e *Engine) report(current *team, job *Job) {
	if e.Now().Sub(e.reported) < 100*time.Millisecond {
		return
	}
	// Count the rounds that are already asked for, and a few looks for the other jobs.
	var left time.Duration
	for _, t := range append(slices.Clip(e.open), current) {
		for _, job := range t.jobs {
			if !job.piloted {
				left += time.Duration(len(job.Sides)) * 40 * e.sampleTime
			}
			for _, b := range job.queue {
				left += time.Duration(b.left) * b.cost()
			}
		}
	}
	if !e.Deadline.IsZero() {
		left = min(left, e.remaining())
	}
	e.reported, e.status.Left, e.status.Benchmark = e.Now(), left, job.Group.Name
	e.Progress(e.status)
}
