package session

import (
	"context"
	"fmt"
	"strings"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/measure"
)

// A culprit's own change lies within these portions of the whole. Below, other
// commits did about as much; above, most of it was undone, and what is left may be another's.
const (
	leastPortion = 0.6
	mostPortion  = 2
	// closeEnough is the width of an interval that more samples need not narrow.
	closeEnough = 0.2
)

// confirm measures bad against good in a group of their own, since the samples
// that led the search here are biased towards it. It then says what was found.
func (b *bisection) confirm(ctx context.Context) error {
	planned, err := b.pair(ctx, b.planner, b.good, b.bad)
	if err != nil {
		return err
	}
	g := b.addGroup(b.group, b.good.place)
	now, job, err := b.take(ctx, g, b.bad, b.planned(planned, g), func(now reading) bool {
		return now.High > leastPortion && now.row.Verdict == compare.Unclear || now.Straddles(leastPortion, closeEnough)
	})
	if err != nil {
		return err
	}
	if doubt := b.doubt(ctx, now); doubt != "" {
		b.Run.Notice("%s", doubt)
	} else {
		b.name(ctx, now)
	}
	b.trackEdits(ctx, b.good.code, b.bad.code)
	return b.explain(ctx, []*measure.Job{job})
}

// doubt says why bad is not the culprit, or returns "".
func (b *bisection) doubt(ctx context.Context, now reading) string {
	good, bad := b.label(b.good.place), b.label(b.bad.place)
	const unpinned = "the change cannot be pinned to one commit: "
	seeHistory := fmt.Sprintf("see benchrun history -base %s -head %s", b.label(0), b.label(b.head.place))
	switch {
	case now.row == nil:
		return fmt.Sprintf(unpinned+"the search ended at %s, which cannot be measured against %s", bad, good)
	case now.Mid < leastPortion && (b.guessed || now.Straddles(leastPortion, closeEnough)):
		return fmt.Sprintf(unpinned+"the search ended at %s, which fresh samples do not confirm; the change is gradual, or too small for this machine's noise; %s", bad, seeHistory)
	case now.Mid < leastPortion:
		return fmt.Sprintf("the change is gradual, or spread over several commits: it passes halfway at %s, which adds only %.0f%% of it to %s; %s", bad, 100*max(0, now.Mid), good, seeHistory)
	case now.row.Verdict != b.whole.Verdict:
		return fmt.Sprintf(unpinned+"the search ended at %s, but on fresh samples its verdict against %s is %s; %s", bad, good, now.row.Verdict, seeHistory)
	case now.Mid > mostPortion:
		return fmt.Sprintf(unpinned+"%s moved it %.1f times as far as the whole range did, so later commits undid that, and what is left may be another's; %s", bad, now.Mid, seeHistory)
	case b.bad.place-b.good.place > 1:
		return fmt.Sprintf(unpinned+"it came with %s, or just before it with %s, which could not be measured", bad, b.between())
	}
	if parent, err := b.repo.Resolve(ctx, b.commits[b.bad.place].Hash+"^"); err != nil || parent.Hash != b.commits[b.good.place].Hash {
		return fmt.Sprintf(unpinned+"it lies between %s and %s, which are on different branches; give -base a commit that git log --first-parent lists", good, bad)
	}
	return ""
}

// between lists the commits that lie between good and bad.
func (b *bisection) between() string {
	first, last := b.good.place+1, b.bad.place-1
	if last-first >= 5 {
		return fmt.Sprintf("one of the %d commits from %s to %s", last-first+1, b.label(first), b.label(last))
	}
	var labels []string
	for place := first; place <= last; place++ {
		labels = append(labels, b.label(place))
	}
	return strings.Join(labels, " or ")
}

// name records bad as the culprit, with what the user should know beside that.
func (b *bisection) name(ctx context.Context, now reading) {
	culprit := b.commits[b.bad.place].Hash
	b.Run.Culprit = culprit
	if whole, _ := b.whole.PortionOf(b.whole); now.High < whole.Low && now.Mid < 0.9 {
		b.Run.Notice("the culprit makes about %.0f%% of the change between the ends, and other commits the rest", 100*now.Mid)
	}
	if _, err := b.repo.Resolve(ctx, culprit+"^2"); err == nil {
		b.Run.Notice("the culprit is a merge; to search the branch that it brought in, use -base $(git merge-base %[1]s^ %[1]s^2) -head %[1]s^2", b.label(b.bad.place))
	}
}
