package compare

import (
	"math"
	"slices"

	moremath "github.com/aclements/go-moremath/stats"

	"github.com/benchrun/benchrun/internal/record"
)

// Step is a jump between two neighbouring points of a history.
type Step struct {
	// From is the side before the jump, and To the entry after it.
	From string
	To   *record.Entry
	Unit string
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
		if i >= 0 && t.Rows[i].Direction != record.Neither {
			steps = append(steps, t.stepsLike(t.Rows[i])...)
		}
	}
	return steps
}

// stepsLike finds the steps in the unit of a row.
func (t *Table) stepsLike(like *Row) []Step {
	var steps []Step
	base := *like.BaseValue
	if record.IsMemory(like.Unit) && base < floorOf(like.Unit) {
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
		if math.Abs(now.mid-before.mid) > max(like.Threshold*math.Abs(before.mid), floorOf(like.Unit)) {
			if now.low <= before.high && before.low <= now.high {
				// A point too vague to prove its jump must not hide it from the next.
				continue
			}
			step := Step{From: before.side, To: r.Entry, Unit: like.Unit, Verdict: Better}
			if (now.mid > before.mid) == (like.Direction == record.Lower) {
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
		low, high := moremath.Bounds(r.Entry.Values(r.Method, r.Unit))
		return point{r.Head, *r.HeadValue, low, high}, true
	}
	return point{}, false
}

// Size is how far the row moved, either way, as a log ratio. A move from or to zero is infinite.
func (r *Row) Size() float64 {
	if r.Interval == nil {
		return math.Inf(1)
	}
	return math.Abs(math.Log(r.Ratio))
}

// Portion is how much of another row's change a row shows: 0 for none of it, and 1 for all.
type Portion struct{ Mid, Low, High float64 }

// PortionOf holds r against whole, a proven change in the same unit. It
// reports false if r has no figures. The bounds are infinite while r has too few samples.
func (r *Row) PortionOf(whole *Row) (Portion, bool) {
	if r.BaseValue == nil || r.HeadValue == nil || r.Verdict == Added || r.Verdict == Removed {
		return Portion{}, false
	}
	scale := func(ratio float64) float64 { return (ratio - 1) * *r.BaseValue / (*whole.HeadValue - *whole.BaseValue) }
	if !math.IsInf(whole.Size(), 0) {
		scale = func(ratio float64) float64 { return math.Log(max(ratio, 1e-9)) / math.Log(whole.Ratio) }
	}
	p := Portion{Mid: (*r.HeadValue - *r.BaseValue) / (*whole.HeadValue - *whole.BaseValue), Low: math.Inf(-1), High: math.Inf(1)}
	if r.Interval != nil {
		p.Mid = scale(r.Ratio)
	}
	if r.Interval != nil && r.Low != nil {
		p.Low, p.High = min(scale(*r.Low), scale(*r.High)), max(scale(*r.Low), scale(*r.High))
	} else if r.Verdict != Unclear {
		p.Low, p.High = p.Mid, p.Mid
	}
	return p, true
}

// Straddles reports whether more samples are needed to place the portion on
// one side of mark. An interval narrower than width has placed it near enough.
func (p Portion) Straddles(mark, width float64) bool {
	return p.Low < mark && mark < p.High && p.High-p.Low > width
}
