// Package measure samples groups of sides until their comparisons are decided.
// Variants, revisions, patches and bisect steps are all the same to it: sides,
// each a program and a benchmark in it.
package measure

import (
	"cmp"
	"container/heap"
	"context"
	"errors"
	"math/rand/v2"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/measure/testbin"
	"github.com/benchrun/benchrun/internal/record"
)

// Bench runs benchmark processes. *testbin.Runner is the real one.
type Bench interface {
	Run(ctx context.Context, spec testbin.Spec) (testbin.Result, error)
	RunShared(ctx context.Context, specs []testbin.Spec) ([]testbin.Result, error)
	Release(ctx context.Context, team int)
}

// Options are the user's choices about sampling.
type Options struct {
	// SampleTime or Iterations, if set, fixes the size of a sample.
	SampleTime time.Duration
	Iterations int
	// Timeout limits one process.
	Timeout time.Duration
	// Deadline ends sampling. If zero, each benchmark has a cap of its own.
	Deadline time.Time
	// Reserve, if set, is asked once, MostReserved before the deadline, how much of that to leave for what follows.
	Reserve      func() time.Duration
	MostReserved time.Duration
	// TurnsReason, if set, rules out a shared core.
	TurnsReason string
}

// Engine measures jobs into a run folder.
type Engine struct {
	Options
	Bench  Bench
	Folder *record.Folder
	// Progress is told the status several times a second.
	Progress func(Status)
	// Hottest names the function that dominates a CPU profile, if one does.
	Hottest func(profile string) (string, error)
	// Scratch is a folder for files that are needed only for a moment.
	Scratch string
	// Now is the clock, which tests replace.
	Now func() time.Time
	// Cores is how many to use, or 0 for all.
	Cores int

	// mu is held by whichever worker is not waiting for a process, and guards all else.
	mu      sync.Mutex
	machine *semaphore.Weighted
	linking sync.WaitGroup

	open     teamQueue
	status   Status
	reported time.Time
	random   *rand.Rand
	// sampleTime is the usual length of a sample, after the budget has had its say.
	sampleTime time.Duration
	// linkAllowance is the time that further layouts may still take under a budget.
	linkAllowance time.Duration
	linkedBytes   int64
	// favour is the time that urgent jobs may still take beyond their shares.
	favour time.Duration
}

const (
	// usualSample is short because most noise is drawn anew with each process
	// and layout, so that many samples tell more than long ones.
	usualSample    = 10 * time.Millisecond
	shortestSample = time.Millisecond
	// processesPerSide is how many a budget should pay for. Short samples for all are worth more than long ones for some.
	processesPerSide = 30
	// usualCap is the most time that one benchmark takes, unless its operations are slow.
	usualCap = 20 * time.Second
)

// Measure samples the jobs, whose groups must be in the folder's run. It always
// turns to the job that has had least time, so that however it ends, each has
// had its share. It returns the context's error if that ends it.
func (e *Engine) Measure(ctx context.Context, jobs []*Job) error {
	if err := e.Folder.Save(); err != nil {
		return err
	}
	e.prepare(jobs)
	e.status = Status{}
	for _, t := range e.open {
		e.status.Total += len(t.jobs)
	}
	if !e.Deadline.IsZero() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, e.remaining(), errBudget)
		defer cancel()
	}
	// A failure in one worker ends the other, but a finished run lets its last links finish.
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	defer e.linking.Wait()
	var workers errgroup.Group
	for range min(e.Cores, MostWorkers) {
		workers.Go(func() error {
			e.mu.Lock()
			defer e.mu.Unlock()
			for len(e.open) > 0 {
				t := heap.Pop(&e.open).(*team)
				if err := e.sweep(ctx, t); err != nil {
					fail(err)
					return err
				}
				if len(t.jobs) > 0 {
					heap.Push(&e.open, t)
				}
			}
			return nil
		})
	}
	if err := workers.Wait(); !errors.Is(err, errBudget) {
		return err
	}
	return nil
}

func (e *Engine) prepare(jobs []*Job) {
	if e.random == nil {
		e.random = rand.New(rand.NewPCG(e.Folder.Run.Seed, 0))
		e.Cores = cmp.Or(e.Cores, runtime.GOMAXPROCS(0))
		e.machine = semaphore.NewWeighted(int64(e.Cores))
	}
	sides := 0
	for _, job := range jobs {
		sides += len(job.Sides)
	}
	e.sampleTime = usualSample
	var share time.Duration
	if !e.Deadline.IsZero() && sides > 0 {
		share = e.remaining() / time.Duration(sides)
		e.sampleTime = min(max(share/processesPerSide, shortestSample), usualSample)
		// Without enough layouts, no number of samples proves a change.
		e.linkAllowance, e.favour = e.remaining()*2/3, e.remaining()/4
	}
	e.open = formTeams(jobs, share)
	heap.Init(&e.open)
	if e.SampleTime > 0 {
		e.sampleTime = e.SampleTime
	}
}

// step takes one round of a job, and reports whether the job wants more.
func (e *Engine) step(ctx context.Context, job *Job) (more bool, err error) {
	if !e.hasTimeFor(job) {
		return false, nil
	}
	if job.piloted {
		err = e.link(ctx, job)
	} else {
		err = e.pilot(ctx, job)
	}
	if err == nil && len(job.queue) > 0 {
		cores := e.Cores
		if job.queue[0].method == record.Shared {
			cores = 1
		}
		err = e.occupy(ctx, job, "sample", cores, func() error { return e.takeRound(ctx, job) })
	}
	if err == nil && job.mendSizes(compare.Ranked(e.Folder.Run)) {
		if err = e.startOver(job); err == nil {
			return e.step(ctx, job) // at once, or a budget might leave it with no sample
		}
	} else if err == nil && len(job.queue) == 0 {
		err = cmp.Or(e.followAlignment(ctx, job), e.review(job))
	}
	switch {
	case errors.Is(err, errStartAgain):
		return true, nil
	case errors.Is(err, errOverShare):
		job.Group.Note("a process outlasted this benchmark's share of the budget")
		return false, nil
	case err != nil:
		return false, err
	}
	e.weighUrgency(job)
	job.Finished = len(job.queue) == 0 || job.spent >= job.cap && e.Deadline.IsZero() && !job.queue[0].long
	return !job.Finished, nil
}

// slowRounds is how many rounds a slow benchmark may take: two looks and the checks.
const slowRounds = 13
