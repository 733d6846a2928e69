package plan

import (
	"context"
	"slices"

	"github.com/benchrun/benchrun/internal/measure"
	"github.com/benchrun/benchrun/internal/measure/worker"
	"github.com/benchrun/benchrun/internal/record"
	"github.com/benchrun/benchrun/internal/system/brief"
)

// Comparison plans each benchmark on base and the heads, all loaded by LoadTree.
func (p *Planner) Comparison(ctx context.Context, base *Code, heads ...*Code) ([]*measure.Job, error) {
	codes := append([]*Code{base}, heads...)
	if err := checkPatterns(codes...); err != nil {
		return nil, err
	}
	jobs, err := p.compare(ctx, codes, p.ListAll, func(pkg, top string) bool {
		return !p.skipsWhole(pkg, top) && (p.Only == nil || pkg == p.Only.Package && top == topOf(p.Only))
	})
	if err != nil {
		return nil, err
	}
	if err := p.testSides(ctx, jobs); err != nil {
		return nil, err
	}
	commands, err := p.compareCommands(ctx, codes)
	if err != nil {
		return nil, err
	}
	return p.finish(ctx, append(jobs, commands...), heads[0])
}

// compare plans the top-level benchmarks that wanted picks. Those that the change
// cannot affect are not run, and have one job each, unless listAll asks for their leaves.
func (p *Planner) compare(ctx context.Context, codes []*Code, listAll bool, wanted func(pkg, top string) bool) ([]*measure.Job, error) {
	if p.origins == nil {
		p.origins = map[*measure.Job]*origin{}
	}
	lineups, err := p.lineUp(ctx, codes, wanted)
	if err != nil {
		return nil, err
	}
	// An ancestor that stands in for base differs by more than the change.
	if p.judgesChange() && p.compiled == nil {
		if err := p.compileAll(ctx, codes, lineups); err != nil {
			return nil, err
		}
	}
	var differing []*unit
	for _, l := range lineups {
		if l.binary {
			differing = append(differing, l.units...)
		}
	}
	if err := p.build(ctx, differing...); err != nil {
		return nil, err
	}
	for _, l := range lineups {
		l.compareBinaries()
	}
	if err := p.watchAll(ctx, lineups); err != nil {
		return nil, err
	}
	lineups = p.withoutLeftOut(lineups)
	assessed := make([][]benchmark, len(lineups))
	var searches []*search
	for i, l := range lineups {
		for _, top := range l.tops {
			b := l.assess(top, listAll || p.Run.Policy.LimitsIn(l.name))
			assessed[i], searches = append(assessed[i], b), append(searches, p.searchesOf(top, b.units...)...)
		}
	}
	if err := p.discoverAhead(ctx, searches); err != nil {
		return nil, err
	}
	var jobs []*measure.Job
	for i, l := range lineups {
		p.Progress("planning", i, len(lineups), l.name)
		for _, procs := range p.Procs {
			more, err := p.comparePackage(ctx, l, assessed[i], procs)
			if err != nil {
				return nil, err
			}
			jobs = append(jobs, more...)
		}
	}
	return jobs, nil
}

// withoutLeftOut drops the packages that a wildcard passes over, and names the modules of those that are affected.
func (p *Planner) withoutLeftOut(lineups []*lineup) []*lineup {
	var modules []string
	for _, l := range lineups {
		affected := func(top string) bool { return l.stale != "" || l.assess(top, false).scope == "" }
		if l.choice == leftOut && slices.ContainsFunc(l.tops, affected) {
			u := l.units[slices.IndexFunc(l.units, func(u *unit) bool { return u != nil })]
			name, _ := u.code.inTree(u.Root)
			modules = append(modules, name)
		}
	}
	if slices.Sort(modules); modules != nil {
		say := p.Run.Notice
		if p.Run.Kind == record.Gate {
			say = p.Run.Gap
		}
		say("the change affects benchmarks in modules that %s leaves out (%s); name no package to cover them, or [[exclude]] them in .benchrun.toml",
			p.packageWords(), brief.List(slices.Compact(modules), 10))
	}
	return slices.DeleteFunc(lineups, func(l *lineup) bool { return l.choice == leftOut })
}

