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
		Rows    []compare.Row      `json:"rows"`
	}{
		schema, res.Outcome, res.Run.Kind, res.Run.Culprit, res.Reasons(), res.Run.Notices, res.Run.Seconds,
		mapped(res.Waived, finiteRow), mapped(res.Rows(), finiteRow),
	})
}

// finiteRow copies a row without the figures that overflowed.
func finiteRow(r *compare.Row) compare.Row {
	row := *r
	row.BaseValue, row.HeadValue, row.P, row.Interval = finite(r.BaseValue), finite(r.HeadValue), finite(r.P), nil
	if finite(ratioOf(r)) != nil {
		row.Interval = &compare.Interval{Ratio: r.Ratio}
		if finite(r.Low) != nil && finite(r.High) != nil {
			row.Low, row.High = r.Low, r.High
		}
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
