// Package plan turns code into jobs for package measure: it builds the test
// binaries, discovers their benchmarks, and decides which sides are measured together.
package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/benchrun/benchrun/internal/gobuild"
	"github.com/benchrun/benchrun/internal/measure"
	"github.com/benchrun/benchrun/internal/measure/testbin"
	"github.com/benchrun/benchrun/internal/record"
	"github.com/benchrun/benchrun/internal/record/policy"
	"github.com/benchrun/benchrun/internal/system/brief"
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

// MostBenchmarks is the limit on one run's benchmarks.
const MostBenchmarks = 50_000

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
				u.layouts = &measure.Layouts{Program: program}
			}
			return nil
		})
	}
	return cmp.Or(group.Wait(), context.Cause(ctx))
}

// nameOf is a leaf's name as rows show it.
func nameOf(b testbin.Benchmark) string {
	name := b.Name
	if b.Twin > 0 {
		top, _, _ := strings.Cut(name, "/")
		name = fmt.Sprintf("%s#%02d%s", top, b.Twin, name[len(top):])
	}
	if name == "Benchmark" {
		return name
	}
	return strings.TrimPrefix(name, "Benchmark")
}

// topOf undoes nameOf as far as the Benchmark function.
func topOf(g *record.Group) string {
	top, _, _ := strings.Cut(g.Name, "/")
	top, _, _ = strings.Cut(top, "#")
	if top == "Benchmark" {
		return top
	}
	return "Benchmark" + top
}

func (p *Planner) newJob(pkg, name string, procs int) *measure.Job {
	if len(p.Procs) > 1 {
		name += "/cpu=" + strconv.Itoa(procs)
	}
	return &measure.Job{Group: &record.Group{Package: pkg, Name: name, Procs: procs}}
}

// addSide gives the job an entry for a leaf of u, which is nil where the side lacks it.
func addSide(job *measure.Job, label string, u *unit, leaf *testbin.Leaf) {
	entry := &record.Entry{Side: label}
	job.Group.Entries = append(job.Group.Entries, entry)
	switch {
	case leaf == nil:
		entry.State = record.Absent
	case leaf.Failure != nil:
		entry.State, entry.Output = leaf.Failure.State, leaf.Failure.Output
	default:
		job.Sides = append(job.Sides, &measure.Side{Entry: entry, Layouts: u.layouts, Leaf: leaf, Root: u.root()})
	}
}

// skipsWhole reports whether the policy leaves out everything under a top-level benchmark, so that it need not run at all.
func (p *Planner) skipsWhole(pkg, top string) bool {
	g := &record.Group{Package: pkg, Name: nameOf(testbin.Benchmark{Name: top})}
	skip := p.Run.Policy.Excludes(g, "") && p.Run.Policy.Excludes(&record.Group{Package: pkg, Name: g.Name + "/\x00"}, "")
	if skip {
		p.excluded = append(p.excluded, g)
	}
	return skip
}

// finish drops what the policy leaves out, and refuses a plan with nothing in it.
func (p *Planner) finish(ctx context.Context, jobs []*measure.Job, code *Code) ([]*measure.Job, error) {
	if len(jobs) > MostBenchmarks {
		return nil, fmt.Errorf("%d benchmarks are more than the %d that one run takes; narrow -bench or the packages", len(jobs), MostBenchmarks)
	}
	rules := &p.Run.Policy
	// The policy file's directions win over the benchmarks' own.
	maps.Copy(p.Runner.Better, rules.Better)
	rules.Better = p.Runner.Better
	all := slices.Clone(p.excluded)
	for _, job := range jobs {
		all = append(all, job.Group)
	}
	if len(all) == 0 && p.Only != nil {
		return nil, nil
	} else if len(all) == 0 {
		return nil, p.nothingMatched(ctx, code)
	}
	for _, message := range policy.Unmatched(*rules, all) {
		if p.unlisted {
			message += " (sub-benchmarks of packages that this change cannot affect were not listed)"
		}
		p.Run.Notice("%s", message)
	}
	jobs = slices.DeleteFunc(jobs, func(job *measure.Job) bool { return rules.Excludes(job.Group, "") })
	if len(jobs) == 0 {
		return nil, errors.New("the policy file leaves out every benchmark that matched; remove an exclusion or widen -bench")
	}
	return jobs, nil
}

// nothingMatched is the error for an empty plan. It names what does exist.
func (p *Planner) nothingMatched(ctx context.Context, code *Code) error {
	var names []string
	selection := fmt.Sprintf("-bench %q", p.Bench)
	if p.Runner.Skip != "" {
		selection += fmt.Sprintf(" with -skip %q", p.Runner.Skip)
	}
	p.pattern, p.Runner.Skip = testbin.Pattern{{""}}, ""
	for _, u := range code.units {
		if len(u.tops) > 0 {
			// The top-level name matched, so the fault lies further down.
			clear(u.leaves)
			leaves, _ := p.discover(ctx, u, u.tops[0], p.Procs[0])
			names = nil
			for _, l := range leaves {
				names = append(names, l.Name)
			}
			break
		}
		names = append(names, u.tests.Benchmarks()...)
	}
	where := strings.Join(p.Packages, " ")
	if len(names) == 0 {
		return fmt.Errorf("no benchmarks in %s (%d packages with tests); add a func BenchmarkXxx(b *testing.B) to a _test.go file, or check the packages and -tags", where, len(code.units))
	}
	return fmt.Errorf("%s matches no benchmark in %s; there are: %s", selection, where, brief.List(names, 20))
}
