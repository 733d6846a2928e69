package compare

import (
	"math"
	"slices"

	moremath "github.com/aclements/go-moremath/stats"

	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

// Step is a jump between two neighbouring points of a history.
type Step struct {
	// From is the side before the jump, and To the entry after it.
	From string
	To   *record.Entry
	Unit metric.Unit
	// Ratio is after over before, or 0 where either is zero.
	Ratio float64
	// Verdict is Worse or Better.
	Verdict Verdict
}

// Steps finds, unit by unit, where a history's figures jump by more than the
// threshold, from one interval to another that it does not overlap.
func (t *Table) Steps() []Step {
	var steps []Step
	for _, unit := range t.Group.Units() {
		i := slices.IndexFunc(t.Rows, func(r *Row) bool { return r.Unit == unit && r.BaseValue != nil })
		if i >= 0 && t.Rows[i].Direction != metric.Neither {
			steps = append(steps, t.stepsLike(t.Rows[i])...)
		}
	}
	return steps
}

// stepsLike finds the steps in the unit of a row.
func (t *Table) stepsLike(like *Row) []Step {
	var steps []Step
	base := *like.BaseValue
	if like.Unit.Exact() && base < like.Unit.Floor() {
		base = 0
	}
	before := point{like.Base, base, base, base}
	for _, r := range t.Rows {
		// An unchanged commit has one row for all units.
		if r.Unit != like.Unit && r.Entry.State != record.Unchanged {
			continue
		}
		now, ok := pointOf(r, base)
		if !ok {
			continue
		}
		if math.Abs(now.mid-before.mid) > max(like.Threshold*math.Abs(before.mid), like.Unit.Floor()) {
			if now.low <= before.high && before.low <= now.high {
				// A point too vague to prove its jump must not hide it from the next.
				continue
			}
			step := Step{From: before.side, To: r.Entry, Unit: like.Unit, Verdict: Better}
			if (now.mid > before.mid) == (like.Direction == metric.Lower) {
				step.Verdict = Worse
			}
			if now.mid > 0 && before.mid > 0 {
				step.Ratio = now.mid / before.mid
			}
			steps = append(steps, step)
		}
		before = now
	}
	return steps
}

// point is a commit's figure and its interval, as if base's were always the same.
type point struct {
	side           string
	mid, low, high float64
}

// pointOf reports false for a row that says too little.
func pointOf(r *Row, base float64) (point, bool) {
	switch {
	case r.Interval != nil && r.Low != nil:
		return point{r.Head, base * r.Ratio, base * *r.Low, base * *r.High}, true
	case r.Verdict == Same:
		return point{r.Head, base, base, base}, true
	case r.Verdict.Changed():
		// A move from zero has no ratio, so the spread of its own samples stands in.
		low, high := moremath.Bounds(r.Entry.Values(r.regime, r.Unit))
		return point{r.Head, *r.HeadValue, low, high}, true
	}
	return point{}, false
}
