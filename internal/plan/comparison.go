package plan

import (
	"context"
	"slices"

	"github.com/benchrun/benchrun/internal/measure"
	"github.com/benchrun/benchrun/internal/record"
)

// Comparison plans each benchmark on base and the heads, all loaded by LoadTree.
func (p *Planner) Comparison(ctx context.Context, base *Code, heads ...*Code) ([]*measure.Job, error) {
	codes := append([]*Code{base}, heads...)
	if err := checkPatterns(codes...); err != nil {
		return nil, err
	}
	lineups := p.lineUp(codes)
	for _, head := range heads {
		p.noticeNestedModules(base, head)
	}
	p.markBystanders(lineups)
	var needed []*unit
	for _, l := range lineups {
		needed = append(needed, l.needed()...)
	}
	if err := p.build(ctx, needed...); err != nil {
		return nil, err
	}
	for _, l := range lineups {
		l.compareBinaries()
	}
	p.markBystanders(lineups)
	var searches []*search
	for _, l := range lineups {
		for _, top := range l.tops {
			searches = append(searches, p.searchesOf(top, l.needed()...)...)
		}
	}
	if err := p.discoverAhead(ctx, searches); err != nil {
		return nil, err
	}
	var jobs []*measure.Job
	for i, l := range lineups {
		p.Progress("planning", i, len(lineups), l.name)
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

// benchmark is a top-level benchmark, and what the change does to it.
type benchmark struct {
	top string
	// own is each side's own version of it.
	own   *version
	scope record.Scope
	// lend is set when both it and the product changed, so that one version must serve all sides.
	lend bool
}

func (p *Planner) assess(ctx context.Context, l *lineup, top string, procs int) (b benchmark, err error) {
	b.top = top
	if !l.binary {
		// One side speaks for all, unless it reads something that differs.
		// What it failed for want of leaves little trace, so base is then asked too.
		if b.own, err = p.discoverOn(ctx, slices.Repeat(l.units[1:2], len(l.units)), top, procs); err != nil {
			return b, err
		}
		if testdata, other := l.data(b.own); !testdata && !other && !b.own.hasFailure(1) {
			b.scope = record.Unaffected
			return b, nil
		} else if b.own.cutShort() {
			b.lend = true // there is no time to ask base, so nothing of it is measured
			return b, nil
		}
	}
	if b.own, err = p.discoverOn(ctx, l.units, top, procs); err != nil {
		return b, err
	}
	testdata, other := l.data(b.own)
	if !p.AsIs && (testdata || l.editedIn(top) > 0) {
		if b.lend = l.product || other; !b.lend {
			b.scope = record.BenchmarkOnly
		}
	}
	return b, nil
}

func (p *Planner) comparePackage(ctx context.Context, l *lineup, procs int) ([]*measure.Job, error) {
	if l.bystander {
		return p.bystanderJobs(l, procs), nil
	}
	var benchmarks []benchmark
	loans := &loans{planner: p, lineup: l, procs: procs}
	for _, top := range l.tops {
		b, err := p.assess(ctx, l, top, procs)
		if err != nil {
			return nil, err
		}
		if benchmarks = append(benchmarks, b); b.lend && !b.own.cutShort() {
			loans.tops = append(loans.tops, top)
		}
	}
	var jobs []*measure.Job
	for _, b := range benchmarks {
		for _, id := range b.own.order {
			job := p.newJob(l.name, nameOf(id), procs)
			job.Group.Scope = b.scope
			chosen := b.own
			if slices.Contains(loans.tops, b.top) {
				var err error
				if chosen, err = loans.choose(ctx, job.Group, b.own, b.top, id); err != nil {
					return nil, err
				}
			}
			// A side that is missing, or a loan that was not made, would leave nothing fit to compare.
			unready := b.lend && b.own.cutShort()
			for side, code := range l.codes {
				leaf := chosen.leaf(side, id)
				addSide(job, code.Label, chosen.units[side], leaf)
				unready = unready || leaf.CutShort()
			}
			if unready || b.scope == record.Unaffected {
				job.Sides = nil
			}
			if b.scope == record.BenchmarkOnly && len(job.Sides) > 1 {
				job.Group.Note("only the benchmark itself changed, so each side ran its own version")
			}
			jobs = append(jobs, job)
		}
	}
	return jobs, nil
}
