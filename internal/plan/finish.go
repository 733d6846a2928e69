package plan

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/benchrun/benchrun/internal/measure"
	"github.com/benchrun/benchrun/internal/measure/worker"
	"github.com/benchrun/benchrun/internal/record"
	"github.com/benchrun/benchrun/internal/record/policy"
	"github.com/benchrun/benchrun/internal/system/brief"
)

// skipsWhole reports whether the policy leaves out everything under a top-level benchmark, so that it need not run at all.
func (p *Planner) skipsWhole(pkg, top string) bool {
	g := &record.Group{Package: pkg, Name: nameOf(worker.Benchmark{Name: top})}
	skip := p.excludes(g) && p.excludes(&record.Group{Package: pkg, Name: g.Name + "/\x00"})
	if skip {
		p.excluded = append(p.excluded, g)
	}
	return skip
}

// excludes reports whether a benchmark need not be measured, for the policy or for any that the change replaces.
func (p *Planner) excludes(g *record.Group) bool {
	return !slices.ContainsFunc(p.Run.Policies(), func(rules *record.Policy) bool { return !rules.Excludes(g, "") })
}

// finish drops what the policy leaves out, and refuses a plan with nothing in it.
func (p *Planner) finish(ctx context.Context, jobs []*measure.Job, code *Code) ([]*measure.Job, error) {
	if len(jobs) > worker.MostBenchmarks {
		return nil, worker.ErrTooMany
	}
	rules := &p.Run.Policy
	// The policy file's directions win over the benchmarks' own.
	for _, rules := range p.Run.Policies() {
		declared := maps.Clone(p.Runner.Better)
		maps.Copy(declared, rules.Better)
		rules.Better = declared
	}
	if p.dropped != nil && p.judgesChange() {
		p.Run.Notice("the change removes or skips %s, so base's version was measured on both sides", brief.List(p.dropped, 10))
	}
	all := slices.Clone(p.excluded)
	var cut []string
	for _, job := range jobs {
		if all = append(all, job.Group); slices.Contains(job.Group.Notes, cutNote) {
			cut = append(cut, topOf(job.Group))
		}
	}
	if cut != nil {
		p.Run.Notice("the budget had no room to run these to their end even once, so they may have more sub-benchmarks than are listed: %s", brief.List(slices.Compact(cut), 10))
	}
	if len(all) == 0 && (p.Only != nil || p.Run.Gaps != nil) {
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
	jobs = slices.DeleteFunc(jobs, func(job *measure.Job) bool { return p.excludes(job.Group) })
	if !slices.ContainsFunc(jobs, func(job *measure.Job) bool { return !rules.Excludes(job.Group, "") }) {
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
	p.pattern, p.Runner.Bench, p.Runner.Skip = worker.Pattern{{""}}, ".", ""
	for _, u := range code.packages {
		if len(u.tops) > 0 {
			// The top-level name matched, so the fault lies further down.
			clear(u.leaves)
			leaves, _ := p.discover(ctx, u, u.tops[0], p.Procs[0])
			names = nil
			for _, l := range leaves {
				names = append(names, record.Redact(l.Name))
			}
			break
		}
		names = append(names, u.names...)
	}
	where := p.packageWords()
	if len(names) == 0 {
		return fmt.Errorf("no benchmarks in %s (%d packages with tests); add a func BenchmarkXxx(b *testing.B) to a _test.go file, or check the packages and -tags", where, len(code.packages))
	}
	return fmt.Errorf("%s matches no benchmark in %s; there are: %s", selection, where, brief.List(names, 20))
}
