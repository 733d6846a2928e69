package compare

import (
	"cmp"
	"math"
	"slices"

	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

// Ranked reports whether the run's sides compete with each other, and not only with the baseline.
func Ranked(run *record.Run) bool {
	switch run.Kind {
	case record.Ranking, record.Exec:
		return true
	case record.Compare, record.Gate:
		return len(run.Revisions) > 2
	}
	return false
}

// rank orders the sides by time, and splits ties on their direct comparisons.
func (j judge) rank(t *Table) {
	base := j.group.Entries[0]
	var order []Standing
	paired := map[*record.Entry]float64{}
	if level, _ := j.level(base, metric.Time); level != nil {
		order, paired[base] = append(order, Standing{Entry: base, Time: *level}), *level
	}
	for _, r := range t.Rows {
		if r.Unit == metric.Time && r.HeadValue != nil && r.Entry != base {
			order, paired[r.Entry] = append(order, Standing{Entry: r.Entry, Time: *r.HeadValue}), r.Paired()
		}
	}
	if len(order) < 2 || j.group.Scope != "" {
		return
	}
	slices.SortStableFunc(order, func(a, b Standing) int { return cmp.Compare(paired[a.Entry], paired[b.Entry]) })
	direct := func(ahead, behind int) *Row { return j.measured(order[ahead].Entry, order[behind].Entry, metric.Time) }
	// The order came through the baseline. Neighbours measured together know better.
	for i := 1; i < len(order); i++ {
		for k := i; k > 0 && direct(k-1, k).Verdict == Better; k-- {
			order[k-1], order[k] = order[k], order[k-1]
		}
	}
	order[0].Rank = 1
	leader := 0
	for i := 1; i < len(order); i++ {
		s := &order[i]
		s.Ahead = direct(i-1, i)
		// A chain of ties must not join sides that are known to differ.
		if s.Ahead.Verdict == Worse || s.Ahead.Verdict != Same && t.farBehind(*s, order[i-1]) || leader < i-1 && direct(leader, i).Verdict == Worse {
			leader = i
		} else {
			s.Undecided = s.Ahead.Verdict != Same
		}
		s.Rank = leader + 1
	}
	t.Standings = order

	standings := map[*record.Entry]Standing{}
	for _, s := range order {
		standings[s.Entry] = s
	}
	for _, r := range t.Rows {
		r.Rank, r.BaseRank = standings[r.Entry].Rank, standings[base].Rank
		if r.Suspect {
			r.Rank = 0
		}
		r.Unordered = t.Unordered(r.Rank)
	}
}

// farBehind orders two sides that had too few rounds together, by their proven distances from the baseline.
func (t *Table) farBehind(s, ahead Standing) bool {
	for _, e := range []*record.Entry{s.Entry, ahead.Entry} {
		if r := t.timeRow(e); r == nil || r.Verdict == Unclear {
			return false
		}
	}
	margin := t.throughBaseline(s, ahead)
	return math.Log(margin.Ratio) > 2*margin.halfWidth()+math.Log1p(t.timeRow(s.Entry).Threshold)
}

// Unordered reports whether the sides of a rank share it for want of evidence.
func (t *Table) Unordered(rank int) bool {
	return slices.ContainsFunc(t.Standings, func(s Standing) bool { return s.Rank == rank && s.Undecided })
}
