package report

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/perf/benchmath"
	"golang.org/x/perf/benchunit"
	"golang.org/x/sync/errgroup"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

func writeBenchstat(out *bytes.Buffer, res *compare.Result, _ Options) error {
	out.WriteString(benchstatText(res))
	return nil
}

func sampledSides(g *record.Group) []*record.Entry {
	return filter(g.Entries, func(e *record.Entry) bool {
		saved, _ := e.Columns.Size()
		return e.State == "" && len(e.Samples)+saved > 0
	})
}

// comparableGroups splits a group into its sides where they did different work, or did it on different machines.
func comparableGroups(g *record.Group) []*record.Group {
	if g.Scope == "" {
		return []*record.Group{g}
	}
	return mapped(g.Entries, func(e *record.Entry) *record.Group {
		alone := *g
		alone.Entries = []*record.Entry{e}
		return &alone
	})
}

// benchstatText has the figures that benchstat prints for the run's sample
// files, with tables for each set of benchmarks that have the same sides.
func benchstatText(res *compare.Result) string {
	t := terminal{Buffer: &bytes.Buffer{}}
	machine := res.Run.Machine
	for _, config := range [][2]string{{"goos", machine.OS}, {"goarch", machine.Arch}, {"cpu", machine.CPU}} {
		if config[1] != "" {
			t.println(config[0] + ": " + plain(config[1]))
		}
	}
	values := valuesOf(res)
	groups := filter(slices.Concat(mapped(res.Run.Groups, comparableGroups)...), func(g *record.Group) bool { return sampledSides(g) != nil })
	sets := partition(groups, func(g *record.Group) string {
		return fmt.Sprintf("%q %q", g.Package, mapped(sampledSides(g), func(e *record.Entry) string { return e.Side }))
	})
	for _, set := range sets {
		if set[0].Package != "" {
			t.println("pkg: " + plain(set[0].Package))
		}
		for _, unit := range distinct(slices.Concat(mapped(set, (*record.Group).Units)...)) {
			t.benchstatTable(set, unit, values)
		}
	}
	return t.String()
}

// statRow is one benchmark in one unit, with a cell for each side.
type statRow struct {
	name  string
	cells []statCell
}

type statCell struct {
	summary    benchmath.Summary
	comparison benchmath.Comparison
}

type sideUnit struct {
	entry *record.Entry
	unit  metric.Unit
}

// valuesOf has the one figure that every format gives for each side.
func valuesOf(res *compare.Result) map[sideUnit]*float64 {
	values := map[sideUnit]*float64{}
	for _, t := range res.Tables {
		for _, r := range t.Rows {
			if values[sideUnit{r.Entry, r.Unit}] = r.HeadValue; r.BaseValue != nil {
				values[sideUnit{t.Group.Entries[0], r.Unit}] = r.BaseValue
			}
		}
	}
	return values
}

var errNotTheMedian = errors.New("the report's figure, and not the samples' median: it allows for the audit and for pairing")

// recentre moves the cell to the report's figure, where that would read differently.
func (c *statCell) recentre(value float64) {
	const unseen = 1e-4
	if s := &c.summary; s.Center != 0 && math.Abs(value/s.Center-1) > unseen {
		shift := value / s.Center
		s.Center, s.Lo, s.Hi, s.Warnings = value, s.Lo*shift, s.Hi*shift, append(s.Warnings, errNotTheMedian)
	}
}

// statRowOf returns nil unless every side has figures in unit.
func statRowOf(g *record.Group, unit metric.Unit, judged map[sideUnit]*float64) *statRow {
	row := &statRow{name: strings.TrimPrefix(g.PrintedName(), "Benchmark")}
	factor, _ := benchunit.Tidy(1, string(unit))
	var assumption benchmath.Assumption = benchmath.AssumeNothing
	if slices.Contains(g.ExactUnits, unit) {
		assumption = benchmath.AssumeExact
	}
	var base *benchmath.Sample
	for _, e := range sampledSides(g) {
		values := mapped(g.Values(e, unit), func(v float64) float64 { return v * factor })
		if len(values) == 0 {
			return nil
		}
		sample := benchmath.NewSample(values, &benchmath.DefaultThresholds)
		c := statCell{summary: assumption.Summary(sample, 0.95)}
		if value := judged[sideUnit{e, unit}]; value != nil {
			c.recentre(*value * factor)
		}
		if base == nil {
			base = sample
		} else {
			c.comparison = compareSamples(assumption, base, sample)
		}
		row.cells = append(row.cells, c)
	}
	return row
}

