package main

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/metric"
)

// wantValues checks the figures of a row whose unit is exact.
func (r *result) wantValues(benchmark string, unit metric.Unit, base, head float64) compare.Row {
	r.t.Helper()
	row := r.row(benchmark, unit)
	near := func(got *float64, want float64) bool { return got != nil && *got >= want*0.99 && *got <= want*1.01 }
	if !near(row.BaseValue, base) || !near(row.HeadValue, head) {
		r.t.Errorf("want %s in %s to go from %v to %v: %s", benchmark, unit, base, head, r)
	}
	return row
}

func (r *result) wantNote(row compare.Row, text string) {
	r.t.Helper()
	if !strings.Contains(strings.Join(row.Notes, "\n"), text) {
		r.t.Errorf("the notes of %s lack %q: %q", row.Benchmark, text, row.Notes)
	}
}

// wantBenchmarks checks that there are rows for these benchmarks and no others.
func (r *result) wantBenchmarks(want ...string) {
	r.t.Helper()
	var got []string
	for _, row := range r.Rows {
		got = append(got, row.Benchmark)
	}
	slices.Sort(got)
	if got, want = slices.Compact(got), slices.Sorted(slices.Values(want)); !slices.Equal(got, want) {
		r.t.Errorf("got rows for %q, want %q", got, want)
	}
}

func (r *result) String() string {
	stdout := r.stdout
	if r.Outcome != "" {
		stdout = strings.Join(slices.Concat([]string{string(r.Outcome)}, r.Reasons, r.Notices), "\n")
		for _, row := range r.Rows {
			if row.Unit == "ns/op" || row.Verdict != compare.Same && row.Verdict != "" {
				line, _ := json.Marshal(row)
				stdout += "\n" + string(line)
			}
		}
	}
	return strings.Join(r.cmd.Args[1:], " ") + "\n" + stdout + "\n" + r.stderr
}

// wantExit stops the test unless benchrun ended with code.
func (r *result) wantExit(code int) *result {
	r.t.Helper()
	if r.exit != code {
		r.t.Fatalf("exit code %d, want %d: %s", r.exit, code, r)
	}
	return r
}

// wantText checks that each text is somewhere in the output.
func (r *result) wantText(texts ...string) *result {
	r.t.Helper()
	for _, text := range texts {
		if !strings.Contains(r.stdout+r.stderr, text) {
			r.t.Errorf("the output lacks %q: %s", text, r)
		}
	}
	return r
}

// rows returns the rows in a unit of a benchmark, named "Name" or "package.Name" by the last element of its import path.
func (r *result) rows(benchmark string, unit metric.Unit) []compare.Row {
	return slices.DeleteFunc(slices.Clone(r.Rows), func(row compare.Row) bool {
		return row.Unit != unit || row.Benchmark != benchmark && !strings.HasSuffix(row.Package+"."+row.Benchmark, "/"+benchmark)
	})
}

// row returns the one row of a benchmark in a unit.
func (r *result) row(benchmark string, unit metric.Unit) compare.Row {
	r.t.Helper()
	rows := r.rows(benchmark, unit)
	if len(rows) != 1 {
		r.t.Fatalf("%d rows for %s in %s, want 1: %s", len(rows), benchmark, unit, r)
	}
	return rows[0]
}

// wantVerdict checks the one row of a benchmark in a unit, and returns it.
func (r *result) wantVerdict(benchmark string, unit metric.Unit, verdict compare.Verdict) compare.Row {
	r.t.Helper()
	row := r.row(benchmark, unit)
	if row.Verdict != verdict {
		line, _ := json.Marshal(row)
		r.t.Errorf("want %s: %s", verdict, line)
	}
	return row
}
