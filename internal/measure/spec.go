package measure

import (
	"context"
	"errors"

	"github.com/benchrun/benchrun/internal/gobuild/hook"
	"github.com/benchrun/benchrun/internal/measure/testbin"
)

// mostPrefault bounds the heap that is touched before a sample.
const mostPrefault = 512 << 20

// sampleSpec is spec in the side's lane, if its team has lanes.
func (e *Engine) sampleSpec(job *Job, s *Side, layout, n int, mode hook.Mode) testbin.Spec {
	spec := e.spec(job, s, layout, n, mode)
	if spec.Among == nil {
		spec.Lane = testbin.Lane{Team: job.team.id, Side: s.Entry.Side}
	}
	return spec
}

// spec describes one process of a side.
func (e *Engine) spec(job *Job, s *Side, layout, n int, mode hook.Mode) testbin.Spec {
	spec := testbin.Spec{Binary: s.Layouts.Binary(s.Layouts.fit(layout)), Benchmark: s.Leaf.Benchmark, Procs: job.Group.Procs, N: n, Timeout: e.Timeout}
	if !e.Deadline.IsZero() {
		spec.Timeout = min(spec.Timeout, max(e.remaining()/2, 4*(roundCost([]*Side{s})+s.Leaf.SharedSetup)))
	}
	if !job.hooked {
		return spec
	}
	if s.amongSiblings {
		spec.Among = s.Leaf.Selection
	}
	window := s.seen.Window
	if n == 1 {
		window = s.Leaf.First.Window
	}
	spec.Hook = hook.Config{Mode: mode, Call: window.Call, Edge: window.Main, OpNanos: float64(e.sampleTime) / float64(n)}
	if mode == hook.CPUProfile || mode == hook.HeapProfile {
		spec.Hook.Edge = window.First
	}
	if spec.Hook.Prefault = int64(min(s.bytesPerOp()*float64(n), mostPrefault)); mode != hook.Inspect {
		spec.Hook.Prefault = min(spec.Hook.Prefault, s.inspected.Headroom)
	} else {
		spec.Hook.Prefault = 0
	}
	return spec
}

var errOverShare = errors.New("over its share of the budget")

// run runs one process alone.
func (e *Engine) run(ctx context.Context, spec testbin.Spec) (result testbin.Result, err error) {
	e.unlocked(func() { result, err = e.Bench.Run(ctx, spec) })
	if errors.Is(err, testbin.ErrTimeout) && spec.Timeout < e.Timeout {
		return result, errOverShare
	}
	return result, err
}
