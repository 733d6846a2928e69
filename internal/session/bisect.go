package session

import (
	"context"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"time"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/measure"
	"github.com/benchrun/benchrun/internal/record"
)

const (
	// halfway parts good commits from bad ones, as a portion of the change between the ends.
	halfway = 0.5
	// mostStepRounds bounds the rounds of one step.
	mostStepRounds = 64
	// mostUnusable is how many commits in a row are stepped over before the search gives up.
	mostUnusable = 12
	// lastMoments is too little of a budget for another round.
	lastMoments = 250 * time.Millisecond
)

// bisection follows one benchmark's change down to a commit.
type bisection struct {
	*commitRange
	group *record.Group
	// whole is the change between the ends.
	whole *compare.Row
	// good and bad are the nearest commits known to lie either side of the change.
	// They stay built, for the confirmation.
	good, bad *stop
	// guessed is set once a step has run out of samples before it was sure.
	guessed bool
}

// Bisect finds the commit between base and head that made the largest change,
// and sets the run's Culprit if fresh samples confirm it. Otherwise a notice says why not.
func (s *Session) Bisect(ctx context.Context, base, head string) error {
	r, err := s.openRange(ctx, base, head)
	if err != nil {
		return err
	}
	b := &bisection{commitRange: r}
	if err := b.compareEnds(ctx); err != nil || b.whole == nil {
		return err
	}
	b.good, b.bad, b.only = r.base, r.head, b.group
	defer func() {
		b.good.close()
		b.bad.close()
	}()
	if err = b.search(ctx); err == nil {
		err = b.confirm(ctx)
	}
	if err != nil && (errors.Is(err, errBudget) || errors.Is(context.Cause(ctx), errBudget)) {
		return fmt.Errorf("the budget ended before a commit was confirmed; raise -budget, or go on with -base %s -head %s", b.label(b.good.place), b.label(b.bad.place))
	}
	return err
}

// compareEnds measures head against base, and picks the change to follow, if there is one.
func (b *bisection) compareEnds(ctx context.Context) error {
	planned, err := b.planEnds(ctx)
	if err != nil {
		return err
	}
	var jobs []*measure.Job
	// Only the largest change is followed, so what cannot pass it needs no verdict.
	largest := 0.0
	for _, p := range planned {
		g := b.addGroup(p.Group, 0)
		entry, job := b.enter(g, b.head, p)
		job.Open = func() []compare.Question {
			t := b.judge(g, entry)
			if !slices.ContainsFunc(t.Rows, func(row *compare.Row) bool { return row.MayPass(largest) }) {
				return nil
			}
			if row := largestChange(t); row != nil {
				largest = max(largest, row.LeastSize())
			}
			return unsized(t)
		}
		jobs = append(jobs, job)
	}
	// The steps and the confirmation show verdicts too.
	b.Run.Comparisons = len(jobs) + bits.Len(uint(b.head.place))
	if err := b.openFolder(); err != nil {
		return err
	}
	if err := b.measure(ctx, jobs); err != nil {
		return err
	}
	var changed, same, unclear int
	for _, g := range b.Run.Groups {
		t := compare.JudgeGroup(b.Run, g)
		switch row := largestChange(t); {
		case row != nil:
			if changed++; b.whole == nil || row.Size() > b.whole.Size() {
				b.group, b.whole = g, row
			}
		case t.Questions() != nil:
			unclear++
		case slices.ContainsFunc(t.Rows, func(row *compare.Row) bool { return row.Verdict == compare.Same }):
			same++
		}
	}
	switch g := b.Run.Groups[0]; {
	case changed > 1:
		b.Run.Notice("at least %d benchmarks differ between the ends; this follows the largest change, in %s, so name another with -bench", changed, b.group.Name)
	case changed == 1:
	case unclear > 0:
		b.Run.Notice("the ends could not be told apart, so nothing was searched; raise -budget, or use a quieter machine")
	case same > 0:
		b.Run.Notice("the ends do not differ by more than the threshold, so there is nothing to search for; check -base and -bench, or lower -threshold")
	default:
		stopped := slices.IndexFunc(g.Entries, func(e *record.Entry) bool { return e.State != "" })
		return fmt.Errorf("no benchmark runs at both ends, so give -base or -head another commit: %s", whyNot(g, g.Entries[max(0, stopped)]))
	}
	return nil
}

// largestChange returns the row that moved most, or nil if none is worse or better.
func largestChange(t *compare.Table) *compare.Row {
	var largest *compare.Row
	for _, row := range t.Rows {
		repeatsTime := largest != nil && largest.Unit.Covers(row.Unit)
		if row.Verdict.Changed() && !repeatsTime && (largest == nil || row.Size() > largest.Size()) {
			largest = row
		}
	}
	return largest
}

