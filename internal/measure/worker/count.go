package worker

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/benchrun/benchrun/internal/gobuild"
	"github.com/benchrun/benchrun/internal/record"
	"github.com/benchrun/benchrun/internal/system/outline"
)

// An Extent is how far a count goes: to the N that the real binary reaches in Time, or to Iterations.
type Extent struct {
	Time       time.Duration
	Iterations int
	// InCompany runs other benchmarks first, as go test does. What they and the process's start run is left out.
	InCompany bool
}

// Briefly is enough to meet all but rare paths.
var Briefly = Extent{Time: 2 * time.Millisecond}

// MostOps is the largest N, as under go test.
const MostOps = 1_000_000_000

// mostSetup is that of a process, beyond which counting a leaf would take longer than sampling it with its siblings.
const mostSetup = 250 * time.Millisecond

// Count runs a leaf in a fresh process of a binary that counts, and returns the counts of its last call. spec is the real binary.
func (r *Runner) Count(ctx context.Context, spec Spec, counting gobuild.Binary, leaf *Leaf, extent Extent) (outline.Counts, error) {
	if leaf.First.Window == nil {
		return nil, errUnheard
	} else if leaf.Setup > mostSetup {
		return nil, errors.New("its set-up is too slow to repeat for every leaf")
	}
	request := Request{Edge: leaf.First.Window.First, Profile: record.Count, Path: filepath.Join(r.scratch, "counts-"+strconv.FormatInt(r.processes.Add(1), 10))}
	defer os.Remove(request.Path)
	if extent.InCompany {
		request.Company = QuickOthers
	} else if !leaf.NeedsEarlier {
		spec.Catalog = &Catalog{}
	}
	// A hang is for the sampling to wait out.
	spec.Timeout = min(spec.Timeout, 5*time.Second+20*(extent.Time+leaf.First.Wall+leaf.Setup)+time.Duration(extent.Iterations)*leaf.First.Timed)
	least := extent.Iterations
	if least == 0 && extent.Time > Briefly.Time {
		// Counting slows a benchmark, which would then stop short of go test's N.
		last, err := r.grow(ctx, spec, leaf, Request{Company: request.Company}, Extent{Time: 5 * Briefly.Time}, 0, func() error { return nil })
		if err != nil {
			return nil, err
		}
		least = next(last, extent.Time)
	}
	var first, counts outline.Counts
	spec.Binary = counting
	_, err := r.grow(ctx, spec, leaf, request, extent, least, func() error {
		text, err := os.ReadFile(request.Path)
		if err == nil {
			counts, err = outline.ParseCounts(string(text))
		}
		if first == nil && extent.InCompany {
			first = counts
		}
		return errors.Join(err, os.Remove(request.Path))
	})
	for place, count := range counts {
		counts[place] = outline.Count{Timed: count.Timed, Ever: max(count.Timed, count.Ever-first[place].Ever)}
	}
	return counts, err
}

// grow calls a leaf with a growing N, as go test does, until it has reached both the extent and the least N.
func (r *Runner) grow(ctx context.Context, spec Spec, leaf *Leaf, request Request, extent Extent, least int, afterEach func() error) (Result, error) {
	w := r.Start(spec)
	defer w.Close(ctx) //nolint:errcheck // a parent may miss the siblings that were left out
	for request.N = 1; ; {
		last, err := w.Call(ctx, leaf, request)
		if err != nil {
			return last, err
		}
		reached := last.N >= least && (extent.Iterations > 0 || next(last, extent.Time) <= last.N*3/2)
		if err := afterEach(); err != nil || reached || last.N != request.N || last.N >= MostOps {
			return last, err
		}
		request.N = cmp.Or(extent.Iterations, max(least, min(100*last.N, next(last, extent.Time))))
	}
}

// next is the N that go test would try after a call, to reach a time. As in an
// audit, a benchmark whose timer is mostly stopped gets three times that on the wall clock.
func next(last Result, goal time.Duration) int {
	spent := max(last.Timed, last.Window.Span/3)
	return int(min(max(1, 1.2*float64(last.N)*float64(goal)/float64(spent)), MostOps))
}
