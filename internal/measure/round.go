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
	specs := e.roundSpecs(job, b, layout)
	run := e.runInTurns
	if b.method == record.Shared {
		run = e.runShared
	}
	results, err := run(ctx, job, b, specs)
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

// runInTurns returns no results if a side fails.
func (e *Engine) runInTurns(ctx context.Context, job *Job, b *batch, specs []testbin.Spec) ([]testbin.Result, error) {
	var results []testbin.Result
	for i, spec := range specs {
		result, err := e.run(ctx, spec)
		if err != nil {
			return nil, job.absorb(b.order[i], err)
		}
		results = append(results, result)
		if w := result.Window; w != nil && b.method == record.Turns && w.Span-w.CPU > w.Span/10 {
			b.order[i].crowded++
		}
	}
	return results, nil
}

// runShared returns no results if the sides turn out to be unfit for a shared core.
func (e *Engine) runShared(ctx context.Context, job *Job, b *batch, specs []testbin.Spec) ([]testbin.Result, error) {
	for i := range specs {
		// Sides that block each other must not take the whole timeout to say so.
		// Nor may the end of a budget pass for that, and cost them their samples.
		specs[i].Timeout = e.patience(b)
	}
	var results []testbin.Result
	var err error
	e.unlocked(func() { results, err = e.Bench.RunShared(ctx, specs) })
	if b.long && (errors.Is(err, testbin.ErrTimeout) || errors.Is(err, testbin.ErrNotTogether)) {
		return nil, errOverShare
	} else if failure := (*testbin.Failure)(nil); errors.As(err, &failure) || errors.Is(err, testbin.ErrNotTogether) {
		// If it fails alone too, the turns will say so.
		job.takeTurns("its sides fail when run at the same time")
		return nil, nil
	} else if err != nil {
		return nil, err
	}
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
			return nil, nil
		}
	}
	return results, nil
}

func (e *Engine) waitTolerance(job *Job) float64 {
	return e.Folder.Run.Policy.ThresholdFor(job.Group, record.Time) / 3
}