// unsized asks for samples until the ends are known to differ, and by how much: every step is held against that.
func unsized(t *compare.Table) []compare.Question {
	row := largestChange(t)
	if row == nil {
		return t.Questions()
	}
	if p, _ := row.PortionOf(row); p.Straddles(1, 2.0/3) {
		return append(uncounted(t), ask(t, row, mostStepRounds)...)
	}
	return uncounted(t)
}

// uncounted asks for a first look at the units that need samples of their own, such as allocations at equal N.
func uncounted(t *compare.Table) []compare.Question {
	return slices.DeleteFunc(t.Questions(), func(q compare.Question) bool { return q.Rounds >= compare.NextLook(0) })
}

// search narrows good and bad until no commit between them can be measured.
func (b *bisection) search(ctx context.Context) error {
	for unusable := 0; unusable < mostUnusable; {
		place := b.next()
		if place == 0 {
			break
		}
		at, err := b.visit(ctx, place)
		if err != nil {
			return err
		}
		now, _, err := b.take(ctx, b.group, at, b.planned(at.jobs, b.group), reading.undecided)
		b.guessed = b.guessed || now.undecided()
		news := "is like base"
		switch {
		case err != nil:
			at.close()
			return err
		case now.row == nil:
			news = "cannot be measured"
			unusable++
		case now.Mid < halfway:
			b.good, at, unusable = at, b.good, 0
		default:
			b.bad, at, unusable, news = at, b.bad, 0, "is like head"
		}
		at.close()
		b.Progress.Say("%s %s; commits left: %d", b.label(place), news, b.bad.place-b.good.place)
	}
	if !unsampled(b.group, b.whole.Entry) {
		return nil
	}
	// A step made the benchmark take turns, so the ends' samples no longer count.
	ends, _, err := b.take(ctx, b.group, b.head, b.head.jobs[keyOf(b.group)], func(now reading) bool { return now.row.Verdict == compare.Unclear })
	if err == nil && ends.row != nil && ends.row.Verdict == b.whole.Verdict {
		b.whole = ends.row
	}
	return err
}

// next picks the commit to try, or 0 if none is left: the middle one, or if that
// could not be measured, ones ever further from it, since a breakage tends to last.
func (b *bisection) next() int {
	low, high := b.good.place, b.bad.place
	untried := func(place int) bool {
		_, found := b.find(b.group, place)
		return low < place && place < high && !found
	}
	middle := (low + high) / 2
	for offset := 0; offset < high-low; offset = 2*offset + 1 {
		for _, place := range []int{middle + offset, middle - offset} {
			if untried(place) {
				return place
			}
		}
	}
	return widestGap(low, high, untried)
}

// reading is what one commit showed in the unit that is followed.
type reading struct {
	compare.Portion
	// row is nil if the commit has no figure to compare, and has no figures if it is unchanged.
	row *compare.Row
}

// undecided reports whether the commit could still be either like base or like head.
func (r reading) undecided() bool { return r.Straddles(halfway, halfway) }

func (b *bisection) read(t *compare.Table) reading {
	for _, row := range t.Rows {
		if row.Entry.State == record.Unchanged {
			return reading{row: row}
		}
		if p, ok := row.PortionOf(b.whole); ok && row.Unit == b.whole.Unit {
			return reading{p, row}
		}
	}
	return reading{}
}

// take enters a commit in g, and samples it while its reading is in doubt.
func (b *bisection) take(ctx context.Context, g *record.Group, at *stop, planned *measure.Job, inDoubt func(reading) bool) (reading, *measure.Job, error) {
	entry, job := b.enter(g, at, planned)
	job.Open = func() []compare.Question {
		t := b.judge(g, entry)
		if now := b.read(t); now.row != nil && inDoubt(now) {
			return append(uncounted(t), ask(t, now.row, mostStepRounds)...)
		}
		return uncounted(t)
	}
	if err := b.measure(ctx, []*measure.Job{job}); err != nil {
		return reading{}, nil, err
	}
	if base := g.Entries[0]; base.State != "" {
		return reading{}, nil, errors.New(whyNot(g, base))
	}
	now := b.read(b.judge(g, entry))
	if entry.State == "" && (now.row == nil || inDoubt(now)) && (!b.hasTime(lastMoments) || b.Budget > 0 && unsampled(g, entry)) {
		return reading{}, nil, errBudget
	}
	return now, job, nil
}
