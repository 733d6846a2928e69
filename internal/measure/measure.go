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
	"github.com/benchrun/benchrun/internal/record"
	"github.com/benchrun/benchrun/internal/testbin"
)

// Bench runs benchmark processes. *testbin.Runner is the real one.
type Bench interface {
	Run(ctx context.Context, spec testbin.Spec) (testbin.Result, error)
	RunShared(ctx context.Context, specs []testbin.Spec) ([]testbin.Result, error)
}

// Side is something that can be measured for an entry.
type Side struct {
	Entry   *record.Entry
	Layouts *Layouts
	Leaf    *testbin.Leaf
	// Root is the folder of the user's own code, as it was compiled.
	Root string

	pilot
	waits waits
	// hottest is the function whose alignment is followed, once sought.
	hottest *string
	// crowded counts the side's turns in which it was off the CPU for much of the time.
	crowded int
}

// Job is a group and those of its sides that run, in the entries' order.
type Job struct {
	Group *record.Group
	Sides []*Side
	// Open, if set, says what more samples should settle, in place of the group's undecided verdicts.
	Open func() []compare.Question

	piloted bool
	// resumed is set when the group already had samples.
	resumed bool
	// hooked is set when every side has the hook. If one lacks it, none uses it.
	hooked  bool
	queue   []*batch
	round   int
	layouts map[record.Method][]int
	// spent is the time taken so far, and cap where that stops if the run has no budget.
	spent, cap time.Duration
	// jitter is where the job stands in its sequence of sample sizes.
	jitter float64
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
	// TurnsReason, if set, rules out a shared core.
	TurnsReason string
}

// Status is how far sampling has come.
type Status struct {
	Done, Total int
	Left        time.Duration
	Benchmark   string
}

// Engine measures jobs into a run folder.
type Engine struct {
	Options
	Bench  Bench
	Folder *record.Folder
	// Progress is told the status several times a second.
	Progress func(Status)
	// Hottest names the function with most samples in a CPU profile.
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

	random *rand.Rand
	// sampleTime is the usual length of a sample, after the budget has had its say.
	sampleTime time.Duration
	// linkAllowance is the time that further layouts may still take under a budget.
	linkAllowance time.Duration
}

const (
	// usualSample is short because most noise is drawn anew with each process
	// and layout, so that many samples tell more than long ones.
	usualSample    = 10 * time.Millisecond
	shortestSample = time.Millisecond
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
	open := e.prepare(jobs)
	total := len(open)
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
	done := 0
	var reported time.Time
	for range min(e.Cores, mostWorkers) {
		workers.Go(func() error {
			e.mu.Lock()
			defer e.mu.Unlock()
			for len(open) > 0 {
				if now := e.Now(); now.Sub(reported) > 100*time.Millisecond {
					reported = now
					e.Progress(Status{Done: done, Total: total, Left: e.timeLeft(open), Benchmark: open[0].Group.Name})
				}
				job := heap.Pop(&open).(*Job)
				more, err := e.step(ctx, job)
				if err != nil {
					fail(err)
					return err
				} else if more {
					heap.Push(&open, job)
				} else {
					done++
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

var errBudget = errors.New("the budget ended")

func (e *Engine) remaining() time.Duration { return e.Deadline.Sub(e.Now()) }

func (e *Engine) prepare(jobs []*Job) jobQueue {
	if e.random == nil {
		e.random = rand.New(rand.NewPCG(e.Folder.Run.Seed, 0))
		e.Cores = cmp.Or(e.Cores, runtime.GOMAXPROCS(0))
		e.machine = semaphore.NewWeighted(int64(e.Cores))
	}
	var open jobQueue
	sides := 0
	for _, job := range jobs {
		if len(job.Sides) > 0 {
			open = append(open, job)
			sides += len(job.Sides)
		}
	}
	heap.Init(&open)
	e.sampleTime = usualSample
	if !e.Deadline.IsZero() && sides > 0 {
		// Short samples for all are worth more than long ones for some.
		const processesPerSide = 30
		e.sampleTime = min(max(e.remaining()/time.Duration(sides*processesPerSide), shortestSample), usualSample)
		e.linkAllowance = e.remaining() * 2 / 5
	}
	if e.SampleTime > 0 {
		e.sampleTime = e.SampleTime
	}
	return open
}

// step takes one round of a job, and reports whether the job wants more.
func (e *Engine) step(ctx context.Context, job *Job) (more bool, err error) {
	if job.piloted && !e.Deadline.IsZero() && roundCost(job.queue[0].sides) > e.remaining() {
		return false, nil
	}
	if job.piloted {
		err = e.link(ctx, job)
	} else {
		err = e.occupy(ctx, job, "pilot", e.Cores, func() error { return e.pilotJob(ctx, job) })
		job.cap = max(usualCap, job.spent+slowRounds*roundCost(job.Sides))
	}
	if err == nil && len(job.queue) > 0 {
		cores := e.Cores
		if job.queue[0].method == record.Shared {
			cores = 1
		}
		err = e.occupy(ctx, job, "sample", cores, func() error { return e.takeRound(ctx, job) })
	}
	if errors.Is(err, errOverShare) {
		job.Group.Note("a process outlasted this benchmark's share of the budget")
		return false, nil
	} else if err != nil {
		return false, err
	}
	if len(job.queue) == 0 {
		if err := e.followAlignment(ctx, job); err != nil {
			return false, err
		}
		e.review(job)
	}
	return len(job.queue) > 0 && (job.spent < job.cap || !e.Deadline.IsZero()), nil
}

// slowRounds is how many rounds a slow benchmark may take: two looks and the checks.
const slowRounds = 13

// timeLeft estimates the rounds that are already asked for, and a first look at the other jobs.
func (e *Engine) timeLeft(open jobQueue) time.Duration {
	var left time.Duration
	for _, job := range open {
		if !job.piloted {
			left += time.Duration(len(job.Sides)) * 25 * e.sampleTime
		}
		for _, b := range job.queue {
			left += time.Duration(b.left) * roundCost(b.sides)
		}
	}
	if !e.Deadline.IsZero() {
		left = min(left, e.remaining())
	}
	return left
}
