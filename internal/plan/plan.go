// Package plan turns code into jobs for package measure: it builds the test
// binaries, discovers their benchmarks, and decides which sides are measured together.
package plan

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/benchrun/benchrun/internal/gobuild"
	"github.com/benchrun/benchrun/internal/measure"
	"github.com/benchrun/benchrun/internal/measure/testbin"
	"github.com/benchrun/benchrun/internal/record"
)

// Options say which benchmarks a run is about, and how they are built.
type Options struct {
	Packages []string
	// Bench is the pattern as typed.
	Bench string
	// Procs lists the GOMAXPROCS values to measure at.
	Procs   []int
	Timeout time.Duration
	Build   gobuild.Options
	// AsIs measures each side's own version of an edited benchmark.
	AsIs bool
	// OneAtATime keeps discoveries from running side by side.
	OneAtATime bool
	// Deadline, if set, is the end of the run, of which discovery leaves half for measuring.
	Deadline time.Time
	// ListAll lists the sub-benchmarks even of packages that a change cannot affect.
	ListAll bool
}

// Planner plans the jobs of one run. Close it once they are measured.
type Planner struct {
	Options
	Runner *testbin.Runner
	// Run gives the policy, and takes notices and the time spent.
	Run *record.Run
	// Progress is told each step of a phase.
	Progress func(phase string, done, total int, what string)

	// Only, if set, narrows a comparison to the top-level benchmark above this one.
	Only *record.Group

	pattern testbin.Pattern
	// excluded holds what the policy left out, whose patterns therefore did match.
	excluded []*record.Group
	// unlisted is set when some packages are known only by their top-level benchmarks.
	unlisted bool

	mu       sync.Mutex
	cleanups []func()
}

// Close frees the planner's checkouts and binaries.
func (p *Planner) Close() {
	for _, cleanup := range slices.Backward(p.cleanups) {
		cleanup()
	}
	p.cleanups = nil
}

func (p *Planner) onClose(cleanup func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cleanups = append(p.cleanups, cleanup)
}

// fallShort gives the run a reason to end in error, though the rest is still measured.
func (p *Planner) fallShort(reason string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !slices.Contains(p.Run.Errors, reason) {
		p.Run.Errors = append(p.Run.Errors, reason)
	}
}

func (p *Planner) spend(phase string, since time.Time) { p.Run.Spend(phase, time.Since(since)) }

// build links the first layout of each unit that lacks one. A unit that does not build keeps the reason.
func (p *Planner) build(ctx context.Context, units ...*unit) error {
	defer p.spend("build", time.Now())
	units = slices.DeleteFunc(slices.Clone(units), func(u *unit) bool { return !u.builds() || u.layouts != nil || len(u.TestFiles) == 0 })
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, u := range units {
		p.Progress("building", i, len(units), u.ImportPath)
		group.Go(func() error {
			program := u.Program(u.code.salt, u.code.top())
			if err := program.Link(ctx, 1); errors.Is(err, gobuild.ErrResources) {
				return err
			} else if err != nil {
				if errors.Is(err, gobuild.ErrDownload) {
					p.fallShort(u.code.Label + " needs a module that could not be downloaded, which says nothing of its code; check the network, GOPROXY and credentials, and try again")
				}
				u.broken = &testbin.Failure{State: record.Failed, Output: u.code.relative(err.Error())}
			} else {
				u.layouts, u.fingerprint = &measure.Layouts{Program: program}, program.Fingerprint()
			}
			return nil
		})
	}
	return cmp.Or(group.Wait(), context.Cause(ctx))
}
