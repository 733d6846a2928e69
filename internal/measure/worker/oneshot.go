package worker

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/benchrun/benchrun/internal/record"
)

// runPlain runs a binary without the hook to its end. Only -test.v makes it name what it runs and skips.
func (r *Runner) runPlain(ctx context.Context, spec Spec, n int, selection ...string) (*process, error) {
	flags := append([]string{"-test.v", "-test.benchmem", "-test.cpu=" + strconv.Itoa(spec.procs()), "-test.benchtime=" + strconv.Itoa(n) + "x"}, selection...)
	p, err := r.start(spec, "", newPlainReader(spec.procs()), flags...)
	if err == nil {
		p.end(ctx)
		if errors.Is(p.exit, ErrTooMany) {
			err = ErrTooMany
		}
	}
	return p, err
}

// callPlain makes one call in a process of its own. Now and then package testing exits before
// a panic has unwound, having printed just what it does for a late skip. So a skip must show again.
func (r *Runner) callPlain(ctx context.Context, spec Spec, leaf *Leaf, n int) (result Result, err error) {
	const tries = 4
	for range tries {
		result, err = r.callPlainOnce(ctx, spec, leaf, n)
		if failure, ok := errors.AsType[*Failure](err); !ok || failure.State != record.Skipped {
			break
		}
	}
	return result, err
}

func (r *Runner) callPlainOnce(ctx context.Context, spec Spec, leaf *Leaf, n int) (Result, error) {
	p, err := r.runPlain(ctx, spec, n, leaf.selection()...)
	if err = cmp.Or(err, interrupted(ctx)); err != nil {
		return Result{}, err
	}
	calls := p.plain.calls
	has := func(state callState) bool {
		return slices.ContainsFunc(calls, func(c *call) bool { return c.state == state })
	}
	i := slices.IndexFunc(calls, func(c *call) bool { return c.Benchmark == leaf.Benchmark && c.state == measured })
	switch {
	case p.exit != nil || has(failed):
	case i >= 0:
		calls[i].result.Wall = time.Since(p.started)
		return calls[i].result, nil
	case has(skipped):
		return Result{}, p.failure(record.Skipped)
	}
	return Result{}, p.death(leaf.Name)
}

// discoverPlain is discoverHooked for a binary without the hook.
func (r *Runner) discoverPlain(ctx context.Context, spec Spec, s Search, crashed []string) (leaves []*Leaf, crash string, _ error) {
	selection, skip := []string{"-test.bench=" + s.Pattern.Within(s.Top)}, []string{r.Skip}
	for _, name := range crashed {
		skip = append(skip, Exactly(name))
	}
	if skip = slices.DeleteFunc(skip, func(pattern string) bool { return pattern == "" }); len(skip) > 0 {
		selection = append(selection, "-test.skip="+strings.Join(skip, "|"))
	}
	p, err := r.runPlain(ctx, spec, 1, selection...)
	if err != nil {
		return nil, "", err
	}
	if p.exit == nil && p.plain.calls == nil && len(skip) == 0 {
		return []*Leaf{{Name: s.Top, Failure: &Failure{State: record.Skipped, Output: "TestMain ran no benchmark"}}}, "", nil
	}
	panicked := p.exit != nil && strings.Contains(p.output.String(), "panic: ")
	leaves, crash = p.plainLeaves(s.Top)
	markShadowed(leaves)
	// Package testing may print a result for a leaf, and go on, while its panic unwinds. So the last few run alone.
	const suspects = 4
	for i := max(0, len(leaves)-suspects); panicked && i < len(leaves); i++ {
		if l := leaves[i]; l.Failure == nil {
			if _, err := r.callPlain(ctx, spec, l, 1); errors.As(err, &l.Failure) {
				return leaves[:i+1], l.Name, nil
			}
		}
	}
	return leaves, crash, nil
}

// plainLeaves returns what a process that has ended found, and the benchmark in which it died, if it did.
func (p *process) plainLeaves(top string) (leaves []*Leaf, crash string) {
	calls := p.plain.calls
	// A call that never ended in a process that did well was only output that looked like a name.
	died := func(c *call) bool { return c.state == unfinished && p.exit != nil }
	for i, c := range calls {
		if crash != "" {
			break
		}
		below := calls[i+1:]
		if end := slices.IndexFunc(below, func(d *call) bool { return !d.isBelow(c.Benchmark) }); end >= 0 {
			below = below[:end]
		}
		l := &Leaf{Benchmark: c.Benchmark, First: c.result}
		switch {
		case c.state == measured:
			l.First.Wall = time.Since(p.started) / time.Duration(len(calls))
		case c.state == parent || c.state == unfinished && !died(c) || slices.ContainsFunc(below, func(d *call) bool { return died(d) || d.state == failed }):
			continue
		case died(c):
			l.Failure, crash = p.lastFailure(c.Name), c.Name
		default:
			l.Failure = &Failure{State: record.State(c.state), Output: p.quote(c.output.String())}
		}
		leaves = append(leaves, l)
	}
	if p.exit != nil && (leaves == nil || crash == "" && errors.Is(p.exit, ErrCutShort)) {
		return append(leaves, &Leaf{Name: top, Failure: p.lastFailure(top)}), ""
	}
	return leaves, crash
}

func markShadowed(leaves []*Leaf) {
	parents := map[string]bool{}
	for _, l := range leaves {
		for i := strings.LastIndexByte(l.Name, '/'); i > 0; i = strings.LastIndexByte(l.Name[:i], '/') {
			parents[l.Name[:i]] = true
		}
	}
	for _, l := range leaves {
		l.shadowed = parents[l.Name]
	}
}
