package plan

import (
	"context"
	"slices"

	"github.com/benchrun/benchrun/internal/measure"
	"github.com/benchrun/benchrun/internal/record"
	"github.com/benchrun/benchrun/internal/testbin"
)

// lineup is one package across all sides, base first. A side that lacks it has nil.
type lineup struct {
	codes   []*Code
	changes []*change // from base to each head
	units   []*unit
	name    string
	tops    []string
	// product is set when any head's code under test differs, and binary when anything in its binary does.
	product, binary bool
}

// Comparison plans each benchmark on base and the heads, all loaded by LoadTree.
func (p *Planner) Comparison(ctx context.Context, base *Code, heads ...*Code) ([]*measure.Job, error) {
	codes := append([]*Code{base}, heads...)
	if err := checkPatterns(codes...); err != nil {
		return nil, err
	}
	lineups := p.lineUp(codes)
	var needed []*unit
	for _, l := range lineups {
		if l.binary {
			needed = append(needed, l.units...)
		} else {
			needed = append(needed, l.units[1])
		}
	}
	if err := p.build(ctx, needed...); err != nil {
		return nil, err
	}
	var jobs []*measure.Job
	for i, l := range lineups {
		p.Progress("discovering", i, len(lineups), l.name)
		for _, procs := range p.Procs {
			more, err := p.comparePackage(ctx, l, procs)
			if err != nil {
				return nil, err
			}
			jobs = append(jobs, more...)
		}
	}
	return p.finish(ctx, jobs, heads[0])
}

func (p *Planner) lineUp(codes []*Code) []*lineup {
	var changes []*change
	var keys []string
	for i, c := range codes {
		if i > 0 {
			changes = append(changes, newChange(codes[0], c, p.Run))
		}
		for _, u := range c.units {
			if len(u.tops) > 0 || u.broken != nil {
				keys = append(keys, u.key)
			}
		}
	}
	slices.Sort(keys)
	var lineups []*lineup
	for _, key := range slices.Compact(keys) {
		l := &lineup{codes: codes, changes: changes}
		for _, c := range codes {
			u := c.byKey[key]
			if l.units = append(l.units, u); u != nil {
				l.name, l.tops = u.ImportPath, append(l.tops, u.tops...)
			}
		}
		slices.Sort(l.tops)
		l.tops = slices.DeleteFunc(slices.Compact(l.tops), func(top string) bool { return p.skipsWhole(l.name, top) })
		base := l.units[0]
		for i, head := range l.units[1:] {
			if base == nil || head == nil {
				l.product, l.binary = true, true
				continue
			}
			l.product = changes[i].product(base, head, p.Run) || l.product
			l.binary = l.binary || l.product || changes[i].tests(base, head)
		}
		if len(l.tops) > 0 {
			lineups = append(lineups, l)
		}
	}
	return lineups
}

// version is one top-level benchmark as it runs on each side.
type version struct {
	units  []*unit
	leaves []map[testbin.Benchmark]*testbin.Leaf
	// order lists the leaves of all sides once each.
	order []testbin.Benchmark
	found [][]*testbin.Leaf
}

// identity drops what may differ between sides for the same leaf.
func identity(b testbin.Benchmark) testbin.Benchmark {
	return testbin.Benchmark{Name: b.Name, Twin: b.Twin}
}

func (p *Planner) discoverOn(ctx context.Context, units []*unit, top string, procs int) (*version, error) {
	v := &version{units: units}
	seen := map[testbin.Benchmark]bool{}
	for _, u := range units {
		leaves, err := p.discover(ctx, u, top, procs)
		if err != nil {
			return nil, err
		}
		byName := map[testbin.Benchmark]*testbin.Leaf{}
		for _, leaf := range leaves {
			id := identity(leaf.Benchmark)
			if byName[id] = leaf; !seen[id] {
				seen[id], v.order = true, append(v.order, id)
			}
		}
		v.leaves, v.found = append(v.leaves, byName), append(v.found, leaves)
	}
	// A parent that fails or skips on one side stands for the leaves that it has on another.
	v.order = slices.DeleteFunc(v.order, func(id testbin.Benchmark) bool {
		for side := range units {
			if leaf := v.leaves[side][id]; leaf != nil && leaf.Failure == nil {
				return false
			}
		}
		for side := range units {
			if v.leaves[side][id] == nil && slices.ContainsFunc(v.found[side], func(l *testbin.Leaf) bool {
				return isBelow(l.Name, id.Name) && !slices.ContainsFunc(v.leaves, func(m map[testbin.Benchmark]*testbin.Leaf) bool {
					return m[id] != nil && m[identity(l.Benchmark)] != nil
				})
			}) {
				return true
			}
		}
		return false
	})
	if len(v.order) == 0 && slices.ContainsFunc(units, func(u *unit) bool { return u != nil && u.broken != nil }) {
		v.order = []testbin.Benchmark{{Name: top}}
	}
	return v, nil
}

