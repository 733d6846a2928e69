package plan

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/benchrun/benchrun/internal/measure"
	"github.com/benchrun/benchrun/internal/measure/worker"
	"github.com/benchrun/benchrun/internal/record"
)

// MostAncestors is how far back a base that does not work is replaced.
const MostAncestors = 10

// origin is what a job of a comparison was planned from.
type origin struct {
	matched *matchedPackage
	// packages are those that its sides run, which may have another side's benchmarks.
	packages []*testPackage
	top      string
	leaf     worker.Benchmark
	// tried counts the ancestors that have stood in for base.
	tried int
	// asked is set once a plain go test has been run for it.
	asked bool
}

// An Ancestor returns the code that many commits before base, loaded by LoadTree, and its commit. It
// returns no code for a commit that cannot be listed, and io.EOF before the first.
type Ancestor func(ctx context.Context, generation int) (code *Code, commit string, err error)

// lacksBase reports whether a job's base does not build, or fails alone.
func (p *Planner) lacksBase(job *measure.Job) bool {
	o, entries := p.origins[job], job.Group.Entries
	if o == nil || entries[0].State != record.Failed || job.Group.Scope == record.Unaffected {
		return false
	}
	base := o.matched.packages[0]
	if base != nil && base.offline {
		return false
	}
	return slices.ContainsFunc(entries[1:], func(e *record.Entry) bool { return e.State == "" || e.State == record.Absent }) ||
		base != nil && !base.builds() && slices.ContainsFunc(o.matched.packages[1:], (*testPackage).builds)
}

// Rebase plans the jobs whose base does not work again, with the nearest ancestor at which it does. Where
// there is none, the benchmark counts as new. It returns what takes the place of each such job.
func (p *Planner) Rebase(ctx context.Context, jobs []*measure.Job, ancestor Ancestor) (map[*measure.Job][]*measure.Job, error) {
	replaced := map[*measure.Job][]*measure.Job{}
	open := slices.DeleteFunc(slices.Clone(jobs), func(job *measure.Job) bool { return !p.lacksBase(job) })
	for generation := 1; generation <= MostAncestors && len(open) > 0; generation++ {
		code, commit, err := ancestor(ctx, generation)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			if ctx.Err() == nil {
				p.Run.Gap("base does not work, and its ancestors could not be tried: %v", err)
			}
			return replaced, context.Cause(ctx)
		}
		if code == nil {
			continue
		}
		codes := append([]*Code{code}, p.origins[open[0]].matched.codes[1:]...)
		planned, err := p.compare(ctx, codes, true, func(pkg, top string) bool {
			return slices.ContainsFunc(open, func(job *measure.Job) bool {
				return job.Group.Package == pkg && p.origins[job].top == top && p.origins[job].tried < generation
			})
		})
		if err != nil {
			return nil, err
		}
		open = slices.DeleteFunc(open, func(job *measure.Job) bool {
			for _, other := range planned {
				if p.origins[job].tried < generation && p.standsFor(other, job) {
					p.origins[other].tried = generation
					other.Group.Note(fmt.Sprintf("it does not work at base, so it was compared with %.12s", commit))
					p.Run.Notice("some benchmarks do not work at base, and were compared with %.12s, the nearest ancestor at which they do", commit)
					replaced[job] = append(replaced[job], other)
				}
			}
			return replaced[job] != nil
		})
	}
	for _, job := range open {
		job.Group.Entries[0].State = record.Absent
		job.Group.Note(fmt.Sprintf("it works neither at base nor in the %d commits before, so it counts as new", MostAncestors))
	}
	return replaced, nil
}

// standsFor reports whether other is job's benchmark, or a leaf of it that was not known, with a base that works.
func (p *Planner) standsFor(other, job *measure.Job) bool {
	theirs, ours := p.origins[other].leaf, p.origins[job].leaf
	return other.Group.Entries[0].State == "" && other.Group.Package == job.Group.Package && other.Group.Procs == job.Group.Procs &&
		(theirs == ours || job.Group.Entries[1].State != "" && isBelow(theirs.Name, ours.Name))
}
