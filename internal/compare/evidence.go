package compare

import (
	"fmt"
	"math"
	"slices"

	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
	"github.com/benchrun/benchrun/internal/system/brief"
)

// tolerableDoubt is the loss that an unclear row must rule out, unless twice its threshold is more.
const tolerableDoubt = 0.10

// A lack is evidence that a gate wants, and the step that would settle it.
type lack struct{ what, remedy string }

const orAccept = "add an [[accept]] or [[exclude]] entry to .benchrun.toml"

// lackOf is the gate's rule: it returns nothing only for a row that is evidence
// enough, for a pass or for a loss. The policy may still accept what it returns.
func (j judge) lackOf(r *Row) lack {
	base, head := j.group.Entries[0], r.Entry
	productIsSame := j.group.Scope == record.BenchmarkOnly
	switch {
	case r.loss || r.Direction == metric.Neither && !r.whole:
		return lack{}
	case j.group.Stale != "":
		return lack{"both sides were built with the git-ignored " + j.group.Stale + ", whose generator changed", "commit the generated files, or " + orAccept}
	case r.HeadValue == nil && head.State == "" && (r.whole && j.policy.Limits(j.group) || j.policy.MaxFor(j.group, r.Unit) != nil):
		return lack{"it has a max, and no figure to hold against it", "raise -budget, or " + orAccept}
	case r.Verdict == Same || r.Verdict == Better || r.Verdict == Added || r.Verdict == Edited || productIsSame:
		return lack{}
	case r.Verdict == Unclear && r.Samples == 0:
		return lack{"the run ended before a sample was taken", "raise -budget, or split the run with -shard"}
	case r.Verdict == Unclear && r.finding != Agrees && !r.Unit.Exact() || r.finding == Unaudited:
		return lack{"no run of go test's own length bears the samples out", "raise -budget, or split the run with -shard"}
	case r.Verdict == Unclear:
		if limit := max(tolerableDoubt, 2*r.Threshold); r.largestLoss() > limit {
			return lack{fmt.Sprintf("the samples cannot rule out a loss of %.3g%% in %s", 100*limit, r.Unit.Noun()), j.moreTimeOr(r.sufficientRule())}
		}
		return lack{}
	case !r.whole && j.group.Scope == record.Incomparable:
		return lack{}
	case !r.whole:
		return lack{"head no longer reports " + string(r.Unit), "report it again, or " + orAccept}
	case head.State == record.Absent && head.Confirmed:
		return lack{}
	case head.State == record.Absent:
		return lack{"it is gone, and base's version gave no result at head", "restore it, or " + orAccept}
	case base.State == record.Absent || base.State == record.Skipped && head.State == "":
		return lack{} // it is new, and base has nothing that it could have lost
	case base.State == "":
		return lack{"it runs at base and skips at head", "make it run, or " + orAccept}
	case head.State == "":
		return lack{"it fails at base", "give -base a commit where it works, or " + orAccept}
	case head.Confirmed:
		return lack{}
	}
	return lack{"it does not run on either side, but a plain go test in the checkout did not confirm that", "commit the files that it needs, or " + orAccept}
}

// moreTimeOr puts a larger budget before another step, where more time would help.
func (j judge) moreTimeOr(step string) string {
	if j.group.Exhausted {
		return step
	}
	return "raise -budget, or " + step
}

// stepFor is what would settle an unclear row.
func (j judge) stepFor(r *Row) string {
	switch {
	case r.Suspect || r.stale || j.group.Scope == record.OtherMachine:
		return "" // no sampling would, and its note says why
	case r.Method == record.Saved:
		return "repeat both runs on a quieter machine, or use benchrun compare, which pairs its samples"
	case r.finding != Agrees || r.Interval == nil || r.Low == nil:
		return "raise -budget"
	}
	return j.moreTimeOr("raise -threshold if a change of that size does not matter")
}

// sufficientRule advises the threshold under which an unclear row would be evidence enough.
func (r *Row) sufficientRule() string {
	const step = 5
	if loss := r.largestLoss(); loss < 1 {
		return fmt.Sprintf(`give it a [[rule]] with threshold = "%.0f%%" in .benchrun.toml`, step*math.Ceil(100*loss/2/step))
	}
	return orAccept
}

// ratio is NaN for a row that has none.
func (r *Row) ratio() float64 {
	if r.Interval == nil {
		return math.NaN()
	}
	return r.Ratio
}

// lossAt turns a ratio into a loss, as a fraction.
func (r *Row) lossAt(ratio float64) float64 {
	if r.Direction == metric.Higher {
		return 1/ratio - 1
	}
	return ratio - 1
}

// largestLoss is the most that the row's samples leave open.
func (r *Row) largestLoss() float64 {
	if r.Interval == nil || r.Low == nil || r.stale || r.finding != Agrees && !r.Unit.Exact() {
		return math.Inf(1)
	}
	return max(r.lossAt(*r.Low), r.lossAt(*r.High))
}

// describeMissing has a sentence for each kind of evidence that rows lack.
func describeMissing(rows []*Row) []string {
	var kinds []lack
	names := map[lack][]string{}
	for i, r := range rows {
		repeats := r.Unit.Derived() && i > 0 && rows[i-1].Entry == r.Entry && rows[i-1].Missing != ""
		if kind := (lack{r.Missing, r.Remedy}); r.Missing != "" && !repeats {
			if names[kind] == nil {
				kinds = append(kinds, kind)
			}
			names[kind] = append(names[kind], r.Benchmark)
		}
	}
	var sentences []string
	for _, kind := range kinds {
		sentences = append(sentences, fmt.Sprintf("%s: %s; %s", brief.List(slices.Compact(names[kind]), 10), kind.what, kind.remedy))
	}
	return sentences
}
