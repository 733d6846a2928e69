// Package worker runs benchmark processes. A Worker is one side's test binary in one layout: it lives
// for many calls of many benchmarks, and returns a result only when the process really produced one.
package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/benchrun/benchrun/internal/gobuild"
	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
	"github.com/benchrun/benchrun/internal/system/proc"
)

// A Worker calls benchmark functions. It starts a process when it needs one, and is not safe for concurrent use.
type Worker interface {
	// Call calls a leaf's function once. The error is a *Failure when the benchmark is at fault.
	Call(ctx context.Context, leaf *Leaf, r Request) (Result, error)
	// Close lets the process end by itself, and returns a *Failure if it ends badly. The worker can be used again.
	Close(ctx context.Context) error
}

// A Spec is the process of a worker.
type Spec struct {
	gobuild.Binary
	Procs int
	// Catalog has the binary's benchmarks, which may have to run before the one that is asked for.
	Catalog *Catalog
	// Peers has the catalogs of all the sides that are compared, its own among them.
	Peers []*Catalog

	Flags []string
	// Heap readies it for a heap profile.
	Heap bool
	// Godebug, if set, goes before the user's own GODEBUG.
	Godebug string
	// Timeout limits one call, and the way to it.
	Timeout time.Duration
}

// The settings for Spec.Godebug.
const (
	// KeepPages has the runtime give memory back lazily, so that using it again costs no page fault.
	KeepPages = "madvdontneed=0"
	// ExactHeap stops the world to collect. Otherwise all that is allocated meanwhile counts as live.
	ExactHeap = "gcstoptheworld=1"
)

// procs is the process's GOMAXPROCS.
func (s Spec) procs() int { return cmp.Or(s.MaxProcs, s.Procs) }

// A Request is how to make one call. Without the hook only N counts.
type Request struct {
	N int
	// Repeats is how many more calls follow at once. Before each, it yields its core.
	Repeats int
	// Pin keeps the benchmark on Core, and times it by its CPU clock. Account also reads what its threads did.
	Pin, Account bool
	Core         int
	// Confine keeps the collector there too, with GOMAXPROCS at 1 once the window opens.
	Confine bool
	// Edge is the start or reset of the timer at which the window opens, from 1. The rest applies there.
	Edge int
	// Meet, if set, is called just before, and holds the window until it returns.
	Meet func()
	// Settle collects set-up's garbage, after touching Prefault bytes of heap.
	Settle   bool
	Prefault int64
	// NoGC turns the collector off. Any work on another thread is then the benchmark's own.
	NoGC bool
	// Profile is a kind to write to Path.
	Profile record.ProfileKind
	Path    string

	Follow *Follow
	// Collect has package testing collect before the call, as it does under go test.
	Collect bool
	// OpNanos sizes RunParallel's batches.
	OpNanos float64
	Company Company
}

// Result is one call of a benchmark function.
type Result struct {
	N      int
	Values []record.Value
	// Timed is the time on the benchmark's clock, and Wall that of the whole call, set-up included.
	Timed, Wall time.Duration
	// Window is nil without the hook.
	Window *Window
	// Heap is set if the request had Follow.
	Heap *Heap
	// Earlier has the calls before this one, if the request had Repeats.
	Earlier []Result
}

// Value returns the result's figure in a unit, or 0.
func (r Result) Value(unit metric.Unit) float64 {
	amount, _ := record.Sample{Values: r.Values}.Value(unit)
	return amount
}

// Window is what the hook saw of a call.
type Window struct {
	Loop, Parallel bool
	// First is the first edge that counts, and Main the one where the real work begins.
	First, Main int
	Intervals   int
	// Span runs from the first edge to the last stop, stopped time included.
	Span time.Duration
	// Heap is the memory that the process has taken, and Goal the heap at which it next collects.
	Heap, Goal int64

	// Pinned says that the window opened on the core that was asked for. The rest needs an Account.
	Pinned      bool
	Collections int
	// Own is the CPU time of the benchmark's thread, and Others that of the rest.
	// Idle is the least time in which it waited for something outside the process.
	Own, Others, Idle time.Duration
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

// ErrTimeout is wrapped by the Failure of a benchmark that outlived its Timeout.
var ErrTimeout = errors.New("timed out")

// WithTimeout returns a context whose end is a benchmark's failure, and not the run's.
func WithTimeout(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, limit, timeout(limit))
}

type timeout time.Duration

func (t timeout) Is(err error) bool { return err == ErrTimeout }

func (t timeout) Error() string {
	return fmt.Sprintf("timed out after %v; it hangs, or needs a longer -timeout or -budget", time.Duration(t).Round(time.Second/10))
}

// interrupted returns why the run has ended, if it has.
func interrupted(ctx context.Context) error {
	if err := context.Cause(ctx); !errors.Is(err, ErrTimeout) {
		return err
	}
	return nil
}

// Runner starts workers. It is safe for concurrent use.
type Runner struct {
	// Flags are given to every process.
	Flags []string
	// Bench and Skip are the user's patterns.
	Bench, Skip string
	// Better collects the directions that discovered benchmarks gave their units.
	Better map[metric.Unit]metric.Direction

	betterLock sync.Mutex
	scratch    string
	processes  atomic.Int64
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

// Start returns a worker. Where the hook cannot be had, each call is a process of its own.
func (r *Runner) Start(spec Spec) Worker { return &server{runner: r, spec: spec} }
