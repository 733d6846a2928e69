package session

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/hotspot"
	"github.com/benchrun/benchrun/internal/measure"
	"github.com/benchrun/benchrun/internal/measure/worker"
	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/plan"
	"github.com/benchrun/benchrun/internal/record"
	"github.com/benchrun/benchrun/internal/report/progress"
)

const (
	// mostTelling is how many benchmarks of a ranking are profiled unasked, and mostChanged of a comparison.
	mostTelling = 6
	mostChanged = 25
)

// subject is a job that may be profiled.
type subject struct {
	job   *measure.Job
	table *compare.Table
	// interest orders subjects: losses before gains, and large before small.
	interest float64
}

// explain profiles the benchmarks that call for it, and finds the causes of their differences.
func (s *Session) explain(ctx context.Context, jobs []*measure.Job) error {
	if len(s.ProfileKinds) == 0 {
		return nil
	}
	defer func(start time.Time) { s.Run.Spend("profile", time.Since(start)) }(time.Now())
	subjects, passedOver := s.subjects(jobs)
	if passedOver > 0 {
		s.Run.Notice("the %d largest of %d changed benchmarks were profiled; name others with -profile", mostChanged, mostChanged+passedOver)
	}
	for i, subject := range subjects {
		s.Progress.Show(progress.Step{Phase: "profiling", Done: i, Total: len(subjects), What: subject.job.Group.Name})
		err := s.explainOne(ctx, subject)
		var failure *worker.Failure
		switch {
		case errors.Is(err, errBudget):
			s.Run.Notice("the budget ended with %d of %d profiles still to take", len(subjects)-i, len(subjects))
			return nil
		case errors.As(err, &failure):
			why, _, _ := strings.Cut(failure.Output, "\n")
			subject.job.Group.Note("it could not be profiled: " + why)
		case err != nil:
			return err
		}
	}
	return nil
}

// subjects picks what -profile asks for; or else what changed; or in a ranking,
// the widest spread of each top-level benchmark.
func (s *Session) subjects(jobs []*measure.Job) (_ []subject, passedOver int) {
	ranking := s.Run.Kind.Ranks()
	var asked, others []subject
	for _, job := range jobs {
		if len(job.Sides) == 0 || len(job.Sides[0].Entry.Samples) == 0 || job.Sides[0].Leaf.Command != nil {
			continue
		}
		sub := subject{job: job, table: compare.JudgeGroup(s.Run, job.Group)}
		for _, r := range sub.table.Rows {
			sub.interest = max(sub.interest, interestOf(r, ranking))
		}
		switch {
		case s.Profile != nil && (record.Selector{Benchmark: s.Profile}).MatchesGroup(job.Group):
			asked = append(asked, sub)
		case ranking && s.Profile == nil || !ranking && sub.interest > 0:
			others = append(others, sub)
		}
	}
	slices.SortStableFunc(others, func(a, b subject) int { return cmp.Compare(b.interest, a.interest) })
	if ranking {
		seen := map[string]bool{}
		others = slices.DeleteFunc(others, func(sub subject) bool {
			top, _, _ := strings.Cut(sub.job.Group.Name, "/")
			key := sub.job.Group.Package + " " + top
			defer func() { seen[key] = true }()
			return seen[key] || len(seen) >= mostTelling
		})
	} else if len(others) > mostChanged {
		others, passedOver = others[:mostChanged], len(others)-mostChanged
	}
	return append(asked, others...), passedOver
}

func interestOf(r *compare.Row, ranking bool) float64 {
	if ranking && retains(r) {
		return 100
	} else if !r.Verdict.Changed() {
		return 0
	}
	size := 1.0
	if r.Interval != nil && r.Ratio > 0 {
		size = math.Abs(math.Log(r.Ratio))
	}
	if r.Verdict == compare.Worse && !ranking {
		size += 100
	}
	return size
}

// retains reports whether a row shows that either side's heap grows.
func retains(r *compare.Row) bool {
	return r.Method == record.LiveHeap && (r.HeadValue != nil && *r.HeadValue > 0 || r.BaseValue != nil && *r.BaseValue > 0)
}

// cpuTime is how long a side's CPU profile is, which keeps it well below the time of its audit.
// It is for the compiler and the counts to explain a change that is too small to show in that.
const cpuTime = 600 * time.Millisecond

// timeToExplain is about how long explain would take now, with a little for a change that is still to show.
func (s *Session) timeToExplain(jobs []*measure.Job) time.Duration {
	need := time.Second
	subjects, _ := s.subjects(jobs)
	for _, sub := range subjects {
		need += sub.job.TimeToProfile(s.kindsOf(sub), cpuTime)
	}
	return need
}

func (s *Session) kindsOf(sub subject) []record.ProfileKind {
	if slices.ContainsFunc(sub.table.Rows, retains) {
		return append(slices.Clip(s.ProfileKinds), record.Kept)
	}
	return s.ProfileKinds
}

func (s *Session) explainOne(ctx context.Context, sub subject) error {
	g := sub.job.Group
	captures, err := s.engine.Profile(ctx, sub.job, s.kindsOf(sub), cpuTime)
	if err != nil {
		return err
	}
	var sides []hotspot.Side
	for i, side := range sub.job.Sides {
		h := hotspot.Side{Entry: side.Entry, Captures: captures[i], Root: side.Root, Touched: s.touched[side.Entry.Side]}
		for _, r := range sub.table.Rows {
			nanos := r.BaseValue
			if r.Entry == side.Entry {
				if nanos = r.HeadValue; nanos != nil {
					nanos = new(r.Paired())
				}
				if r.Verdict.Changed() && sub.job.Sides[0].Entry == g.Entries[0] {
					h.Changed = append(h.Changed, r.Unit)
				}
			} else if side.Entry != g.Entries[0] {
				continue
			}
			if r.Unit == metric.Time && nanos != nil {
				// Time on several cores at once is one wait, and the parts must add up to the row's.
				h.Nanos, h.CPUNanos = *nanos, *nanos*min(1, side.Cost().CPUShare)
			}
		}
		timed, untimed := s.planner.Ran(side)
		h.Ran, h.RanBefore = alterations(timed), alterations(untimed)
		sides = append(sides, h)
	}
	if slices.ContainsFunc(sides, func(h hotspot.Side) bool { return slices.Contains(h.Changed, metric.Time) }) {
		s.countWork(ctx, sub.job, sides)
	}
	return hotspot.Explain(s.Folder.Dir, g, sides)
}

func alterations(changes []*plan.Changed) (all []hotspot.Alteration) {
	for _, c := range changes {
		all = append(all, hotspot.Alteration{Change: c.Change, Remarks: c.Code.Remarks, Assembly: c.Code.Assembly})
	}
	return all
}

// countWork gives each side how often its functions and loops run.
func (s *Session) countWork(ctx context.Context, job *measure.Job, sides []hotspot.Side) {
	var group errgroup.Group
	if group.SetLimit(s.Plan.Jobs); job.Group.Alone {
		group.SetLimit(1)
	}
	for i, side := range job.Sides {
		group.Go(func() error {
			sides[i].Work = s.planner.Work(ctx, job, side, cmp.Or(side.Cost().Fixed, job.CommonOps()))
			return nil
		})
	}
	_ = group.Wait() // none fails
}
