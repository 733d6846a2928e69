package report

import (
	"bytes"
	"encoding/csv"
	"regexp"
	"strconv"
	"strings"

	"github.com/benchrun/benchrun/internal/compare"
)

func writeCSV(out *bytes.Buffer, res *compare.Result, _ Options) error {
	records := [][]string{{
		"package", "benchmark", "unit", "base", "head", "base_value", "head_value", "ratio", "low", "high",
		"samples", "verdict", "rank", "method", "detectable", "p", "blocks", "accepted", "cause", "notes",
	}}
	for _, r := range mapped(res.Rows(), finiteRow) {
		var low, high *float64
		if r.Interval != nil {
			low, high = r.Low, r.High
		}
		cause := ""
		if len(r.Causes) > 0 {
			cause = site(r.Causes[0]).text()
		}
		records = append(records, []string{
			csvText(r.Package), csvText(r.Benchmark), csvText(string(r.Unit)), csvText(r.Base), csvText(r.Head),
			csvNumber(r.BaseValue), csvNumber(r.HeadValue), csvNumber(ratioOf(&r)), csvNumber(low), csvNumber(high),
			strconv.Itoa(r.Samples), string(r.Verdict), csvUnlessZero(float64(r.Rank)), csvText(string(r.Method)),
			csvUnlessZero(r.Detectable), csvNumber(r.P), string(r.Blocks),
			csvText(r.Accepted), csvText(cause), csvText(strings.Join(r.Notes, "; ")),
		})
	}
	return csv.NewWriter(out).WriteAll(records)
}

// formulaStart finds where a spreadsheet could start a formula: at the start
// of a cell, or after a semicolon, which ends a cell in many locales.
var formulaStart = regexp.MustCompile(`(^|;)([\s"]*[=+\-@])`)

func csvText(s string) string { return formulaStart.ReplaceAllString(plain(s), "$1'$2") }

func csvNumber(x *float64) string {
	if x == nil {
		return ""
	}
	return strconv.FormatFloat(*x, 'g', 10, 64)
}

func csvUnlessZero(x float64) string {
	if x == 0 {
		return ""
	}
	return csvNumber(&x)
}
