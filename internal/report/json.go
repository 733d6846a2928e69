package report

import (
	"bytes"
	"encoding/json"
	"math"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/record"
)

// schema changes when a JSON field is removed or changes its meaning.
const schema = 1

func writeJSON(out *bytes.Buffer, res *compare.Result, _ Options) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", " ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(struct {
		Schema  int                `json:"schema"`
		Outcome compare.Outcome    `json:"outcome"`
		Kind    record.Kind        `json:"kind"`
		Culprit string             `json:"culprit,omitempty"`
		Reasons []string           `json:"reasons,omitempty"`
		Notices []string           `json:"notices,omitempty"`
		Seconds map[string]float64 `json:"seconds,omitempty"`
		Waived  []compare.Row      `json:"waived,omitempty"`
		Changed []record.Change    `json:"changed,omitzero"`
		Rows    []compare.Row      `json:"rows"`
	}{
		schema, res.Outcome, res.Run.Kind, res.Run.Culprit, res.Reasons(), res.Run.Notices, res.Run.Seconds,
		mapped(res.Waived, finiteRow), changesOf(res.Run), mapped(res.Rows(), finiteRow),
	})
}

// changesOf is a list for any run that compares code, even if nothing differs.
func changesOf(run *record.Run) []record.Change {
	if run.Changed == nil && run.Seconds["compile"] > 0 {
		return []record.Change{}
	}
	return run.Changed
}

// finiteRow copies a row without the figures that overflowed, or the listings.
func finiteRow(r *compare.Row) compare.Row {
	row := *r
	row.BaseValue, row.HeadValue, row.P, row.Interval = finite(r.BaseValue), finite(r.HeadValue), finite(r.P), nil
	row.ValueLow, row.ValueHigh = finite(r.ValueLow), finite(r.ValueHigh)
	if finite(ratioOf(r)) != nil {
		row.Interval = &compare.Interval{Ratio: r.Ratio}
		if finite(r.Low) != nil && finite(r.High) != nil {
			row.Low, row.High = r.Low, r.High
		}
	}
	if r.Causes != nil {
		row.Causes = mapped(r.Causes, func(c record.Cause) record.Cause { c.Listing = nil; return c })
	}
	if finite(&r.Detectable) == nil {
		row.Detectable = 0
	}
	return row
}

func finite(x *float64) *float64 {
	if x == nil || math.IsNaN(*x) || math.IsInf(*x, 0) {
		return nil
	}
	return x
}
