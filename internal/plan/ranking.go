package plan

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/benchrun/benchrun/internal/measure"
	"github.com/benchrun/benchrun/internal/measure/worker"
	"github.com/benchrun/benchrun/internal/record"
)

// found is a leaf and where it was found.
type found struct {
	pkg   *testPackage
	leaf  *worker.Leaf
	procs int
}

// unbuilt stands for all of a package that did not build.
const unbuilt = "(build)"

// discoverAll builds the code and finds every selected leaf.
func (p *Planner) discoverAll(ctx context.Context, code *Code) ([]found, error) {
	if err := checkPatterns(code); err != nil {
		return nil, err
	}
	packages := slices.DeleteFunc(slices.Clone(code.packages), func(u *testPackage) bool { return len(u.tops) == 0 && !u.Unreadable })
	if err := p.build(ctx, packages...); err != nil {
		return nil, err
	}
	var searches []*search
	for _, u := range packages {
		for _, top := range u.tops {
			searches = append(searches, p.searchesOf(top, u)...)
		}
	}
	if err := p.discoverAhead(ctx, searches); err != nil {
		return nil, err
	}
	var all []found
	for _, u := range packages {
		if u.broken != nil {
			all = append(all, found{u, &worker.Leaf{Name: unbuilt, Failure: u.broken}, p.Procs[0]})
			continue
		}
		for _, top := range u.tops {
			for _, procs := range p.Procs {
				leaves, err := p.discover(ctx, u, top, procs)
				if err != nil {
					return nil, err
				}
				for _, leaf := range leaves {
					all = append(all, found{u, leaf, procs})
				}
			}
		}
	}
	return all, nil
}

// The usual key of -by, and the values that are not a key.
const (
	DefaultBy = "impl"
	ByLast    = "last"
	ByName    = "name"
)

// splitVariant takes the variant out of a name. It returns no variant for a benchmark that has none.
func splitVariant(name, by string) (group, variant string) {
	elements := strings.Split(name, "/")
	switch {
	case by == ByName:
		return "all", name
	case by == ByLast && len(elements) > 1:
		return strings.Join(elements[:len(elements)-1], "/"), elements[len(elements)-1]
	}
	for i, element := range elements[1:] {
		if value, ok := strings.CutPrefix(element, by+"="); ok && value != "" && by != ByLast {
			return strings.Join(slices.Delete(elements, i+1, i+2), "/"), value
		}
	}
	return name, ""
}

// Ranking plans the ranking of benchmarks whose names differ only in the element that by picks.
func (p *Planner) Ranking(ctx context.Context, code *Code, by, baseline string) ([]*measure.Job, error) {
	all, err := p.discoverAll(ctx, code)
	if err != nil {
		return nil, err
	}
	type key struct {
		pkg, name string
		procs     int
		ranked    bool
	}
	type member struct {
		found
		variant string
	}
	var order []key
	groups := map[key][]member{}
	var variants []string
	acrossPackages := by == ByName && slices.ContainsFunc(all, func(f found) bool { return f.pkg != all[0].pkg })
	for _, f := range all {
		name, variant := splitVariant(p.rowName(f.leaf.Benchmark, f.pkg), by)
		k := key{f.pkg.ImportPath, name, f.procs, variant != ""}
		if acrossPackages {
			k.pkg, variant = p.packageWords(), f.pkg.ImportPath+"."+variant
		}
		if groups[k] == nil {
			order = append(order, k)
		}
		groups[k], variants = append(groups[k], member{f, variant}), append(variants, variant)
	}
	if by != DefaultBy && len(all) > 0 && !slices.ContainsFunc(all, func(f found) bool { return f.leaf.Failure != nil }) && slices.Max(variants) == "" {
		return nil, fmt.Errorf("-by %s finds no variant in names such as %s; give the KEY of a KEY=value element, or last or name", by, record.Redact(all[0].leaf.Name))
	}
	if by == ByName {
		baseline = strings.TrimPrefix(baseline, "Benchmark")
	}
	if baseline != "" && len(all) > 0 && !slices.Contains(variants, baseline) {
		slices.Sort(variants)
		return nil, fmt.Errorf("-baseline %s is not a variant under -by %s; there are: %s", baseline, by, strings.Trim(strings.Join(slices.Compact(variants), " "), " "))
	}
	var jobs []*measure.Job
	for _, k := range order {
		job := p.newJob(k.pkg, k.name, k.procs)
		for _, m := range groups[k] {
			addSide(job, m.variant, m.pkg, m.leaf)
		}
		leadWith(job, baseline)
		jobs = append(jobs, job)
	}
	return p.finish(ctx, jobs, code)
}

// leadWith makes the named side a job's baseline if it runs, and otherwise the first that does.
func leadWith(job *measure.Job, baseline string) {
	if len(job.Sides) == 0 {
		return
	}
	i := max(0, slices.IndexFunc(job.Sides, func(s *measure.Side) bool { return s.Entry.Side == baseline }))
	job.Group.Entries = toFront(job.Group.Entries, slices.Index(job.Group.Entries, job.Sides[i].Entry))
	job.Sides = toFront(job.Sides, i)
}

func toFront[T any](items []T, i int) []T { return slices.Concat(items[i:i+1], items[:i], items[i+1:]) }
