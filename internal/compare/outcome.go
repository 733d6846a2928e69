package compare

import (
	"fmt"
	"slices"

	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

// Judge judges a whole run.
func Judge(run *record.Run) *Result {
	res := &Result{Run: run, Errors: slices.Clone(run.Errors)}
	for _, g := range run.Groups {
		t := JudgeGroup(run, g)
		res.Tables, res.Waived = append(res.Tables, t), append(res.Waived, t.waived()...)
	}
	if !run.Complete {
		res.Errors = append(res.Errors, "the run was interrupted; these are the samples so far")
	}
	rows := res.Rows()
	res.Missing = slices.Concat(run.Gaps, describeMissing(rows), unheldLimits(run))
	if len(res.Errors)+len(res.Missing) == 0 && run.Shard == nil {
		// A shard may have drawn nothing to measure; the merged run answers for the whole.
		res.Missing = nothingMeasured(rows)
	}
	res.Outcome = res.outcome(rows)
	return res
}

// outcome passes a run only if nothing speaks against it and no evidence is missing.
func (res *Result) outcome(rows []*Row) Outcome {
	blocks := func(outcome Outcome) bool {
		return slices.ContainsFunc(rows, func(r *Row) bool { return r.Blocks == outcome })
	}
	switch {
	case len(res.Errors) > 0 || blocks(Error):
		return Error
	case blocks(Regression) && (res.Run.Kind == record.Gate || len(res.Missing) == 0):
		return Regression
	case len(res.Missing) > 0:
		return Error
	}
	return Pass
}

// nothingMeasured has a reason if no benchmark that is still there has a figure, or is known not to need one.
func nothingMeasured(rows []*Row) []string {
	has := func(verdicts ...Verdict) bool {
		return slices.ContainsFunc(rows, func(r *Row) bool { return slices.Contains(verdicts, r.Verdict) })
	}
	switch {
	case has(Same) || slices.ContainsFunc(rows, func(r *Row) bool { return r.HeadValue != nil }):
		return nil
	case has(Unclear):
		return []string{"the budget ended before anything was measured; raise -budget or narrow -bench"}
	case has(Failed, Skipped) || len(rows) == 0:
		return []string{"nothing was measured: every benchmark failed or was skipped; give them what they need to run, or name others"}
	}
	return nil
}

// applyPolicy says whether the row blocks the change, and what evidence it lacks.
func (j judge) applyPolicy(r *Row) {
	switch j.run.Kind {
	case record.Ranking, record.Exec, record.Selftest:
		return
	case record.Bisect, record.History:
		// Old commits that do not build are stepped over, and a loss is the finding.
		r.Blocks = ""
		return
	}
	if r.Blocks != "" {
		return
	}
	var wanted lack
	if j.run.Kind == record.Gate {
		wanted = j.lackOf(r)
	}
	unjudged := r.Verdict == Unclear || r.Verdict == Edited && j.group.Scope == record.Incomparable || r.Verdict == Failed || r.NewlySkipped
	if limit := j.policy.MaxFor(j.group, r.Unit); limit != nil && r.exceeds(*limit) {
		r.Max, wanted = limit, lack{}
	}
	blocks := r.loss || r.Max != nil || unjudged && j.policy.Strict
	if !blocks && wanted == (lack{}) {
		return
	}
	if r.Accepted = j.acceptance(r, wanted != lack{}); r.Accepted != "" {
		return
	}
	if r.Missing, r.Remedy = wanted.what, wanted.remedy; blocks {
		r.Blocks = Regression
	}
}

// exceeds reports whether head is above a limit by more than the runtime's strays. Where it
// is not audited the figure may overstate what is allocated once, and the row lacks evidence instead.
func (r *Row) exceeds(limit float64) bool {
	strays := 0.0
	if r.Unit.Exact() {
		strays = r.Unit.Floor()
	}
	return r.HeadValue != nil && *r.HeadValue > limit+strays && r.finding != Unaudited
}

// unheldLimits has a reason for each limit whose benchmarks ran and do not report its unit.
func unheldLimits(run *record.Run) (reasons []string) {
	for _, rule := range run.Policy.Rules {
		if rule.Max == nil || rule.Unit == metric.Retained || run.Shard != nil {
			continue
		}
		var units []metric.Unit
		for _, g := range run.Groups {
			if rule.MatchesGroup(g) {
				units = append(units, g.Units()...)
			}
		}
		if units != nil && !slices.Contains(units, rule.Unit) {
			reasons = append(reasons, fmt.Sprintf("a [[rule]] has a max in %s, which none of its benchmarks reports; spell the unit as go test prints it", rule.Unit))
		}
	}
	return reasons
}

// acceptance returns the policy's reason for letting the row through, or "".
// A limit must cover the loss, or where that is in doubt the largest that it may be.
func (j judge) acceptance(r *Row, inDoubt bool) (reason string) {
	units := []metric.Unit{r.Unit}
	if r.whole && inDoubt {
		units = j.gated(metric.Always)
	}
	loss := r.lossAt(r.ratio())
	if inDoubt {
		loss = r.largestLoss()
	}
	for _, unit := range units {
		i := slices.IndexFunc(j.policy.Accept, func(a record.Acceptance) bool {
			return a.Matches(j.group, unit) && (a.UpTo == 0 || loss <= a.UpTo)
		})
		if i < 0 {
			return ""
		}
		reason = j.policy.Accept[i].Reason
	}
	return reason
}

// waived returns the proven losses that base's policy blocks and the new one lets through.
func (t *Table) waived() []*Row {
	if t.before == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(t.before.Rows), func(old *Row) bool {
		return !old.loss && old.Max == nil || old.Blocks == "" || slices.ContainsFunc(t.Rows, func(r *Row) bool {
			return r.Entry == old.Entry && r.Unit == old.Unit && r.Blocks != ""
		})
	})
}
