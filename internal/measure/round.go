package measure

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/benchrun/benchrun/internal/gobuild/hook"
	"github.com/benchrun/benchrun/internal/measure/testbin"
	"github.com/benchrun/benchrun/internal/record"
)

// takeRound takes one sample of each side of the job's first batch.
func (e *Engine) takeRound(ctx context.Context, job *Job) error {
	b := job.queue[0]
	if b.left--; b.left == 0 {
		job.queue = job.queue[1:]
	}
	layout := job.nextLayout(b)
	// Each side goes first equally often, but never by a rule that noise could follow.
	if b.left%2 == 1 || b.order == nil {
		b.order = slices.Clone(b.sides)
		e.random.Shuffle(len(b.order), func(i, j int) { b.order[i], b.order[j] = b.order[j], b.order[i] })
	} else {
		slices.Reverse(b.order)
	}
	results, err := e.runRound(ctx, job, b, layout)
	if b.long && errors.Is(err, errOverShare) {
		// Its cost grows so fast with N that short samples have shown it already.
		job.length.settled, job.queue = true, nil
		return nil
	} else if results == nil {
		return err
	}
	if job.noteLongRound(b, results); b.long {
		return nil
	}
	if !b.sides[0].Layouts.Shuffles() {
		layout = 0
	}
	for i, r := range results {
		sample := record.Sample{Method: b.method, Round: job.round, Layout: layout, N: r.N, Values: r.Values}
		if err := e.Folder.Add(job.Group, b.order[i].Entry, sample); err != nil {
			return err
		}
	}
	job.round++
	return nil
}

// runRound returns no results if the job cannot go on as it is.
func (e *Engine) runRound(ctx context.Context, job *Job, b *batch, layout int) ([]testbin.Result, error) {
	run := e.runInTurns
	if b.method == record.Shared {
		run = e.runShared
	}
	specs := e.roundSpecs(job, b, layout)
	results, err := run(ctx, b, specs)
	_, failed := errors.AsType[*testbin.Failure](err)
	switch {
	case e.blameLayout(ctx, b, specs, layout, err):
		job.Group.Note("it failed in a shuffled link layout alone, which was left out")
		return e.runRound(ctx, job, b, layout)
	case b.method != record.Shared && err != nil:
		return nil, e.absorb(ctx, job, b.order[len(results)], err)
	case failed || errors.Is(err, testbin.ErrNotTogether):
		// If it fails alone too, the turns will say so.
		job.takeTurns("its sides fail when run at the same time")
		return nil, nil
	case err != nil || b.method == record.Shared && e.seeWaits(job, b, results):
		return nil, err
	}
	return results, nil
}

func (e *Engine) roundSpecs(job *Job, b *batch, layout int) []testbin.Spec {
	// Varying N keeps a collection, or any other periodic cost, from always
	// falling just inside one side's sample and just outside the other's.
	// Steps of the golden ratio cover the range evenly after any number of rounds.
	_, job.jitter = math.Modf(job.jitter + math.Phi)
	stretch := 0.75 + job.jitter/2
	if job.Group.Method == record.Turns && e.SampleTime == 0 && roundCost(b.sides) < time.Duration(len(b.sides))*3*e.sampleTime {
		// On the wall clock, starting goroutines and waking cores takes its time.
		stretch *= 2
	}
	lookOut := b.method == record.Shared && e.Iterations == 0 && slices.ContainsFunc(b.sides, func(s *Side) bool {
		return s.waits.rounds == 1 || s.waits.samples == 1 && s.waits.matter(e.waitTolerance(job))
	})
	fewest := slices.MinFunc(b.sides, func(a, b *Side) int { return a.n - b.n }).n
	var specs []testbin.Spec
	for _, s := range b.order {
		n := s.n
		if lookOut {
			n = s.watchful
		}
		if b.method == record.Counts {
			n = min(fewest, max(2, fewest/4))
		}
		if n >= 4 && e.Iterations == 0 {
			n = int(math.Round(float64(n) * stretch))
		}
		if b.long {
			n = s.long
		}
		spec := e.sampleSpec(job, s, layout, n, hook.Solo)
		if b.long {
			spec.Timeout = e.patience(b)
		}
		specs = append(specs, spec)
	}
	return specs
}

// patience is how long a round may take before something other than the machine must be the cause.
func (e *Engine) patience(b *batch) time.Duration {
	return min(e.Timeout, 3*time.Second+20*(roundCost(b.sides)+b.sides[0].Leaf.SharedSetup)+4*b.cost())
}

// runInTurns returns the results up to the side that fails.
func (e *Engine) runInTurns(ctx context.Context, b *batch, specs []testbin.Spec) (results []testbin.Result, _ error) {
	for i, spec := range specs {
		result, err := e.run(ctx, spec)
		if err != nil {
			return results, err
		}
		results = append(results, result)
		if w := result.Window; w != nil && b.method == record.Turns && w.Span-w.CPU > w.Span/10 {
			b.order[i].crowded++
		}
	}
	return results, nil
}

func (e *Engine) runShared(ctx context.Context, b *batch, specs []testbin.Spec) (results []testbin.Result, err error) {
	for i := range specs {
		// Sides that block each other must not take the whole timeout to say so.
		// Nor may the end of a budget pass for that, and cost them their samples.
		specs[i].Timeout = e.patience(b)
	}
	e.unlocked(func() { results, err = e.Bench.RunShared(ctx, specs) })
	if b.long && (errors.Is(err, testbin.ErrTimeout) || errors.Is(err, testbin.ErrNotTogether)) {
		return nil, errOverShare
	}
	return results, err
}
