package session

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/measure"
	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

// mostPointRounds bounds the rounds of one point, so that a noisy benchmark leaves time for other commits.
const mostPointRounds = 28

// History pairs the commits from base to head with base. It starts at head and
// then halves the widest gap, so that whenever it ends its points are evenly spread.
// If the run folder holds an earlier history, that is extended.
func (s *Session) History(ctx context.Context, base, head string) error {
	// A benchmark that is the same at both ends may still have moved between them.
	s.ProfileKinds, s.planner.ListAll = nil, true
	r, err := s.openRange(ctx, base, head)
	if err != nil {
		return err
	}
	earlier, err := r.earlierHistory()
	if err != nil {
		return err
	}
	jobs, err := r.planEnds(ctx)
	if err != nil {
		return err
	}
	if earlier == nil {
		err = r.openFolder()
	} else {
		err = r.resume(earlier)
	}
	if err != nil {
		return err
	}
	known := map[benchmarkKey]bool{}
	for _, g := range r.Run.Groups {
		known[keyOf(g)] = true
	}
	for _, job := range jobs {
		if !known[keyOf(job.Group)] {
			r.addGroup(job.Group, 0)
		}
	}
	err = r.fill(ctx, r.unsettled)
	if err == nil {
		// A commit that makes a benchmark take turns leaves its earlier points without samples that count.
		err = r.fill(ctx, unsampled)
	}
	if have, all := len(r.Run.Revisions)-1, len(r.commits)-1; have < all {
		r.Run.Notice("%d of the %d commits were measured, evenly spread; repeat the command with this folder as -out to add more", have, all)
	}
	if errors.Is(context.Cause(ctx), errBudget) {
		return nil
	}
	return err
}

// fill measures each commit once, for the benchmarks that have no entry for it or one that is wanting.
func (r *commitRange) fill(ctx context.Context, wanting func(*record.Group, *record.Entry) bool) error {
	pending := make([][]*record.Group, len(r.commits))
	for place := 1; place < len(pending); place++ {
		for _, g := range r.Run.Groups {
			if i, found := r.find(g, place); !found || g.Entries[0].State == "" && wanting(g, g.Entries[i]) {
				pending[place] = append(pending[place], g)
			}
		}
	}
	next := func() int {
		if pending[r.head.place] != nil {
			return r.head.place
		}
		return widestGap(0, r.head.place, func(place int) bool { return pending[place] != nil })
	}
	var lastTook time.Duration
	for place := next(); place > 0 && r.hasTime(lastTook); place = next() {
		start := time.Now()
		if err := r.addPoints(ctx, place, pending[place]); err != nil {
			return err
		}
		pending[place], lastTook = nil, time.Since(start)
		r.Progress.Say("measured %s (%d of %d commits)", r.label(place), len(r.Run.Revisions)-1, len(r.commits)-1)
	}
	return nil
}

func (r *commitRange) addPoints(ctx context.Context, place int, groups []*record.Group) (err error) {
	at := r.head
	if place != at.place {
		if at, err = r.visit(ctx, place); err != nil {
			return err
		}
		defer at.close()
	}
	var jobs []*measure.Job
	for _, g := range groups {
		entry, job := r.enter(g, at, r.planned(at.jobs, g))
		job.Open = func() []compare.Question { return r.blurred(g, entry) }
		jobs = append(jobs, job)
	}
	// A point that is not sampled can raise no alarm, and must not use up the allowance for them.
	r.Run.Comparisons = 0
	for _, g := range r.Run.Groups {
		for _, e := range g.Entries[1:] {
			if e.State == "" {
				r.Run.Comparisons++
			}
		}
	}
	return r.measure(ctx, jobs)
}

// blurred asks for samples until a point is known to a third of the threshold.
// A verdict alone would leave it too vague to show a slow drift.
func (r *commitRange) blurred(g *record.Group, e *record.Entry) []compare.Question {
	t := r.judge(g, e)
	var open []compare.Question
	for _, row := range t.Rows {
		vague := row.Verdict == compare.Unclear
		if row.Interval != nil && row.Low != nil && !row.Unit.Exact() {
			// Far from base, a tenth of the distance is close enough.
			vague = math.Log(*row.High / *row.Low)/2 > max(row.Threshold/3, row.Size()/10)
		}
		if vague && row.Direction != metric.Neither {
			open = append(open, ask(t, row, mostPointRounds)...)
		}
	}
	return open
}

// unsettled picks the entries of an earlier run that are worth another try.
// A failure may have been the network's, and costs little to repeat.
func (r *commitRange) unsettled(g *record.Group, e *record.Entry) bool {
	return e.State == record.Failed || unsampled(g, e) || e.State == "" && r.blurred(g, e) != nil
}

func unsampled(g *record.Group, e *record.Entry) bool {
	return e.State == "" && g.Sampled(e) < compare.NextLook(0)
}
