package compare

import (
	"fmt"
	"slices"

	"github.com/benchrun/benchrun/internal/record"
)

// Judge judges a whole run.
func Judge(run *record.Run) *Result {
	res := &Result{Run: run, Outcome: Pass, Reasons: slices.Clone(run.Errors)}
	for _, g := range run.Groups {
		res.Tables = append(res.Tables, JudgeGroup(run, g))
	}
	rows := res.Rows()
	if !run.Complete {
		res.Reasons = append(res.Reasons, "the run was interrupted; these are the samples so far")
	} else if len(res.Reasons) == 0 {
		res.Reasons = shortfalls(run, rows)
	}
	for _, r := range rows {
		if r.Blocks != "" && res.Outcome != Error {
			res.Outcome = r.Blocks
		}
	}
	if len(res.Reasons) > 0 {
		res.Outcome = Error
	}
	return res
}

// blindTo is the loss that a gate must be able to rule out somewhere, or it has judged nothing.
const blindTo = 1.10

// shortfalls says why a finished run did not measure what it should have.
func shortfalls(run *record.Run, rows []*Row) []string {
	var judged, unsampled, timed, blind int
	for _, r := range rows {
		if r.HeadValue != nil || r.Verdict == Same {
			judged++
		}
		if r.Unit != record.Time {
			continue
		}
		if r.Verdict == Unclear && r.Samples == 0 {
			unsampled++
		} else if r.BaseValue != nil && r.HeadValue != nil {
			timed++
			if r.Verdict == Unclear && (r.Interval == nil || r.High == nil || *r.High >= blindTo) {
				blind++
			}
		}
	}
	// A shard may have drawn nothing to measure; the merged run answers for the whole.
	switch {
	case judged == 0 && unsampled > 0:
		return []string{"the budget ended before anything was measured; raise -budget or narrow -bench"}
	case judged == 0 && run.Shard == nil:
		return []string{"nothing was measured: every benchmark failed, was skipped or was removed"}
	case run.Kind != record.Gate:
	case unsampled > 0:
		return []string{fmt.Sprintf("the budget ended before %d of the affected benchmarks got a sample; raise -budget, or split the run with -shard", unsampled)}
	case timed > 0 && blind == timed && run.Shard == nil:
		return []string{"every time row is unclear, and none can rule out a loss of 10%; raise -budget or use a quieter machine"}
	}
	return nil
}

// applyPolicy says whether the row blocks the change.
func (j judge) applyPolicy(r *Row) {
	switch j.run.Kind {
	case record.Ranking, record.Selftest:
		return
	case record.Bisect, record.History:
		// Old commits that do not build are stepped over, and a loss is the finding.
		r.Blocks = ""
		return
	}
	if r.Blocks != "" {
		return
	}
	unjudged := r.Verdict == Unclear || r.Verdict == Edited && j.group.Scope == record.Incomparable || r.Verdict == Failed || r.NewlySkipped
	if !r.loss && (!unjudged || !j.run.Policy.Strict) {
		return
	}
	for _, a := range j.run.Policy.Accept {
		if a.Matches(j.group, r.Unit) && r.lossWithin(a.UpTo) || r.Unit == record.Throughput && a.Matches(j.group, record.Time) && r.lossWithin(a.UpTo) {
			r.Accepted = a.Reason
			return
		}
	}
	r.Blocks = Regression
}

// lossWithin reports whether the row's loss is at most limit, where 0 is no limit.
func (r *Row) lossWithin(limit float64) bool {
	switch {
	case limit == 0:
		return true
	case r.Interval == nil:
		return false
	case r.Direction == record.Higher:
		return r.Ratio >= 1/(1+limit)
	}
	return r.Ratio <= 1+limit
}
