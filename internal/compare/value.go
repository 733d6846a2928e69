package compare

import (
	"math"
	"slices"

	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

// level returns a side's typical figure and the number of samples behind it.
func (j judge) level(e *record.Entry, unit metric.Unit) (*float64, int) {
	values := j.group.Values(e, unit)
	if len(values) == 0 || e.State != "" {
		return nil, 0
	}
	if audits := e.Values(j.group.Regime().Audit(), unit); audits != nil && j.onlyAuditsHaveLevel(unit) {
		return new(median(audits)), len(values)
	}
	return new(median(values)), len(values)
}

// onlyAuditsHaveLevel reports whether short samples are good for a ratio, but are not what go test
// would print. They overstate what is allocated once, and may have left the collector out.
func (j judge) onlyAuditsHaveLevel(unit metric.Unit) bool {
	return unit.Exact() || j.group.Length == record.Uncollected && j.allocates
}

// settleValue makes head's figure agree with the row's ratio, as far as its own samples allow.
// Two sides' figures can fall in different moods of the machine; a paired ratio cannot.
func (j judge) settleValue(r *Row) {
	if r.Interval == nil || r.Unit.Exact() || r.Method == record.Saved || *r.BaseValue <= 0 {
		return
	}
	least, most := r.Ratio, r.Ratio
	if r.Low != nil && !j.onlyAuditsHaveLevel(r.Unit) {
		least, most = *r.Low, *r.High
	}
	own := j.group.Values(r.Entry, r.Unit)
	r.HeadValue = new(clamp(clamp(*r.HeadValue, *r.BaseValue*least, *r.BaseValue*most), slices.Min(own), slices.Max(own)))
}

func clamp(x, low, high float64) float64 { return min(max(x, low), high) }

// Paired is head's figure if it is base's times the ratio. Differences are exact in it, where
// HeadValue is what was measured. The row must have a HeadValue.
func (r *Row) Paired() float64 {
	if r.Interval == nil || r.Unit.Exact() {
		return *r.HeadValue
	}
	return *r.BaseValue * r.Ratio
}

// boundValue gives a side that has nothing to be compared with an interval of its own.
func (j judge) boundValue(r *Row) {
	values := j.group.Values(r.Entry, r.Unit)
	if len(values) < FewestRounds || r.Unit.Exact() || slices.Min(values) <= 0 {
		return
	}
	logs := make([]float64, len(values))
	for i, v := range values {
		logs[i] = math.Log(v)
	}
	reach := math.Exp(robust(logs).margin(rowAlpha))
	r.ValueLow, r.ValueHigh = new(*r.HeadValue/reach), new(*r.HeadValue*reach)
}