func isBelow(name, parent string) bool {
	return len(name) > len(parent) && name[len(parent)] == '/' && name[:len(parent)] == parent
}

// leaf returns a side's leaf, or the failure that kept it from being found, or nil if the side lacks it.
func (v *version) leaf(side int, id testbin.Benchmark) *testbin.Leaf {
	if u := v.units[side]; u != nil && u.broken != nil {
		return &testbin.Leaf{Failure: u.broken}
	}
	if leaf := v.leaves[side][id]; leaf != nil {
		return leaf
	}
	for _, other := range v.found[side] {
		if other.Failure != nil && isBelow(id.Name, other.Name) {
			return other
		}
	}
	return nil
}

func (v *version) runs(side int, id testbin.Benchmark) bool {
	leaf := v.leaf(side, id)
	return leaf != nil && leaf.Failure == nil
}

func (p *Planner) comparePackage(ctx context.Context, l *lineup, procs int) ([]*measure.Job, error) {
	type benchmark struct {
		top             string
		own             *version
		edited, product bool
		scope           record.Scope
	}
	var benchmarks []*benchmark
	var toLend []string
	for _, top := range l.tops {
		b := &benchmark{top: top}
		benchmarks = append(benchmarks, b)
		var err error
		if !l.binary {
			// One side speaks for all, unless it reads something that differs.
			if b.own, err = p.discoverOn(ctx, slices.Repeat(l.units[1:2], len(l.units)), top, procs); err != nil {
				return nil, err
			}
			if testdata, other := l.data(b.own); !testdata && !other && !b.own.hasFailure() {
				b.scope = record.Unaffected
				continue
			}
		}
		if b.own, err = p.discoverOn(ctx, l.units, top, procs); err != nil {
			return nil, err
		}
		testdata, other := l.data(b.own)
		b.edited, b.product = !p.AsIs && (testdata || l.editedIn(top) > 0), l.product || other
		if b.edited && b.product {
			toLend = append(toLend, top)
		} else if b.edited {
			b.scope = record.BenchmarkOnly
		}
	}
	loans := &loans{planner: p, lineup: l, tops: toLend, procs: procs}
	var jobs []*measure.Job
	for _, b := range benchmarks {
		for _, id := range b.own.order {
			job := p.newJob(l.name, nameOf(id), procs)
			job.Group.Scope = b.scope
			chosen := b.own
			if b.edited && b.product {
				var err error
				if chosen, err = loans.choose(ctx, job.Group, b.own, b.top, id); err != nil {
					return nil, err
				}
			}
			for side, code := range l.codes {
				addSide(job, code.Label, chosen.units[side], chosen.leaf(side, id))
			}
			if b.scope == record.BenchmarkOnly && len(job.Sides) > 1 {
				job.Group.Note("only the benchmark itself changed, so each side ran its own version")
			}
			if b.scope == record.Unaffected {
				job.Sides = nil
			}
			jobs = append(jobs, job)
		}
	}
	return jobs, nil
}

// hasFailure reports whether any leaf failed. A file that is missing leaves little trace, so base is then asked too.
func (v *version) hasFailure() bool {
	return slices.ContainsFunc(v.found[0], func(l *testbin.Leaf) bool { return l.Failure != nil && l.Failure.State == record.Failed })
}

// data says which kinds of changed file the benchmark reads on any side.
func (l *lineup) data(v *version) (testdata, other bool) {
	for i, c := range l.changes {
		for _, side := range []int{0, i + 1} {
			t, o := c.data(v.units[side], v.found[side])
			testdata, other = testdata || t, other || o
		}
	}
	return testdata, other
}

// editedIn returns the first head whose code for a benchmark is not base's, or 0.
func (l *lineup) editedIn(top string) int {
	if base := l.units[0]; base != nil && base.broken == nil {
		for side, u := range l.units {
			if u != nil && u.broken == nil && u.tests.Digest(top) != base.tests.Digest(top) {
				return side
			}
		}
	}
	return 0
}