// benchmark is a top-level benchmark, and what the change does to it.
type benchmark struct {
	top string
	// units are those whose leaves are wanted, by side.
	units []*unit
	scope record.Scope
	// lend is set when both it and the product changed, so that one version must serve all sides.
	lend bool
}

func (l *lineup) assess(top string, listAll bool) benchmark {
	b := benchmark{top: top, units: l.units}
	testdata, other := l.data(top)
	switch edited := l.editedIn(top) > 0; {
	case !l.binary && !testdata && !other:
		if b.scope, b.units = record.Unaffected, nil; listAll {
			b.units = slices.Repeat(l.units[1:2], len(l.units))
		}
	case !testdata && !edited:
	case l.product || other:
		b.lend = true
	default:
		b.scope = record.BenchmarkOnly
	}
	return b
}

func (p *Planner) comparePackage(ctx context.Context, l *lineup, benchmarks []benchmark, procs int) ([]*measure.Job, error) {
	loans := &loans{planner: p, lineup: l, procs: procs}
	own := make([]*version, len(benchmarks))
	for i, b := range benchmarks {
		var err error
		if own[i], err = p.discoverOn(ctx, b.units, b.top, procs); err != nil {
			return nil, err
		}
		if b.lend && !own[i].cutShort() {
			loans.tops = append(loans.tops, b.top)
		}
	}
	var jobs []*measure.Job
	newJob := func(b benchmark, id worker.Benchmark) *measure.Job {
		job := p.newJob(l.name, p.rowName(id, l.units...), procs)
		job.Group.Scope, job.Group.Stale, jobs = b.scope, l.stale, append(jobs, job)
		if l.keys[0] != l.keys[len(l.keys)-1] {
			job.Group.Note("the package moved here from " + l.keys[0])
		}
		return job
	}
	for i, b := range benchmarks {
		if b.units == nil {
			job := newJob(b, worker.Benchmark{Name: b.top})
			for _, code := range l.codes {
				job.Group.Entries = append(job.Group.Entries, &record.Entry{Side: code.Label})
			}
			p.unlisted = true
		}
		for _, id := range own[i].order {
			if err := p.fill(ctx, newJob(b, id), loans, b, own[i], id); err != nil {
				return nil, err
			}
		}
	}
	return jobs, nil
}

// fill gives a job the sides of one leaf.
func (p *Planner) fill(ctx context.Context, job *measure.Job, loans *loans, b benchmark, own *version, id worker.Benchmark) (err error) {
	g, l := job.Group, loans.lineup
	// There is no version of its own to measure where a head has dropped the benchmark.
	asIs := p.AsIs && !slices.ContainsFunc(own.heads(), func(side int) bool { return own.dropped(side, id) })
	chosen, obsolete := own, map[int]bool{}
	if slices.Contains(loans.tops, b.top) && !asIs {
		if chosen, err = loans.choose(ctx, g, own, b.top, id, obsolete); err != nil {
			return err
		}
	} else if asIs && g.Scope == record.BenchmarkOnly {
		g.Scope = ""
	}
	// A side that is missing, or a loan that was not made, would leave nothing fit to compare.
	unready := b.lend && !asIs && own.cutShort()
	for side, code := range l.codes {
		leaf := chosen.leaf(side, id)
		addSide(job, code.Label, chosen.units[side], leaf)
		g.Entries[side].Confirmed = obsolete[side]
		unready = unready || leaf.CutShort()
		if u := chosen.units[side]; u != nil && u.offline {
			p.Run.Gap("%s needs a module that could not be downloaded, which says nothing of its code; check the network, GOPROXY, GOPRIVATE and credentials, and try again", code.Label)
		}
	}
	// A limit is not about the change.
	if g.Scope == record.Unaffected && p.Run.Policy.Limits(g) {
		g.Scope = ""
	}
	if unready || g.Scope == record.Unaffected {
		job.Sides = nil
	}
	if g.Scope == record.BenchmarkOnly && len(job.Sides) > 1 {
		g.Note("only the benchmark itself changed, so each side ran its own version")
	}
	p.origins[job] = &origin{lineup: l, units: chosen.units, top: b.top, leaf: id}
	return nil
}
