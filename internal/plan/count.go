package plan

import (
	"context"
	"math"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/benchrun/benchrun/internal/gobuild/compiled"
	"github.com/benchrun/benchrun/internal/measure"
	"github.com/benchrun/benchrun/internal/measure/worker"
	"github.com/benchrun/benchrun/internal/record"
	"github.com/benchrun/benchrun/internal/system/outline"
)

// A probe finds which changed functions one head of one benchmark runs.
//
// Until a process runs a function that differs, or reads a file that does, it does at head exactly what it
// does at base. So a head that runs none, from its start to the end of a run of go test's length, does the same work.
type probe struct {
	job  *measure.Job
	side *measure.Side
	pkg  *testPackage
	// reach has the functions that it could run. exact is set if nothing else in its binary differs.
	reach []*compiled.Function
	exact bool
	// timed has those that it was seen to run with the timer on, and ran also those before.
	timed, ran map[*compiled.Function]bool
}

// Count finds which benchmarks run the changed functions, and marks those that need only a check.
// Under a deadline it takes a third of the time that is left. What it does not get to may run anything that it can reach.
func (p *Planner) Count(ctx context.Context, jobs []*measure.Job) error {
	probes := p.newProbes(jobs)
	if probes == nil {
		return nil
	}
	began := time.Now()
	limited, cancel := p.partOfBudget(ctx, 3)
	defer cancel()
	p.sweepProbes(ctx, limited, probes, func(*Changed) bool { return true }, worker.Briefly)
	// A path may be taken only at a large N. That matters for a verdict, and for calling a function unmeasured.
	if !p.Run.Configured() {
		p.sweepProbes(ctx, limited, probes, func(c *Changed) bool { return !c.ran }, worker.Extent{Time: p.Full, Iterations: p.Iterations, InCompany: true})
	}
	p.spend("count", began)
	for _, pr := range probes {
		timed, _ := p.Ran(pr.side)
		for _, c := range timed {
			c.AddBenchmarks(pr.job.Group.Name)
		}
	}
	return p.markSameWork(ctx, jobs)
}

func (p *Planner) newProbes(jobs []*measure.Job) (probes []*probe) {
	type top struct {
		*contrast
		name string
	}
	reaches := map[top][]*compiled.Function{}
	p.probes = map[*measure.Side]*probe{}
	changes := p.Changes()
	for _, job := range jobs {
		o := p.origins[job]
		for _, side := range job.Sides {
			i := slices.Index(job.Group.Entries, side.Entry)
			if o == nil || i == 0 {
				continue
			}
			pr := &probe{job: job, side: side, pkg: o.packages[i], timed: map[*compiled.Function]bool{}, ran: map[*compiled.Function]bool{}}
			if l := o.matched; l.contrasts != nil && l.contrasts[i-1].complete() && pr.pkg == l.packages[i] && o.packages[0] == l.packages[0] {
				key := top{l.contrasts[i-1], o.top}
				if pr.reach, pr.exact = reaches[key]; !pr.exact {
					if pr.reach, pr.exact = key.Reach(o.top); pr.exact {
						reaches[key] = pr.reach
					}
				}
			}
			if !pr.exact {
				pr.reach = nil
				for _, c := range changes {
					if c.Side == side.Entry.Side && pr.pkg.Inputs[c.importPath] != nil {
						pr.reach = append(pr.reach, c.Code)
					}
				}
			}
			pr.assume(func(f *compiled.Function) bool { return f.Places == nil })
			probes, p.probes[side] = append(probes, pr), pr
		}
	}
	return probes
}

// assume takes some of the functions in reach to run, since no count can say otherwise.
func (pr *probe) assume(pick func(*compiled.Function) bool) {
	for _, f := range pr.reach {
		if pick(f) && !pr.ran[f] {
			pr.timed[f], pr.ran[f] = true, true
		}
	}
}

func (pr *probe) untouched() bool { return pr.exact && len(pr.ran) == 0 }

