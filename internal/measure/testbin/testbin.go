// Package testbin runs benchmark processes: it selects one benchmark, holds it
// to a deadline, and returns a result only when the process really produced one.
package testbin

import (
	"context"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/benchrun/benchrun/internal/gobuild/hook"
	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
	"github.com/benchrun/benchrun/internal/system/proc"
)

// Binary is a test binary and how go test would start it.
type Binary struct {
	Path, Dir       string
	Env, Exec, Args []string
	// Root is the folder that quoted output gives paths relative to.
	Root string
}

// Benchmark names one leaf of a binary.
type Benchmark struct {
	// Name is in full, with its Benchmark prefix.
	Name string
	// Twin is 1 for an external test's benchmark that repeats a name in the package.
	Twin int
	// Shadowed is set when other benchmarks have Name and a slash as their prefix.
	Shadowed bool
}

// Spec is one process.
type Spec struct {
	Binary
	Benchmark
	Procs, N int
	// Hook is the request to the overlay. With no Mode the overlay stays idle.
	Hook    hook.Config
	Flags   []string
	Timeout time.Duration
	// Lane, if set, keeps the process for the lane's next leaf.
	Lane Lane
	// Among, if set, is a Leaf's Selection, whose other benchmarks then run once too. It needs the hook.
	Among []string
}

// Result is the measured call of a benchmark function.
type Result struct {
	N      int
	Values []record.Value
	// Timed is the time on the benchmark's clock, and Wall the life of the process.
	Timed, Wall time.Duration
	// Window is nil without the hook.
	Window *Window
}

// Window is what the hook saw of the call.
type Window struct {
	// Call, First and Main locate the window: the call of the function, the
	// first edge that counts, and the edge where the real work begins.
	Call, First, Main int
	Intervals         int
	// Span runs from the first edge to the end, stopped time included.
	Span     time.Duration
	Parallel bool

	// Armed says that the requested edge was reached. The rest is then known.
	Armed   bool
	Sockets bool
	// CPU is the process's, Others the part of it on other threads, and Blocked
	// the time when the benchmark neither ran nor was ready to.
	CPU, Others, Blocked time.Duration
	// Collection is the CPU time of one collection, and Headroom the bytes between two.
	Collection time.Duration
	Headroom   int64
	// Live is the size of the heap that set-up left.
	Live int64
	// Runnable is how long the benchmark was kept from a core by other processes.
	Runnable time.Duration
}

// Failure is a benchmark that gave no result, as opposed to a fault of benchrun's own.
type Failure struct {
	// State is Failed or Skipped.
	State  record.State
	Output string
	// Exit is how the process ended, if badly.
	Exit error
}

func (f *Failure) Unwrap() error { return f.Exit }

func (f *Failure) Error() string { return "benchmark " + string(f.State) + ": " + f.Output }

// Runner starts benchmark processes. Discover, Run and RunShared are safe for concurrent use.
type Runner struct {
	// Flags are given to every process.
	Flags []string
	// Skip is a pattern of benchmarks that discovery leaves out.
	Skip string
	// Better collects the directions that discovered benchmarks gave their units.
	Better map[metric.Unit]metric.Direction

	betterLock sync.Mutex
	scratch    string
	processes  atomic.Int64
	lanes      lanes
}

// NewRunner makes a runner and its scratch folder.
func NewRunner(flags []string) (*Runner, error) {
	// Short, because benchmarks put Unix sockets in their temporary folder.
	scratch, err := proc.TempDir("br")
	return &Runner{Flags: flags, Better: map[metric.Unit]metric.Direction{}, scratch: scratch}, err
}

// Scratch is a folder that lasts until Close.
func (r *Runner) Scratch() string { return r.scratch }

// Close removes the scratch folder.
func (r *Runner) Close() error { return os.RemoveAll(r.scratch) }

// Run runs one benchmark alone. The error is a *Failure when the benchmark is at fault.
func (r *Runner) Run(ctx context.Context, spec Spec) (Result, error) {
	results, err := r.withLanes(ctx, []Spec{spec}, func(specs []Spec) ([]Result, error) {
		p, err := r.launch(ctx, specs[0])
		if err != nil {
			return nil, err
		}
		result, err := p.result(ctx)
		return []Result{result}, err
	})
	if err != nil {
		return Result{}, err
	}
	return results[0], nil
}
