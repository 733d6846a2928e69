package session

import (
	"context"
	"fmt"

	"github.com/benchrun/benchrun/internal/plan"
	"github.com/benchrun/benchrun/internal/record"
	"github.com/benchrun/benchrun/internal/source"
)

// Rank ranks the variants of each benchmark, in the code as it stands.
func (s *Session) Rank(ctx context.Context, by, baseline string) error {
	code, err := s.loadInPlace(ctx, "head", 0)
	if err != nil {
		return err
	}
	jobs, err := s.planner.Ranking(ctx, code, by, baseline)
	if err != nil {
		return err
	}
	return s.complete(ctx, jobs)
}

// Exec ranks whole programs.
func (s *Session) Exec(ctx context.Context, programs []plan.Program) error {
	if len(programs) > MostHeads {
		return fmt.Errorf("%d commands are more than the %d that one run takes; split them", len(programs), MostHeads)
	}
	jobs, err := s.planner.Exec(ctx, s.Dir, programs)
	if err != nil {
		return err
	}
	return s.complete(ctx, jobs)
}

// Selftest compares the code with itself, linked in other layouts, as any patch would leave it.
func (s *Session) Selftest(ctx context.Context) error {
	// A few salts, so that repeats try other layouts and the cache stays small.
	const apart, salts = 1000, 8
	base, err := s.loadInPlace(ctx, "base", 0)
	if err != nil {
		return err
	}
	head, err := s.loadInPlace(ctx, "head", apart*int(1+s.Run.Seed%salts))
	if err != nil {
		return err
	}
	jobs, err := s.planner.Selftest(ctx, base, head)
	if err != nil {
		return err
	}
	return s.complete(ctx, jobs)
}

func (s *Session) loadInPlace(ctx context.Context, label string, salt int) (*plan.Code, error) {
	code, err := s.planner.LoadDir(ctx, label, s.Dir, salt)
	if err != nil {
		return nil, err
	}
	revision := record.Revision{Side: label}
	// Code outside git has no commit to record, and needs none.
	if repo, err := source.Open(ctx, s.Dir, s.cache); err == nil {
		if commit, err := repo.Resolve(ctx, "HEAD"); err == nil {
			revision = revisionOf(label, commit)
			revision.Dirty, _ = repo.Dirty(ctx)
		}
	}
	s.addRevision(revision, code)
	return code, nil
}
