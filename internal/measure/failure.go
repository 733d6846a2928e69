package measure

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/benchrun/benchrun/internal/gobuild/hook"
	"github.com/benchrun/benchrun/internal/measure/testbin"
	"github.com/benchrun/benchrun/internal/record"
)

var errStartAgain = errors.New("the job starts again")

// absorb takes a side out of the job if err is its own failure, and returns any other
// error. A failure before the first sample may be down to the company that the process
// kept, and the job then starts again: with no other job beside it, or with the leaf's siblings.
func (e *Engine) absorb(ctx context.Context, job *Job, s *Side, err error) error {
	failure, ok := errors.AsType[*testbin.Failure](err)
	if !ok {
		return err
	}
	job.queue = nil
	if job.round == job.firstRound && !errors.Is(err, testbin.ErrTimeout) && (!job.alone || e.needsSiblings(ctx, job, s)) {
		s.amongSiblings, job.alone, job.piloted = job.alone, true, false
		return errStartAgain
	}
	s.Entry.State, s.Entry.Output = failure.State, failure.Output
	job.Sides = slices.DeleteFunc(slices.Clone(job.Sides), func(other *Side) bool { return other == s })
	return nil
}

// needsSiblings reports whether a leaf fails alone even at N=1, where it passed
// in discovery. Its parent may check that all its leaves got the same result.
func (e *Engine) needsSiblings(ctx context.Context, job *Job, s *Side) bool {
	if s.amongSiblings || !job.hooked || !strings.Contains(s.Leaf.Name, "/") {
		return false
	}
	_, err := e.run(ctx, e.spec(job, s, 1, 1, hook.Solo))
	failure, ok := errors.AsType[*testbin.Failure](err)
	return ok && failure.State == record.Failed
}

// blameLayout reports whether a round's failure comes from its layout alone, and
// then retires that. The runtime gives the first function of a binary no name,
// so a shuffle can turn one of its goroutines into a leak in a TestMain's eyes.
func (e *Engine) blameLayout(ctx context.Context, b *batch, specs []testbin.Spec, layout int, err error) bool {
	if _, failed := errors.AsType[*testbin.Failure](err); !failed || errors.Is(err, testbin.ErrTimeout) {
		return false
	}
	for i, spec := range specs {
		l := b.order[i].Layouts
		fails := func(layout int) bool {
			spec.Binary, spec.Lane = l.Binary(layout), testbin.Lane{}
			_, err := e.run(ctx, spec)
			return err != nil
		}
		if l.fit(layout) > 1 && fails(layout) && !fails(1) && fails(layout) {
			if l.unfit == nil {
				l.unfit = map[int]bool{}
			}
			l.unfit[layout] = true
			return true
		}
	}
	return false
}
