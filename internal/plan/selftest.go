package plan

import (
	"context"
	"fmt"
	"slices"

	"github.com/benchrun/benchrun/internal/measure"
)

// Selftest plans every benchmark against itself. The two codes must be the same source.
func (p *Planner) Selftest(ctx context.Context, base, head *Code) ([]*measure.Job, error) {
	all, err := p.discoverAll(ctx, base)
	if err != nil {
		return nil, err
	}
	var twins []*testPackage
	for _, f := range all {
		twins = append(twins, head.byKey[f.pkg.key])
	}
	if err := p.build(ctx, slices.Compact(slices.Clone(twins))...); err != nil {
		return nil, err
	}
	var jobs []*measure.Job
	for i, f := range all {
		job := p.newJob(f.pkg.ImportPath, p.rowName(f.leaf.Benchmark, f.pkg), f.procs)
		if f.leaf.Failure == nil {
			if !twins[i].builds() {
				return nil, fmt.Errorf("%s was edited during the run; try again", f.pkg.ImportPath)
			}
			addSide(job, base.Label, f.pkg, f.leaf)
		}
		addSide(job, head.Label, twins[i], f.leaf)
		jobs = append(jobs, job)
	}
	return p.finish(ctx, jobs, base)
}
