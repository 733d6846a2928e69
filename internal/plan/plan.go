package plan

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/benchrun/benchrun/internal/gobuild"
	"github.com/benchrun/benchrun/internal/measure"
	"github.com/benchrun/benchrun/internal/measure/layout"
	"github.com/benchrun/benchrun/internal/measure/worker"
	"github.com/benchrun/benchrun/internal/record"
	"github.com/benchrun/benchrun/internal/source/callgraph"
)

// Options say which benchmarks a run is about, and how they are built.
type Options struct {
	// Packages is empty for the whole repository.
	Packages []string
	// Bench is the pattern as typed.
	Bench string
	// Benchtime is -benchtime as typed, or "".
	Benchtime string
	// Full or Iterations is what that comes to.
	Full       time.Duration
	Iterations int
	// Procs lists the GOMAXPROCS values to measure at.
	Procs   []int
	Timeout time.Duration
	Build   gobuild.Options
	// AsIs measures each side's own version of an edited benchmark.
	AsIs bool
	// Test runs each side's tests before its benchmarks count.
	Test bool
	// Commands are benchmarks of every comparison.
	Commands []Command
	// Jobs is how many benchmark processes may run side by side.
	Jobs int
	// Deadline, if set, is the end of the run, of which discovery leaves half for measuring.
	Deadline time.Time
	// ListAll lists the sub-benchmarks even of packages that a change cannot affect.
	ListAll bool
}

// Planner plans the jobs of one run. Close it once they are measured.
type Planner struct {
	Options
	Runner *worker.Runner
	// Run gives the policy, and takes notices and the time spent.
	Run *record.Run
	// Progress is told each step of a phase.
	Progress func(phase string, done, total int, what string)

	// Only, if set, narrows a comparison to the top-level benchmark above this one.
	Only *record.Group

	pattern worker.Pattern
	// excluded holds what the policy left out, whose patterns therefore did match.
	excluded []*record.Group
	// unlisted is set when some packages are known only by their top-level benchmarks.
	unlisted bool
	// dropped names the benchmarks that the change removes or skips, and that are measured all the same.
	dropped []string
	// blanked has the names that each name with a secret blanked stands for.
	blanked map[string][]string
	origins map[*measure.Job]*origin
	sources callgraph.Loader
	// compiled has the import paths of the packages whose compiled code was compared, and changed what differs in them.
	compiled map[string]bool
	changed  map[changeKey]*Changed
	probes   map[*measure.Side]*probe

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

// judgesChange reports whether the run asks what one change did.
func (p *Planner) judgesChange() bool {
	return p.Run.Kind == record.Compare || p.Run.Kind == record.Gate
}

func (p *Planner) packageWords() string { return cmp.Or(strings.Join(p.Packages, " "), everything) }

func (p *Planner) spend(phase string, since time.Time) { p.Run.Spend(phase, time.Since(since)) }

// build links the first layout of each package that lacks one. A package that does not build keeps the reason.
func (p *Planner) build(ctx context.Context, packages ...*testPackage) error {
	defer p.spend("build", time.Now())
	begun := map[*testPackage]bool{}
	packages = slices.DeleteFunc(slices.Clone(packages), func(u *testPackage) bool {
		defer func() { begun[u] = true }()
		return !u.builds() || u.layouts != nil || len(u.TestFiles) == 0 || begun[u]
	})
	var programs []*gobuild.Program
	unitOf := map[*gobuild.Program]*testPackage{}
	for _, u := range packages {
		program := u.Program(u.code.salt, u.code.top())
		programs, unitOf[program] = append(programs, program), u
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	done := 0
	for _, batch := range gobuild.Batches(programs) {
		p.Progress("building", done, len(packages), batch[0].ImportPath)
		done += len(batch)
		group.Go(func() error {
			for i, err := range batch.Link(ctx) {
				if errors.Is(err, gobuild.ErrResources) {
					return err
				}
				unitOf[batch[i]].built(batch[i], err)
			}
			return nil
		})
	}
	return cmp.Or(group.Wait(), context.Cause(ctx))
}

func (u *testPackage) built(program *gobuild.Program, err error) {
	if err != nil {
		u.offline = u.Unresolved && u.code.Tree != nil && u.Toolchain.Download() != nil
		u.broken = &worker.Failure{State: record.Failed, Output: u.code.relative(err.Error())}
	} else {
		u.program, u.layouts, u.fingerprint = program, &layout.Pool{Program: program}, program.Fingerprint()
	}
}
