// Package measure samples groups of sides until their comparisons are decided.
// Variants, revisions, patches and bisect steps are all the same to it: sides,
// each a program and a benchmark in it.
package measure

import (
	"container/heap"
	"context"
	"errors"
	"math/rand/v2"
	"time"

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
}

// Job is a group and those of its sides that run, in the entries' order.
type Job struct {
	Group *record.Group
	Sides []*Side

	piloted bool
	// hooked is set when every side has the hook. If one lacks it, none uses it.
	hooked  bool
	queue   []*batch
	round   int
	layouts map[record.Method][]int
	// spent is the time taken so far, and cap where that stops if the run has no budget.
	spent, cap time.Duration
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
	// Now is the clock, which tests replace.
	Now func() time.Time

	random *rand.Rand
	// sampleTime is the usual length of a sample, after the budget has had its say.
	sampleTime time.Duration
	// linkAllowance is the time that further layouts may still take under a budget.
	linkAllowance time.Duration
}

const (
	usualSample    = 25 * time.Millisecond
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
	var reported time.Time
	for len(open) > 0 {
		job := open[0]
		if now := e.Now(); now.Sub(reported) > 100*time.Millisecond {
			reported = now
			e.Progress(Status{Done: total - len(open), Total: total, Left: e.timeLeft(open), Benchmark: job.Group.Name})
		}
		more, err := e.step(ctx, job)
		switch {
		case errors.Is(err, errBudget):
			return nil
		case err != nil:
			return err
		case more:
			heap.Fix(&open, 0)
		default:
			heap.Pop(&open)
		}
	}
	return nil
}

var errBudget = errors.New("the budget ended")

func (e *Engine) remaining() time.Duration { return e.Deadline.Sub(e.Now()) }

func (e *Engine) prepare(jobs []*Job) jobQueue {
	if e.random == nil {
		e.random = rand.New(rand.NewPCG(e.Folder.Run.Seed, 0))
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
		const processesPerSide = 20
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
	if job.piloted {
		if err := e.link(ctx, job); err != nil {
			return false, err
		}
	}
	start := e.Now()
	if !job.piloted {
		err = e.pilotJob(ctx, job)
		job.cap = max(usualCap, e.Now().Sub(start)+slowRounds*roundCost(job.Sides))
	}
	if err == nil && len(job.queue) > 0 {
		err = e.takeRound(ctx, job)
	}
	job.spent += e.Now().Sub(start)
	if errors.Is(err, errOverShare) {
		job.Group.Note("a process outlasted this benchmark's share of the budget")
		return false, nil
	} else if err != nil {
		return false, err
	}
	if len(job.queue) == 0 {
		e.review(job)
	}
	if len(job.queue) == 0 {
		return false, nil
	}
	if e.Deadline.IsZero() {
		return job.spent < job.cap, nil
	}
	return roundCost(job.queue[0].sides) < e.remaining(), nil
}

// slowRounds is how many rounds a slow benchmark may take: two looks and the checks.
const slowRounds = 13

// timeLeft estimates the rounds that are already asked for, and a first look at the other jobs.
func (e *Engine) timeLeft(open jobQueue) time.Duration {
	var left time.Duration
	for _, job := range open {
		if !job.piloted {
			left += time.Duration(len(job.Sides)) * 12 * e.sampleTime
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

// jobQueue is a heap, least time spent first.
type jobQueue []*Job

func (q jobQueue) Len() int      { return len(q) }
func (q jobQueue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q *jobQueue) Push(x any)   { *q = append(*q, x.(*Job)) }

func (q jobQueue) Less(i, j int) bool {
	if q[i].spent != q[j].spent {
		return q[i].spent < q[j].spent
	}
	return q[i].Group.ID < q[j].Group.ID
}

func (q *jobQueue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
