package measure

import (
	"context"
	"time"
)

// MostWorkers is how many jobs advance at once. Whatever else runs on the
// machine meets both sides of a shared core alike, so a second shared round, or
// a link, may run beside one. Anything on the wall clock has the machine alone.
const MostWorkers = 2

// occupy runs work once the given number of cores is free, and charges its time to the job and the phase.
func (e *Engine) occupy(ctx context.Context, job *Job, phase string, cores int, work func() error) (err error) {
	e.unlocked(func() { err = e.machine.Acquire(ctx, int64(cores)) })
	if err != nil {
		return context.Cause(ctx)
	}
	defer e.machine.Release(int64(cores))
	start := e.Now()
	err = work()
	took := e.Now().Sub(start)
	job.spent += took
	e.Folder.Run.Spend(phase, took*time.Duration(cores)/time.Duration(min(e.Cores, max(cores, MostWorkers))))
	return err
}

// unlocked lets the other workers go on while this one waits.
func (e *Engine) unlocked(wait func()) {
	e.mu.Unlock()
	defer e.mu.Lock()
	wait()
}