// compareSamples leaves to benchmath the cases that it may warn about. On the
// rest its exact test takes milliseconds a row when values tie.
func compareSamples(assumption benchmath.Assumption, base, head *benchmath.Sample) benchmath.Comparison {
	const enough = 6
	n1, n2 := len(base.Values), len(head.Values)
	if assumption != benchmath.AssumeNothing || min(n1, n2) < enough || base.Values[0] == base.Values[n1-1] {
		return assumption.Compare(base, head)
	}
	return benchmath.Comparison{P: compare.UTest(base.Values, head.Values), N1: n1, N2: n2, Alpha: base.Thresholds.CompareAlpha}
}

func (t terminal) benchstatTable(set []*record.Group, unit metric.Unit, values map[sideUnit]*float64) {
	// Exact U tests are most of a large report's time.
	rows := make([]*statRow, len(set))
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i, g := range set {
		workers.Go(func() error { rows[i] = statRowOf(g, unit, values); return nil })
	}
	_ = workers.Wait() // no worker fails
	if rows = filter(rows, func(r *statRow) bool { return r != nil }); rows == nil {
		return
	}

	_, tidy := benchunit.Tidy(1, string(unit))
	class := benchunit.ClassOf(tidy)
	columns, sides, units := []column{{role: nameRole}}, []string{""}, []string{""}
	for i, e := range sampledSides(set[0]) {
		columns = append(columns, column{role: figureRole}, column{role: wordRole})
		sides, units = append(sides, e.Side, ""), append(units, tidy, "")
		if i > 0 {
			columns = append(columns, column{role: figureRole}, column{role: wordRole})
			sides, units = append(sides, "", ""), append(units, "vs base", "")
		}
	}
	lines := filter([][]string{sides, units}, func(l []string) bool { return l[1] != "" })
	var notes footnotes
	for _, row := range rows {
		scaler := benchunit.CommonScale(mapped(row.cells, func(c statCell) float64 { return c.summary.Center }), class)
		texts := []string{row.name}
		for i, c := range row.cells {
			texts = append(texts, scaler.Format(c.summary.Center), "± "+c.summary.PctRangeString()+notes.mark(c.summary.Warnings))
			if i > 0 {
				texts = append(texts, c.comparison.FormatDelta(row.cells[0].summary.Center, c.summary.Center), "("+c.comparison.String()+")"+notes.mark(c.comparison.Warnings))
			}
		}
		lines = append(lines, texts)
	}
	if means := geomeanLine(rows, class); len(rows) > 1 && means != nil {
		lines = append(lines, means)
	}

	cells := mapped(lines, func(texts []string) []cell { return mapped(texts, func(s string) cell { return cell{text: prose(s)} }) })
	widths := columnWidths(cells)
	for _, l := range cells {
		t.line(l, columns, widths)
	}
	for i, note := range notes {
		t.println(superscript(i+1) + " " + note)
	}
	t.println("")
}

// geomeanLine is nil where a figure of zero leaves no mean.
func geomeanLine(rows []*statRow, class benchunit.Class) []string {
	texts := []string{"geomean"}
	var base float64
	for i := range rows[0].cells {
		mean, ok := compare.GeoMean(mapped(rows, func(r *statRow) float64 { return r.cells[i].summary.Center }))
		if !ok {
			return nil
		}
		if texts = append(texts, benchunit.Scale(mean, class), ""); i == 0 {
			base = mean
		} else {
			texts = append(texts, fmt.Sprintf("%+.2f%%", (mean/base-1)*100), "")
		}
	}
	return texts
}

type footnotes []string

// mark returns the marks of the warnings, numbering those that are new.
func (f *footnotes) mark(warnings []error) string {
	marks := ""
	for _, w := range warnings {
		if !slices.Contains(*f, w.Error()) {
			*f = append(*f, w.Error())
		}
		marks += " " + superscript(slices.Index(*f, w.Error())+1)
	}
	return marks
}

func superscript(n int) string {
	return strings.Map(func(digit rune) rune { return []rune("⁰¹²³⁴⁵⁶⁷⁸⁹")[digit-'0'] }, fmt.Sprint(n))
}
