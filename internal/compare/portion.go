package compare

import (
	"math"
)

// Size is how far the row moved, either way, as a log ratio. A move from or to zero is infinite.
func (r *Row) Size() float64 {
	if r.Interval == nil {
		return math.Inf(1)
	}
	return math.Abs(math.Log(r.Ratio))
}

// LeastSize is the smallest Size in the interval of a row that changed.
func (r *Row) LeastSize() float64 {
	if r.Interval == nil || r.Low == nil {
		return r.Size()
	}
	return min(math.Abs(math.Log(*r.Low)), math.Abs(math.Log(*r.High)))
}

// MayPass reports whether the row could be a change of the given Size or more.
func (r *Row) MayPass(size float64) bool {
	if r.Interval == nil || r.Low == nil {
		return r.Verdict != Same
	}
	return max(math.Abs(math.Log(*r.Low)), math.Abs(math.Log(*r.High))) >= size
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
