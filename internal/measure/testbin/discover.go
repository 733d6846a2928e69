package testbin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/benchrun/benchrun/internal/gobuild/hook"
	"github.com/benchrun/benchrun/internal/record"
)

// Leaf is a benchmark that discovery found, run once.
type Leaf struct {
	Benchmark
	// First is its result at N=1, unless Failure is set.
	First   Result
	Failure *Failure
	// Files is shared by the leaves of a top-level benchmark, since one may load data for all.
	Files *Files
	// SharedSetup is the time that its process spent outside any leaf.
	SharedSetup time.Duration
	// Selection is the flags that it was found with.
	Selection []string
}

// ErrCutShort is wrapped by the Failure, with no State, of the benchmark in
// which a discovery ran out of time. What follows that one is not known.
var ErrCutShort = errors.New("discovery was cut short")

// CutShort reports whether discovery ended at this leaf for want of time.
func (l *Leaf) CutShort() bool {
	return l != nil && l.Failure != nil && errors.Is(l.Failure, ErrCutShort)
}

// MostBenchmarks is the limit on one run's benchmarks.
const MostBenchmarks = 50_000

// ErrTooMany refuses a run past that limit.
var ErrTooMany = fmt.Errorf("there are more than the %d benchmarks that one run takes; narrow -bench or the packages", MostBenchmarks)

// mostCrashes is how many crashing leaves discovery steps over in one top-level benchmark.
const mostCrashes = 20

// Discover finds the leaves of the top-level benchmark top that pattern selects.
// They exist only while their parent runs, so it runs each once. spec gives the
// binary, Procs and Timeout. A limit above 0 bounds the whole of it.
func (r *Runner) Discover(ctx context.Context, spec Spec, top string, pattern Pattern, limit time.Duration) ([]*Leaf, error) {
	end := time.Now().Add(cmp.Or(limit, math.MaxInt64))
	spec.N, spec.Hook = 1, hook.Config{Mode: hook.Discover}
	files := &Files{Paths: map[string]bool{}}
	var leaves []*Leaf
	seen := map[Benchmark]bool{}
	var skip []string
	if r.Skip != "" {
		skip = append(skip, r.Skip)
	}
	for len(skip) <= mostCrashes {
		selection := []string{"-test.bench=" + pattern.Within(top)}
		if skip != nil {
			selection = append(selection, "-test.skip="+strings.Join(skip, "|"))
		}
		p, err := r.start(ctx, spec, selection)
		if err != nil {
			return nil, err
		}
		timer := time.AfterFunc(time.Until(end), p.kill)
		<-p.done
		cut := !timer.Stop() && p.exit != nil
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if len(p.out.calls()) > MostBenchmarks {
			return nil, ErrTooMany
		}
		found, crash := p.leaves(top)
		if cut {
			found, crash = cutAt(cmp.Or(crash, top), found), ""
		} else if p.out.hooked == nil && p.exit != nil && strings.Contains(p.out.tail.String(), "panic: ") {
			found, crash = r.findPanic(ctx, spec, found, crash)
		}
		if p.exit == nil && len(p.out.calls()) == 0 && skip == nil {
			found = []*Leaf{{Benchmark: Benchmark{Name: top}, Failure: &Failure{State: record.Skipped, Output: "TestMain ran no benchmark"}}}
		}
		setup := p.wall
		for _, c := range p.out.hooked {
			if c.state != parent {
				setup -= c.took
			}
		}
		for _, l := range found {
			if !seen[l.Benchmark] {
				seen[l.Benchmark], l.Files, l.SharedSetup, l.Selection = true, files, setup, selection
				leaves = append(leaves, l)
			}
		}
		p.out.files.inspect(p.started, p.tempDir)
		r.betterLock.Lock()
		maps.Copy(r.Better, p.out.better)
		r.betterLock.Unlock()
		for path, opened := range p.out.files.Paths {
			files.add(path, opened)
		}
		files.Written = max(files.Written, p.out.files.Written)
		if crash == "" || crash == top || slices.Contains(skip, Exactly(crash)) {
			break
		}
		skip = append(skip, Exactly(crash))
	}
	markShadowed(leaves)
	return leaves, nil
}

// cutAt puts the mark of a cut in place of the failure that killing the process made.
func cutAt(name string, found []*Leaf) []*Leaf {
	found = slices.DeleteFunc(found, func(l *Leaf) bool { return l.Name == name })
	return append(found, &Leaf{Benchmark: Benchmark{Name: name}, Failure: &Failure{Exit: ErrCutShort}})
}

// leaves returns what a discovery process found, and the benchmark in which it died, if it did.
func (p *process) leaves(top string) (leaves []*Leaf, crash string) {
	calls := p.out.calls()
	for i, c := range calls {
		// Package testing moves on while a panic unwinds, so what follows is not to be trusted.
		if crash != "" && !strings.HasPrefix(c.name, crash+"/") {
			break
		}
		l := &Leaf{Benchmark: Benchmark{Name: c.name, Twin: c.twin}, First: c.result}
		switch {
		case c.state == leaf:
			l.First.Wall = p.wall
		case c.state == parent || p.imitation(c) || p.childAtFault(c, calls[i+1:]):
			continue
		case c.state == skipped:
			l.Failure = &Failure{State: record.Skipped, Output: p.quote(c.output.String())}
		default:
			l.Failure = p.failure(c.output.String(), c.state == unfinished)
		}
		leaves = append(leaves, l)
		if c.state == unfinished {
			crash = c.name
		}
	}
	if p.exit != nil && len(leaves) == 0 {
		return []*Leaf{{Benchmark: Benchmark{Name: top}, Failure: p.failure(p.out.tail.String(), true)}}, ""
	}
	return leaves, crash
}

// findPanic runs the last few leaves alone, to see which one panics. Without the hook,
// package testing may print a result for it and go on while the panic unwinds.
func (r *Runner) findPanic(ctx context.Context, spec Spec, found []*Leaf, crash string) ([]*Leaf, string) {
	const suspects = 4
	for i := max(0, len(found)-suspects); i < len(found); i++ {
		if l := found[i]; l.Failure == nil {
			spec.Benchmark = l.Benchmark
			if _, err := r.Run(ctx, spec); errors.As(err, &l.Failure) {
				return found[:i+1], l.Name
			}
		}
	}
	return found, crash
}

// imitation reports whether a call was only a line of output that looked like a name.
func (p *process) imitation(c *call) bool {
	return c.state == unfinished && p.exit == nil && p.out.hooked == nil
}

// childAtFault reports whether c failed, or never ended, only because a benchmark below it did.
func (p *process) childAtFault(c *call, later []*call) bool {
	for _, d := range later {
		if !d.isBelow(c) {
			break
		}
		if d.state == unfinished && !p.imitation(d) || d.state == failed && c.state != unfinished {
			return true
		}
	}
	return false
}

func markShadowed(leaves []*Leaf) {
	prefixes := map[string]bool{}
	for _, l := range leaves {
		for i, c := range l.Name {
			if c == '/' {
				prefixes[l.Name[:i]] = true
			}
		}
	}
	for _, l := range leaves {
		l.Shadowed = prefixes[l.Name]
	}
}
