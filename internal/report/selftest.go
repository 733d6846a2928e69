package report

import (
	"cmp"
	"slices"

	"github.com/benchrun/benchrun/internal/compare"
)

// describeSelftest reports on the machine: both sides are the same code, so any change is a false alarm.
func (d *document) describeSelftest() {
	tested := filter(sortedWorstFirst(d.matches), isCompared)
	alarms := filter(tested, func(m *match) bool { return m.rowsWith(worse, better) != nil })
	d.headline, d.tone = sayf("%s in %s of equal code", count(len(alarms), "false alarm"), count(len(tested), "benchmark")), good
	if alarms != nil {
		d.tone = bad
	}
	d.raiseAlerts()
	d.findNamed(alarms, "showed a change where there is none, so verdicts from this machine need a second run")

	s := &section{columns: []column{
		{"benchmark", nameRole}, {"can see", figureRole}, {"per op", asideFigureRole}, {"change", ratioRole},
		{"interval", asideRole}, {"verdict", wordRole}, {"method", asideRole},
	}}
	var reaches []*compare.Row
	for _, m := range tested {
		s.items = append(s.items, m.item(m.label, selftestCells))
		if r := m.timeRow(); r != nil && r.Detectable > 0 {
			reaches = append(reaches, r)
		}
	}
	if reaches != nil {
		// Sampling stops at sameness, so only an unclear row shows the limit of the machine.
		blunt := filter(reaches, func(r *compare.Row) bool { return r.Verdict == compare.Unclear })
		d.find("%d of %d benchmarks were shown to be the same in time, to within the threshold.", len(reaches)-len(blunt), len(tested))
		if blunt != nil {
			bluntest := slices.MaxFunc(blunt, func(a, b *compare.Row) int { return cmp.Compare(a.Detectable, b.Detectable) })
			d.find("The noisiest is %s, which can show %s or more.", literal(d.names.of(bluntest.Package, bluntest.Benchmark)), reach(bluntest))
		}
	}
	d.sections = append(d.sections, s.tidy())
}

func selftestCells(r *compare.Row) []cell {
	visible, moved, judged := cell{}, changeCell(r), verdictCell(r)
	if r.Detectable > 0 {
		visible = cell{text: reach(r), order: &r.Detectable}
	}
	if r.Verdict.Changed() {
		moved.tone, judged = bad, cell{text: "false alarm", tone: bad, order: new(0.0)}
	}
	return []cell{visible, amountCell(r.HeadValue, r.Unit), moved, intervalCell(r), judged, methodCell(r)}
}
