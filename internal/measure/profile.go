package measure

import (
	"context"
	"fmt"
	"math"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/benchrun/benchrun/internal/gobuild/hook"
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
		workers.SetLimit(min(e.Cores, MostWorkers))
	}
	for i, s := range job.Sides {
		workers.Go(func() (err error) {
			captures[i], err = e.profileSide(ctx, job, s, kinds, cpuTime)
			return err
		})
	}
	return captures, workers.Wait()
}

func (e *Engine) profileSide(ctx context.Context, job *Job, s *Side, kinds []record.ProfileKind, cpuTime time.Duration) ([]record.Capture, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	var captures []record.Capture
	for _, kind := range kinds {
		processes, n := 1, s.opsIn(cpuTime/cpuCaptures)
		switch kind {
		case record.CPU:
			processes = cpuCaptures
		case record.Heap:
			n = heapOps(job)
		}
		for i := range processes {
			path := filepath.Join(e.Scratch, fmt.Sprintf("%s-%d.%s", record.FileName(s.Entry.Side), i, kind))
			spec := e.spec(job, s, 1+i%s.Layouts.count(), n, hook.Solo)
			switch {
			case kind == record.CPU && job.hooked:
				spec = e.spec(job, s, 1+i%s.Layouts.count(), n, hook.CPUProfile)
				spec.Hook.Profile = path
			case kind == record.Heap && job.hooked:
				spec = e.spec(job, s, 1, n, hook.HeapProfile)
				spec.Hook.Profile, spec.Hook.Prefault = path, 0
			case kind == record.Heap:
				spec.Flags = []string{"-test.memprofile=" + path, "-test.memprofilerate=1"}
			default:
				spec.Flags = []string{fmt.Sprintf("-test.%sprofile=%s", kind, path)}
			}
			spec.Timeout = e.Timeout
			if _, err := e.run(ctx, spec); err != nil {
				return nil, err
			}
			captures = append(captures, record.Capture{Kind: kind, Path: path, N: n})
		}
	}
	return captures, nil
}

func (s *Side) opsIn(d time.Duration) int {
	if s.once {
		return 1
	}
	return int(min(max(float64(s.n), float64(d)/s.perOp), mostOps))
}

// heapOps is one N for all sides, so that what is allocated once weighs the same in each.
func heapOps(job *Job) int {
	n := math.MaxInt
	for _, s := range job.Sides {
		allocs, _ := record.Sample{Values: s.seen.Values}.Value(metric.Allocs)
		n = min(n, s.n, max(1, int(mostRecorded/max(allocs, 0.01))))
	}
	return n
}

// CPUShare is the part of the side's ns/op that it spends on a CPU: below 1 if
// it waits, and above 1 if it runs in parallel.
func (s *Side) CPUShare(g *record.Group) float64 {
	w := s.inspected
	if g.Method == record.Shared || w.CPU == 0 || w.Span <= w.Runnable {
		return 1
	}
	return float64(w.CPU) / float64(w.Span-w.Runnable)
}