// sweepProbes counts, side by side, those that could still turn out to be touched, or
// to run a function that is sought. It starts none once limited has ended.
func (p *Planner) sweepProbes(ctx, limited context.Context, all []*probe, sought func(*Changed) bool, extent worker.Extent) {
	probes := slices.DeleteFunc(slices.Clone(all), func(pr *probe) bool {
		return !slices.ContainsFunc(pr.reach, func(f *compiled.Function) bool {
			c := p.changed[keyOf(pr.side.Entry.Side, f)]
			return !pr.ran[f] && (pr.untouched() || c != nil && sought(c))
		})
	})
	var group errgroup.Group
	group.SetLimit(p.Jobs)
	// Each package's first probe waits for its binary, so those go first.
	first, met := map[*probe]int{}, map[*testPackage]bool{}
	for _, pr := range probes {
		if !met[pr.pkg] {
			first[pr], met[pr.pkg] = 1, true
		}
	}
	slices.SortStableFunc(probes, func(a, b *probe) int { return first[b] - first[a] })
	for i, pr := range probes {
		group.Go(func() error {
			p.Progress("counting", i, len(probes), pr.job.Group.Name)
			counts, err := outline.Counts(nil), limited.Err()
			if err == nil {
				counts, err = p.count(ctx, pr.job, pr.side, pr.pkg, extent)
			}
			// A failure is for the sampling to find, and to report.
			pr.assume(func(*compiled.Function) bool { return err != nil })
			for _, f := range pr.reach {
				for _, place := range f.Places {
					if counts[place].Ever > 0 {
						pr.ran[f], pr.timed[f] = true, pr.timed[f] || counts[place].Timed > 0
					}
				}
			}
			return nil
		})
	}
	_ = group.Wait() // none fails
	for _, pr := range all {
		timed, untimed := p.Ran(pr.side)
		for _, c := range slices.Concat(timed, untimed) {
			c.ran = true
		}
	}
}

func (p *Planner) count(ctx context.Context, job *measure.Job, side *measure.Side, u *testPackage, extent worker.Extent) (outline.Counts, error) {
	u.counting.Do(func() { u.counting.binary, u.counting.err = u.program.Counting(ctx, p.compiled, &u.code.sources) })
	if u.counting.err != nil {
		return nil, u.counting.err
	}
	spec := worker.Spec{Binary: u.layouts.Binary(1), Procs: job.Group.Procs, Catalog: side.Catalog, Timeout: p.Timeout}
	return p.Runner.Count(ctx, spec, u.counting.binary, side.Leaf, extent)
}

// Work returns how often each function and loop of a side runs for one operation, in a call of n.
// It is NaN where two processes disagree. The map is nil if the side cannot be counted.
func (p *Planner) Work(ctx context.Context, job *measure.Job, side *measure.Side, n int) map[outline.Place]float64 {
	o := p.origins[job]
	if o == nil || p.compiled == nil {
		return nil
	}
	var twice [2]outline.Counts
	for i := range twice {
		var err error
		if twice[i], err = p.count(ctx, job, side, o.packages[slices.Index(job.Group.Entries, side.Entry)], worker.Extent{Iterations: n}); err != nil {
			return nil // the profiles then stand alone
		}
	}
	const steady = 0.003
	work := map[outline.Place]float64{}
	for _, counts := range twice {
		for place, count := range counts {
			a, b := float64(twice[0][place].Timed), float64(twice[1][place].Timed)
			if math.Abs(a-b) > steady*a {
				work[place] = math.NaN()
			} else if count.Timed > 0 {
				work[place] = a / float64(n)
			}
		}
	}
	return work
}

// markSameWork gives only a check to the jobs whose heads run nothing that differs, and read nothing that does.
func (p *Planner) markSameWork(ctx context.Context, jobs []*measure.Job) error {
	jobs = slices.DeleteFunc(slices.Clone(jobs), func(job *measure.Job) bool {
		o, g := p.origins[job], job.Group
		return o == nil || o.matched.versions || g.Scope != "" || g.Stale != "" || p.Run.Precision > 0 || p.Run.Policy.Limits(g) ||
			len(job.Sides) != len(g.Entries) ||
			slices.ContainsFunc(job.Sides[1:], func(s *measure.Side) bool { return !p.probes[s].untouched() })
	})
	var suspects []suspect
	for _, job := range jobs {
		o := p.origins[job]
		for _, u := range mayRead(o.packages[1:2], o.top) {
			suspects = append(suspects, suspect{pkg: u, top: o.top})
		}
	}
	if err := p.watchEach(ctx, slices.Compact(suspects)); err != nil {
		return err
	}
	for _, job := range jobs {
		o := p.origins[job]
		if testdata, other := o.matched.dataSeenBy(mayRead(o.packages[1:2], o.top), o.top); !testdata && !other {
			job.Group.Length = record.Check
		}
	}
	return nil
}
