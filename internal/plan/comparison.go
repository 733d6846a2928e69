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
	matched, err := p.matchPackages(ctx, codes, wanted)
	if err != nil {
		return nil, err
	}
	// An ancestor that stands in for base differs by more than the change.
	if p.judgesChange() && p.compiled == nil {
		if err := p.compileAll(ctx, codes, matched); err != nil {
			return nil, err
		}
	}
	var differing []*testPackage
	for _, l := range matched {
		if l.binary {
			differing = append(differing, l.packages...)
		}
	}
	if err := p.build(ctx, differing...); err != nil {
		return nil, err
	}
	for _, l := range matched {
		l.compareBinaries()
	}
	if err := p.watchAll(ctx, matched); err != nil {
		return nil, err
	}
	matched = p.withoutLeftOut(matched)
	assessed := make([][]benchmark, len(matched))
	var searches []*search
	for i, l := range matched {
		for _, top := range l.tops {
			b := l.assess(top, listAll || p.Run.Policy.LimitsIn(l.name))
			assessed[i], searches = append(assessed[i], b), append(searches, p.searchesOf(top, b.packages...)...)
		}
	}
	if err := p.discoverAhead(ctx, searches); err != nil {
		return nil, err
	}
	var jobs []*measure.Job
	for i, l := range matched {
		p.Progress("planning", i, len(matched), l.name)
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
func (p *Planner) withoutLeftOut(matched []*matchedPackage) []*matchedPackage {
	var modules []string
	for _, l := range matched {
		affected := func(top string) bool { return l.stale != "" || l.assess(top, false).scope == "" }
		if l.choice == leftOut && slices.ContainsFunc(l.tops, affected) {
			u := l.packages[slices.IndexFunc(l.packages, func(u *testPackage) bool { return u != nil })]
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
	return slices.DeleteFunc(matched, func(l *matchedPackage) bool { return l.choice == leftOut })
}

// benchmark is a top-level benchmark, and what the change does to it.
type benchmark struct {
	top string
	// packages are those whose leaves are wanted, by side.
	packages []*testPackage
	scope    record.Scope
	// shared is set when both it and the product changed, so that one version must serve all sides.
	shared bool
}

func (l *matchedPackage) assess(top string, listAll bool) benchmark {
	b := benchmark{top: top, packages: l.packages}
	testdata, other := l.data(top)
	switch edited := l.editedIn(top) > 0; {
	case !l.binary && !testdata && !other:
		if b.scope, b.packages = record.Unaffected, nil; listAll {
			b.packages = slices.Repeat(l.packages[1:2], len(l.packages))
		}
	case !testdata && !edited:
	case l.product || other:
		b.shared = true
	default:
		b.scope = record.BenchmarkOnly
	}
	return b
}

func (p *Planner) comparePackage(ctx context.Context, l *matchedPackage, benchmarks []benchmark, procs int) ([]*measure.Job, error) {
	porting := &porting{planner: p, matched: l, procs: procs}
	own := make([]*version, len(benchmarks))
	for i, b := range benchmarks {
		var err error
		if own[i], err = p.discoverOn(ctx, b.packages, b.top, procs); err != nil {
			return nil, err
		}
		if b.shared && !own[i].cutShort() {
			porting.tops = append(porting.tops, b.top)
		}
	}
	var jobs []*measure.Job
	newJob := func(b benchmark, id worker.Benchmark) *measure.Job {
		job := p.newJob(l.name, p.rowName(id, l.packages...), procs)
		job.Group.Scope, job.Group.Stale, jobs = b.scope, l.stale, append(jobs, job)
		if l.keys[0] != l.keys[len(l.keys)-1] {
			job.Group.Note("the package moved here from " + l.keys[0])
		}
		return job
	}
	for i, b := range benchmarks {
		if b.packages == nil {
			job := newJob(b, worker.Benchmark{Name: b.top})
			for _, code := range l.codes {
				job.Group.Entries = append(job.Group.Entries, &record.Entry{Side: code.Label})
			}
			p.unlisted = true
		}
		for _, id := range own[i].order {
			if err := p.fill(ctx, newJob(b, id), porting, b, own[i], id); err != nil {
				return nil, err
			}
		}
	}
	return jobs, nil
}

// fill gives a job the sides of one leaf.
func (p *Planner) fill(ctx context.Context, job *measure.Job, porting *porting, b benchmark, own *version, id worker.Benchmark) (err error) {
	g, l := job.Group, porting.matched
	// There is no version of its own to measure where a head has dropped the benchmark.
	asIs := p.AsIs && !slices.ContainsFunc(own.heads(), func(side int) bool { return own.dropped(side, id) })
	chosen, obsolete := own, map[int]bool{}
	if slices.Contains(porting.tops, b.top) && !asIs {
		if chosen, err = porting.choose(ctx, g, own, b.top, id, obsolete); err != nil {
			return err
		}
	} else if asIs && g.Scope == record.BenchmarkOnly {
		g.Scope = ""
	}
	// A side that is missing, or a port that was not made, would leave nothing fit to compare.
	unready := b.shared && !asIs && own.cutShort()
	for side, code := range l.codes {
		leaf := chosen.leaf(side, id)
		addSide(job, code.Label, chosen.packages[side], leaf)
		g.Entries[side].Confirmed = obsolete[side]
		unready = unready || leaf.CutShort()
		if u := chosen.packages[side]; u != nil && u.offline {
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
	p.origins[job] = &origin{matched: l, packages: chosen.packages, top: b.top, leaf: id}
	return nil
}
