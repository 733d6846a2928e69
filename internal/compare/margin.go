package compare

import (
	"math"

	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

// Margin is how many times as long one side of a ranking takes as another. It has no bounds if the samples are too few.
func (t *Table) Margin(of, against Standing) Interval {
	through := t.throughBaseline(of, against)
	direct := t.judge.measured(against.Entry, of.Entry, metric.Time).Interval
	if direct != nil && direct.halfWidth() <= through.halfWidth() {
		return *direct
	}
	return through
}

// throughBaseline compares two sides that may never have been sampled together.
func (t *Table) throughBaseline(of, against Standing) Interval {
	a, b := t.againstBaseline(of.Entry), t.againstBaseline(against.Entry)
	if a == nil || b == nil {
		return Interval{Ratio: of.Time / against.Time}
	}
	return around(a.Ratio/b.Ratio, math.Hypot(a.halfWidth(), b.halfWidth()))
}

func (t *Table) againstBaseline(e *record.Entry) *Interval {
	if e == t.Group.Entries[0] {
		return new(around(1, 0))
	}
	if r := t.timeRow(e); r != nil && r.Interval != nil && r.Ratio > 0 {
		return r.Interval
	}
	return nil
}

func (t *Table) timeRow(e *record.Entry) *Row {
	for _, r := range t.Rows {
		if r.Entry == e && r.Unit == metric.Time {
			return r
		}
	}
	return nil
}

// halfWidth is the longer arm of the interval, as a log ratio.
func (i Interval) halfWidth() float64 {
	if i.Low == nil || *i.Low <= 0 {
		return math.Inf(1)
	}
	return max(math.Log(*i.High/i.Ratio), math.Log(i.Ratio / *i.Low))
}

func around(ratio, halfWidth float64) Interval {
	if math.IsInf(halfWidth, 0) {
		return Interval{Ratio: ratio}
	}
	return Interval{ratio, new(ratio / math.Exp(halfWidth)), new(ratio * math.Exp(halfWidth))}
}

// MeanOf is the geometric mean of ratios that were measured apart, so that their errors add in quadrature.
func MeanOf(ratios []Interval) Interval {
	var logs, squares float64
	for _, r := range ratios {
		logs, squares = logs+math.Log(r.Ratio), squares+r.halfWidth()*r.halfWidth()
	}
	n := float64(len(ratios))
	return around(math.Exp(logs/n), math.Sqrt(squares)/n)
}
