package compare

import (
	"cmp"
	"slices"

	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

// JudgeGroup judges one group of a run.
func JudgeGroup(run *record.Run, g *record.Group) *Table {
	t := judge{run: run, policy: &run.Policy, group: g}.table()
	if run.BasePolicy != nil {
		t.before = judge{run: run, policy: run.BasePolicy, group: g}.table()
	}
	return t
}

func (j judge) table() *Table {
	run, g := j.run, j.group
	if j.policy.Excludes(g, "") {
		return &Table{Group: g}
	}
	j.units = slices.DeleteFunc(g.Units(), func(unit metric.Unit) bool { return j.policy.Excludes(g, unit) })
	for _, e := range g.Entries {
		j.nanos = append(j.nanos, median(g.Values(e, metric.Time)))
		j.allocates = j.allocates || median(g.Values(e, metric.Bytes)) >= metric.Bytes.Floor()
	}
	t := &Table{Group: g, judge: j}
	base := g.Entries[0]
	if len(g.Entries) == 1 || run.Kind.Ranks() && base.State != "" {
		for _, e := range g.Entries {
			t.Rows = append(t.Rows, j.alone(e)...)
		}
	} else {
		for _, head := range g.Entries[1:] {
			t.Rows = append(t.Rows, j.against(base, head)...)
		}
	}
	if Ranked(run) {
		j.rank(t)
	}
	for _, r := range t.Rows {
		r.Notes = append(r.Notes, g.Notes...)
		if r.stale = g.Stale != ""; r.stale && r.Verdict == Same {
			r.Verdict = Unclear
		}
		if r.Verdict == Unclear {
			r.Stopped, r.Step = g.Stopped, cmp.Or(r.Step, j.stepFor(r))
		}
		j.applyPolicy(r)
	}
	return t
}

// judge holds what all rows of one group share.
type judge struct {
	run    *record.Run
	policy *record.Policy
	group  *record.Group
	units  []metric.Unit
	// nanos is each entry's typical ns/op.
	nanos []float64
	// allocates is set if any entry does.
	allocates bool
}

func (j judge) newRow(head *record.Entry, unit metric.Unit) *Row {
	r := &Row{
		Package: j.group.Package, Benchmark: j.group.Name, Unit: unit, Head: head.Side, Entry: head,
		Method:    j.group.RegimeFor(unit).Method,
		regime:    j.group.RegimeFor(unit),
		Reason:    j.group.Reason,
		Threshold: j.policy.ThresholdFor(j.group, unit),
		Direction: j.policy.DirectionOf(unit),
	}
	if j.group.Length == record.Check {
		r.Method = j.group.ShownMethod()
	}
	r.HeadValue, r.Samples = j.level(head, unit)
	r.Hotspots = hotspotsIn(head, unit)
	r.nanos = j.nanos[slices.Index(j.group.Entries, head)]
	for _, c := range head.Causes {
		if c.Unit == unit {
			r.Causes = append(r.Causes, c)
		}
	}
	return r
}

func hotspotsIn(e *record.Entry, unit metric.Unit) (hotspots []record.Hotspot) {
	for _, h := range e.Hotspots {
		if h.Unit == unit {
			hotspots = append(hotspots, h)
		}
	}
	return hotspots
}

// alone gives the rows of a side that has nothing to be compared with.
func (j judge) alone(e *record.Entry) []*Row {
	var rows []*Row
	for _, unit := range j.units {
		if r := j.newRow(e, unit); r.HeadValue != nil {
			j.boundValue(r)
			rows = append(rows, r)
		}
	}
	if rows != nil {
		return rows
	}
	r := j.newRow(e, metric.Time)
	r.Output = e.Output
	switch e.State {
	case record.Failed:
		r.Verdict, r.Blocks = Failed, Error
	case record.Skipped:
		r.Verdict = Skipped
	default:
		r.unsampled()
	}
	return []*Row{r}
}

func (r *Row) unsampled() {
	r.Verdict, r.open = Unclear, true
	r.Notes = append(r.Notes, "the run ended before this benchmark was sampled")
}

// against gives the rows of head against base.
func (j judge) against(base, head *record.Entry) []*Row {
	if base.State == record.Absent && head.State == record.Absent {
		return nil
	}
	if base.State != "" || head.State != "" || j.group.Scope == record.Unaffected {
		return append([]*Row{j.unmeasured(base, head)}, j.limited(base, head)...)
	}
	var rows []*Row
	for _, unit := range j.units {
		r := j.measured(base, head, unit)
		if r.Method == record.LiveHeap && head.Retention || r.Method != record.LiveHeap && (r.BaseValue != nil || r.HeadValue != nil) {
			rows = append(rows, r)
		}
	}
	sampled := j.group.Sampled(base) > 0 && j.group.Sampled(head) > 0
	if units := j.gated(metric.Always); rows == nil && !sampled && len(units) > 0 {
		rows = append(rows, j.measured(base, head, units[0]))
		rows[0].whole = true
	}
	return rows
}

// limited has a row for each further unit in which a head that has no base must still keep a limit.
func (j judge) limited(base, head *record.Entry) (rows []*Row) {
	for _, unit := range j.units {
		if unit == metric.Time || j.policy.MaxFor(j.group, unit) == nil {
			continue
		}
		if r := j.pairRow(base, head, unit); r.HeadValue != nil {
			r.Verdict = Added
			rows = append(rows, r)
		}
	}
	return rows
}

// gated returns those of the units that the policy judges.
func (j judge) gated(units []metric.Unit) []metric.Unit {
	return slices.DeleteFunc(slices.Clone(units), func(unit metric.Unit) bool {
		return j.policy.Excludes(j.group, unit) || j.policy.DirectionOf(unit) == metric.Neither
	})
}

func (j judge) pairRow(base, head *record.Entry, unit metric.Unit) *Row {
	r := j.newRow(head, unit)
	r.Base, r.BaseHotspots = base.Side, hotspotsIn(base, unit)
	r.BaseValue, _ = j.level(base, unit)
	return r
}

// unmeasured is the one row of a pair that has no figures to compare.
func (j judge) unmeasured(base, head *record.Entry) *Row {
	r := j.pairRow(base, head, metric.Time)
	r.Output, r.whole = head.Output, true
	note := ""
	switch {
	case head.State == record.Failed && base.State == record.Failed:
		r.Verdict, note = Failed, "it fails at base too"
	case head.State == record.Failed:
		r.Verdict, r.Blocks = Failed, Error
	case head.State == record.Absent:
		r.Verdict = Removed
	case head.State == record.Skipped:
		r.Verdict = Skipped
		if r.NewlySkipped = base.State == "" && !j.run.Kind.Ranks(); r.NewlySkipped {
			note = "newly skipped: it runs at base"
		}
	case base.State == record.Failed:
		r.Verdict, r.Output, note = Failed, base.Output, "it fails at base only"
	case base.State == record.Absent:
		r.Verdict = Added
	case base.State == record.Skipped:
		r.Verdict, r.Output, note = Skipped, base.Output, "skipped at base only"
	default:
		r.Verdict = Same
	}
	if note != "" {
		r.Notes = append(r.Notes, note)
	}
	return r
}

// measured compares two sides that both run, in one unit.
func (j judge) measured(base, head *record.Entry, unit metric.Unit) *Row {
	r := j.pairRow(base, head, unit)
	alpha := allowance(j.run, unit, len(j.units))
	sampled := func(e *record.Entry) bool {
		return r.Method == record.Saved || r.Method != record.LiveHeap && j.group.Sampled(e) > 0
	}
	switch {
	case r.BaseValue == nil && r.HeadValue != nil && sampled(base):
		r.Verdict = Added
		return r
	case r.HeadValue == nil && r.BaseValue != nil && sampled(head):
		r.Verdict = Removed
		return r
	case r.BaseValue == nil || r.HeadValue == nil:
		r.Samples = 0
		r.unsampled()
		return r
	case r.Method == record.Saved:
		j.judgeUnpaired(r, base, head, alpha)
	case r.Method == record.LiveHeap:
		r.judgeRetained(pairsOf(base, head, r.regime, unit))
	case !j.group.Audited:
		j.judgeUnaudited(r, base, head, alpha)
	case r.Method == record.SameWork:
		j.judgeCheck(r, base, head, alpha)
	case unit.Exact():
		j.judgeCount(r, base, head, alpha)
	default:
		j.judgeAudited(r, base, head, alpha)
	}
	j.settleValue(r)
	j.doubtFreeWork(r, base, head)
	if scope := j.group.Scope; scope == record.Incomparable || scope == record.BenchmarkOnly {
		r.Verdict = Edited
		if scope == record.BenchmarkOnly {
			r.loss, r.open = false, r.Samples < FewestRounds
		}
		if !r.loss {
			r.Interval, r.Detectable = nil, 0
		}
	}
	return r
}

// emptyLoop is more ns/op than a loop with no body takes, and less than a real call.
const emptyLoop = 0.8

// doubtFreeWork withdraws a gain that looks like a loop that the compiler removed.
func (j judge) doubtFreeWork(r *Row, base, head *record.Entry) {
	if r.Unit.Exact() || r.Verdict != Better && !r.open {
		return
	}
	vanished := r.nanos > 0 && r.nanos < emptyLoop && j.nanos[slices.Index(j.group.Entries, base)] > 2*r.nanos
	if vanished || head.IgnoresN && !base.IgnoresN {
		r.Verdict, r.Suspect, r.open = Unclear, true, r.Samples < FewestRounds
		r.Notes = append(r.Notes, "suspect: "+head.Side+" takes no longer than an empty loop, so its work was probably optimised away; keep the result alive, or use b.Loop")
	}
}
