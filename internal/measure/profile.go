package measure

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/benchrun/benchrun/internal/measure/experiment"
	"github.com/benchrun/benchrun/internal/measure/worker"
	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

const (
	// cpuCaptures is how many processes, each in its own layout, make a side's CPU profile.
	cpuCaptures = 2
	// mostRecorded bounds a heap profile's run, which records a stack for every allocation.
	mostRecorded = 50_000
)

// Profile runs a measured job's sides again, untimed, and returns the raw profiles
// of each, which last until the next call. cpuTime is how long a CPU profile should be.
func (e *Engine) Profile(ctx context.Context, job *Job, kinds []record.ProfileKind, cpuTime time.Duration) ([][]record.Capture, error) {
	captures := make([][]record.Capture, len(job.Sides))
	var workers errgroup.Group
	if workers.SetLimit(1); job.Group.Method == record.Shared {
		workers.SetLimit(len(e.cores()))
	}
	ready := slices.MinFunc(job.Sides, func(a, b *Side) int { return a.Layouts.Ready() - b.Layouts.Ready() }).Layouts.Ready()
	for i, s := range job.Sides {
		workers.Go(func() error {
			for _, kind := range kinds {
				layouts, n := 1, s.Cost().OpsIn(cpuTime/cpuCaptures)
				switch kind {
				case record.CPU:
					layouts = cpuCaptures
				case record.Heap, record.Kept:
					n = cmp.Or(s.Cost().Fixed, job.CommonOps())
				}
				for k := range layouts {
					c := record.Capture{Kind: kind, N: n, Path: filepath.Join(e.Scratch, fmt.Sprintf("%s-%d.%s", record.FileName(s.Entry.Side), k, kind))}
					// The last layouts are matched, so their luck is no difference between the sides.
					if err := e.capture(ctx, job, s, max(1, ready-k), &c); err != nil {
						return err
					}
					captures[i] = append(captures[i], c)
				}
			}
			return nil
		})
	}
	return captures, workers.Wait()
}

// TimeToProfile is about how long Profile takes. Each capture makes two calls, and however short it is meant to be, each has its set-up and one operation.
func (job *Job) TimeToProfile(kinds []record.ProfileKind, cpuTime time.Duration) (sum time.Duration) {
	captures := time.Duration(len(kinds) + cpuCaptures - 1)
	for _, s := range job.Sides {
		sum += cpuTime*3/2 + 2*captures*s.Cost().Least()
	}
	return sum
}

// capture has the hook profile the timed window, or else package testing the whole process.
func (e *Engine) capture(ctx context.Context, job *Job, s *Side, layout int, c *record.Capture) error {
	spec, window := e.spec(job, s, layout), s.Cost().Seen.Window
	request := worker.Request{N: c.N, Collect: true, OpNanos: s.Cost().PerOp, Company: job.company()}
	switch {
	case window != nil && c.Kind != record.Block && c.Kind != record.Mutex:
		spec.Heap, request.Settle, request.Edge, request.Profile, request.Path = c.Kind != record.CPU, true, window.First, c.Kind, c.Path
	case c.Kind == record.Heap:
		spec.Flags = []string{"-test.memprofile=" + c.Path, "-test.memprofilerate=1"}
	default:
		spec.Flags, spec.Catalog = []string{fmt.Sprintf("-test.%sprofile=%s", c.Kind, c.Path)}, &worker.Catalog{}
	}
	if c.Kind == record.Kept {
		spec.Godebug, request.Edge = worker.ExactHeap, window.Main
		return e.captureKept(ctx, spec, s.Leaf, request, c)
	}
	return e.withWorker(ctx, spec, func(w worker.Worker) (err error) {
		if window != nil && !window.Loop && s.Cost().Fixed == 0 {
			// As under go test, what is set up on first use is not in the measured call.
			_, err = w.Call(ctx, s.Leaf, worker.Request{N: 1, Company: request.Company})
		}
		if err == nil {
			_, err = w.Call(ctx, s.Leaf, request)
		}
		return err
	})
}

// captureKept profiles the live heap half way through a call, where the call's own objects are still alive.
// If call after call ends before that, the profile is of the last one's end, and has only what outlived it.
func (e *Engine) captureKept(ctx context.Context, spec worker.Spec, leaf *worker.Leaf, request worker.Request, c *record.Capture) error {
	var warm, r worker.Result
	for range worker.MostMisses {
		err := e.withWorker(ctx, spec, func(w worker.Worker) (err error) {
			warm, r, err = request.Followed(request.N, func(r worker.Request) (worker.Result, error) { return w.Call(ctx, leaf, r) })
			return err
		})
		if err != nil {
			return err
		}
		if !r.MissedMidway() {
			break
		}
	}
	if r.Heap != nil && len(r.Heap.Marks) > 0 {
		c.N = max(1, int(float64(c.N)*min(1, r.Heap.Marks[0].Allocated/warm.Forecast(c.N).Bytes)))
	}
	return nil
}

func (e *Engine) withWorker(ctx context.Context, spec worker.Spec, use func(worker.Worker) error) error {
	w := e.Start(spec)
	err := use(w)
	_ = w.Close(ctx) // a parent may miss the siblings that were left out
	return cmp.Or(err, context.Cause(ctx))
}

// company is that of the job's samples, since what an earlier benchmark leaves may be what a profile has to explain.
func (job *Job) company() worker.Company {
	var sides []*experiment.Side
	for _, s := range job.Sides {
		sides = append(sides, &s.Side)
	}
	return experiment.CompanyOf(job.Group.Regime(), sides)
}

// CommonOps is one N for all sides of a measured job, so that what is done once weighs the same in each.
func (job *Job) CommonOps() int {
	n := math.MaxInt
	for _, s := range job.Sides {
		c := s.Cost()
		n = min(n, max(c.OpsIn(usualSample), c.Seen.N), max(1, int(mostRecorded/max(c.Seen.Value(metric.Allocs), 0.01))))
	}
	return n
}
