package session

import (
	"context"
	"slices"

	"github.com/benchrun/benchrun/internal/measure"
	"github.com/benchrun/benchrun/internal/record"
)

// complete measures and explains the jobs, which are the whole of the run.
func (s *Session) complete(ctx context.Context, planned []*measure.Job) error {
	replaced, err := s.replacements(ctx, planned)
	if err != nil {
		return err
	}
	var jobs []*measure.Job
	for _, job := range planned {
		if others := replaced[job]; others != nil {
			jobs = append(jobs, others...)
		} else {
			jobs = append(jobs, job)
		}
	}
	for i, job := range jobs {
		job.Group.ID = i + 1
	}
	everyShard := jobs
	if s.Shard != nil {
		jobs = s.takeShard(jobs)
	}
	for _, job := range jobs {
		s.Run.Groups = append(s.Run.Groups, job.Group)
	}
	if err := s.count(ctx, jobs); err != nil {
		return err
	}
	s.Run.Comparisons = comparisons(s.Run, everyShard)
	if err := s.openFolder(); err != nil {
		return err
	}
	// Sampling may take the rest of a budget, and may itself find that a side fails.
	for open := jobs; len(open) > 0; {
		if err := s.confirm(ctx, jobs); err != nil {
			return err
		}
		if err := s.measure(ctx, open); err != nil {
			return err
		}
		if open, err = s.replaceMeasured(ctx, jobs); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(jobs, func(job *measure.Job) bool { return job.Group.Stopped == measure.BudgetEnded }) {
		s.Run.Notice("the budget ended while some benchmarks still wanted samples; raise -budget, or narrow -bench")
	}
	if err := s.confirm(ctx, jobs); err != nil {
		return err
	}
	return s.explain(ctx, jobs)
}

// count finds which of the jobs run the change, and records what it altered.
func (s *Session) count(ctx context.Context, jobs []*measure.Job) error {
	err := s.planner.Count(ctx, jobs)
	for _, c := range s.planner.Changes() {
		c.Touched = s.touched[c.Side](c.File, c.Code.First, c.Code.Last)
		s.Run.Changed = append(s.Run.Changed, c.Change)
	}
	return err
}

func (s *Session) replacements(ctx context.Context, jobs []*measure.Job) (map[*measure.Job][]*measure.Job, error) {
	if s.rebase == nil {
		return nil, nil
	}
	return s.rebase(ctx, jobs)
}

// replaceMeasured gives another base to the jobs whose own failed while it was sampled, and returns them.
func (s *Session) replaceMeasured(ctx context.Context, jobs []*measure.Job) (again []*measure.Job, _ error) {
	replaced, err := s.replacements(ctx, jobs)
	for i, job := range jobs {
		if others := replaced[job]; others != nil {
			others[0].Group.ID = job.Group.ID
			jobs[i], s.Run.Groups[i], again = others[0], others[0].Group, append(again, others[0])
		}
	}
	if err == nil && again != nil {
		err = s.Folder.Rewrite()
	}
	return again, err
}

// confirm gets a gate the evidence that benchmarks which run on no side do not run under go test either.
func (s *Session) confirm(ctx context.Context, jobs []*measure.Job) error {
	if s.Run.Kind == record.Gate || s.Shard != nil {
		return s.planner.Confirm(ctx, jobs)
	}
	return nil
}
