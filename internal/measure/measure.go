// Package measure samples groups of sides until their comparisons are decided. Variants, revisions,
// patches and bisect steps are all the same to it: sides, each a program and a benchmark in it.
//
// Package experiment says what each benchmark wants next, and this one when and where that happens.
// One loop owns the cores and the budget. It gives a free core either a link, which makes one more
// layout, or a pass: one worker a side, in one layout, that visits benchmark after benchmark.
package measure

import (
	"cmp"
	"context"
	"time"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/measure/experiment"
	"github.com/benchrun/benchrun/internal/measure/layout"
	"github.com/benchrun/benchrun/internal/measure/worker"
	"github.com/benchrun/benchrun/internal/record"
)

// Side is something that can be measured for an entry.
type Side struct {
	experiment.Side
	Layouts *layout.Pool
	Catalog *worker.Catalog
	// Root is the folder of the user's own code, as it was compiled.
	Root string
}

// Job is a group and those of its sides that run, in the entries' order.
type Job struct {
	Group *record.Group
	Sides []*Side
	// Open, if set, says what more samples should settle, in place of the group's undecided verdicts.
	Open func() []compare.Question
}

// Options are the user's choices about sampling.
type Options struct {
	// Benchtime or Iterations, if set, is go test's -benchtime.
	Benchtime  time.Duration
	Iterations int
	// Timeout limits one call of a benchmark.
	Timeout time.Duration
	// Jobs is how many cores to measure on, or 0 for all that are safe to use.
	Jobs int
	// TurnsReason, if set, rules out a shared core, and two benchmark processes at once.
	TurnsReason string
}

// Engine measures jobs into a run folder.
type Engine struct {
	Options
	Machine Machine
	// Start starts a worker. (*worker.Runner).Start is the real one.
	Start  func(worker.Spec) worker.Worker
	Folder *record.Folder
	// Deadline ends sampling. If zero, each benchmark has a cap of its own.
	Deadline time.Time
	// Reserve, if set, is asked once, MostReserved before the deadline, how much of that to leave for what follows.
	Reserve      func() time.Duration
	MostReserved time.Duration
	// Progress is told the status as it changes.
	Progress func(Status)
	// Hottest names the function that dominates a CPU profile, if one does.
	Hottest func(profile string) (string, error)
	// Scratch is a folder for files that are needed only for a moment.
	Scratch string
}

// Status is how far sampling has come.
type Status struct {
	Done, Total int
	Left        time.Duration
	Benchmark   string
}

const (
	// usualSample is short because most noise is drawn anew with each process
	// and layout, so that many samples tell more than long ones.
	usualSample    = 10 * time.Millisecond
	shortestSample = time.Millisecond
	// samplesPerSide is how many a budget should pay for. Short samples for all are worth more than long ones for some.
	samplesPerSide = 30
	// usualCap is the most time that one benchmark takes without a budget, unless its operations are slow.
	usualCap = 20 * time.Second
)

// Measure samples the jobs, whose groups must be in the folder's run. It returns the context's error if that ends it.
func (e *Engine) Measure(ctx context.Context, jobs []*Job) error {
	config := &experiment.Config{
		Run: e.Folder.Run, Short: usualSample, Full: cmp.Or(e.Benchtime, time.Second), Iterations: e.Iterations,
		TurnsReason: cmp.Or(e.TurnsReason, e.Machine.NoSharing), Cap: usualCap, Record: e.Folder.Add,
	}
	if !e.Deadline.IsZero() {
		share := time.Until(e.Deadline) * time.Duration(len(e.cores())) / time.Duration(max(1, countSides(jobs)))
		config.Short, config.Cap = min(max(share/samplesPerSide/2, shortestSample), usualSample), 0
	}
	s := newSchedule(e, config, jobs)
	if err := e.Folder.Save(); err != nil {
		return err
	}
	return s.run(ctx)
}

// countSides leaves out those that are only checked.
func countSides(jobs []*Job) (n int) {
	for _, job := range jobs {
		if job.Group.Length != record.Check {
			n += len(job.Sides)
		}
	}
	return n
}

// cores lists those to measure on, best first.
func (e *Engine) cores() []int {
	return e.Machine.Cores[:min(cmp.Or(e.Jobs, e.Machine.Safe), len(e.Machine.Cores))]
}

func (e *Engine) spec(job *Job, s *Side, layout int) worker.Spec {
	spec := worker.Spec{Binary: s.Layouts.Binary(layout), Procs: job.Group.Procs, Catalog: s.Catalog, Timeout: e.Timeout}
	for _, peer := range job.Sides {
		spec.Peers = append(spec.Peers, peer.Catalog)
	}
	return spec
}
