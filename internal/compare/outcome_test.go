package compare

import (
	"regexp"
	"strings"
	"testing"

	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

// An edit alters a gate of two benchmarks: X, which each case is about, and Y, which is the same.
type edit func(run *record.Run, x *record.Group)

func headIs(figure func(int, int) float64) edit {
	return func(_ *record.Run, x *record.Group) { x.Entries[1] = side("head", metric.Time, figure) }
}

func states(base, head record.State) edit {
	return func(_ *record.Run, x *record.Group) { x.Entries[0].State, x.Entries[1].State = base, head }
}

func scope(s record.Scope) edit { return func(_ *record.Run, x *record.Group) { x.Scope = s } }

func withPolicy(p record.Policy) edit {
	return func(run *record.Run, _ *record.Group) { run.Policy = p }
}

func inUnit(unit metric.Unit, base, head func(int, int) float64) edit {
	return func(_ *record.Run, x *record.Group) {
		x.Entries = []*record.Entry{side("base", unit, base), side("head", unit, head)}
	}
}

func onX(unit metric.Unit) record.Selector {
	return record.Selector{Benchmark: regexp.MustCompile("^BenchmarkX$"), Unit: unit}
}

func accept(unit metric.Unit, upTo float64) edit {
	return withPolicy(record.Policy{Accept: []record.Acceptance{{Selector: onX(unit), Reason: "safety", UpTo: upTo}}})
}

func exclude(unit metric.Unit) edit {
	return withPolicy(record.Policy{Exclude: []record.Selector{onX(unit)}})
}

func rule(unit metric.Unit, threshold float64) edit {
	return withPolicy(record.Policy{Rules: []record.Rule{{Selector: onX(unit), Threshold: threshold}}})
}

func judged(edits ...edit) *Result {
	pair := func() []*record.Entry {
		return []*record.Entry{side("base", metric.Time, constant(100)), side("head", metric.Time, constant(100))}
	}
	run := runOf(record.Gate, pair()...)
	run.Groups = append(run.Groups, &record.Group{Name: "Y", Method: record.Shared, Entries: pair()})
	for _, edit := range edits {
		edit(run, run.Groups[0])
	}
	return Judge(run)
}

func TestTheGatePassesOnlyOnEvidence(t *testing.T) {
	var (
		slower, faster     = headIs(wobbling(120, 0.001, 0)), headIs(constant(50))
		vague, wide, blind = headIs(wobbling(100, 0.04, 0)), headIs(wobbling(100, 0.15, 0)), headIs(wobbling(100, 0.7, 0))
		lessThroughput     = inUnit(metric.Throughput, constant(120), constant(100))
		strict             = withPolicy(record.Policy{Strict: true})

		unsampled   edit = func(_ *record.Run, x *record.Group) { x.Entries[0].Samples, x.Entries[1].Samples = nil, nil }
		confirmed   edit = func(_ *record.Run, x *record.Group) { x.Entries[1].Confirmed = true }
		stale       edit = func(_ *record.Run, x *record.Group) { x.Stale = "table.go" }
		gap         edit = func(run *record.Run, _ *record.Group) { run.Gap("a module was left out") }
		interrupted edit = func(run *record.Run, _ *record.Group) { run.Complete = false }
		alone       edit = func(run *record.Run, _ *record.Group) { run.Groups = run.Groups[:1] }
		noGate      edit = func(run *record.Run, _ *record.Group) { run.Kind = record.Compare }
		yIsSlower   edit = func(run *record.Run, _ *record.Group) { slower(run, run.Groups[1]) }
		lostUnit    edit = func(_ *record.Run, x *record.Group) { x.Entries[0] = side("base", "cost/op", constant(1)) }
	)
	const absent, skipped, failed = record.Absent, record.Skipped, record.Failed
	for _, c := range []struct {
		name  string
		edits []edit
		want  Outcome
		// says is part of the reasons, which are otherwise empty.
		says string
	}{
		{"same", nil, Pass, ""},
		{"better", []edit{faster}, Pass, ""},
		{"unaffected", []edit{unsampled, scope(record.Unaffected)}, Pass, ""},
		{"worse", []edit{slower}, Regression, ""},
		{"worse and accepted", []edit{slower, accept("", 0)}, Pass, ""},
		{"worse than was accepted", []edit{slower, accept("", 0.1)}, Regression, ""},
		{"worse and excluded", []edit{slower, exclude("")}, Pass, ""},

		{"unclear within 10%", []edit{vague}, Pass, ""},
		{"unclear and strict", []edit{vague, strict}, Regression, ""},
		{"unclear beyond 10%", []edit{wide}, Error, `X: the samples cannot rule out a loss of 10% in time; raise -budget, or give it a [[rule]] with threshold = "10%"`},
		{"unclear within twice its threshold", []edit{wide, rule("", 0.1)}, Pass, ""},
		{"unclear within what is accepted", []edit{wide, accept("", 0.2)}, Pass, ""},
		{"unclear beyond what is accepted", []edit{blind, accept("", 0.2)}, Error, "cannot rule out"},
		{"an unclear rate", []edit{inUnit("jobs/s", constant(100), wobbling(100, 0.15, 0))}, Error, "jobs/s"},
		{"an unclear unit that is not gated", []edit{inUnit("widgets", constant(100), wobbling(100, 0.7, 0))}, Pass, ""},
		{"unclear in a comparison", []edit{blind, noGate}, Pass, ""},

		{"no sample", []edit{unsampled}, Error, "-budget"},
		{"no sample, and only time excluded", []edit{unsampled, exclude(metric.Time)}, Error, "-budget"},
		{"no sample, and only time accepted", []edit{unsampled, accept(metric.Time, 0)}, Error, "-budget"},
		{"no sample, and accepted", []edit{unsampled, accept("", 0)}, Pass, ""},

		{"added", []edit{states(absent, "")}, Pass, ""},
		{"no longer skipped", []edit{states(skipped, "")}, Pass, ""},
		{"fails at base alone", []edit{states(failed, "")}, Error, "-base"},
		{"fails at head", []edit{states("", failed)}, Error, ""},
		{"fails on both sides", []edit{states(failed, failed)}, Error, "plain go test"},
		{"fails under go test too", []edit{states(failed, failed), confirmed}, Pass, ""},
		{"skips on both sides", []edit{states(skipped, skipped)}, Error, "plain go test"},
		{"skips under go test too", []edit{states(skipped, skipped), confirmed}, Pass, ""},
		{"all skip", []edit{states(skipped, skipped), confirmed, alone}, Error, "nothing was measured"},
		{"newly skipped", []edit{states("", skipped)}, Error, "skips at head"},
		{"removed", []edit{states("", absent)}, Error, "[[accept]]"},
		{"removed with what it measured", []edit{states("", absent), confirmed}, Pass, ""},
		{"removed from an unchanged product", []edit{states("", absent), scope(record.BenchmarkOnly), alone}, Pass, ""},
		{"a unit is gone", []edit{lostUnit}, Error, "no longer reports cost/op"},
		{"edited", []edit{blind, scope(record.Incomparable)}, Pass, ""},
		{"a loss behind an edit", []edit{slower, scope(record.Incomparable)}, Regression, ""},
		{"only the benchmark changed", []edit{slower, scope(record.BenchmarkOnly)}, Pass, ""},
		{"stale generated code", []edit{stale}, Error, "table.go"},
		{"stale, with a limited acceptance", []edit{stale, accept("", 0.5)}, Error, "table.go"},

		{"a gap", []edit{gap}, Error, "left out"},
		{"a loss wins over a gap", []edit{gap, slower}, Regression, "left out"},
		{"a loss wins over doubt", []edit{blind, yIsSlower}, Regression, "cannot rule out"},
		{"a broken benchmark wins over a loss", []edit{states("", failed), yIsSlower}, Error, ""},
		{"interrupted", []edit{interrupted}, Error, "interrupted"},

		{"less throughput", []edit{lessThroughput}, Regression, ""},
		{"a rule for time covers throughput", []edit{lessThroughput, rule(metric.Time, 0.5)}, Pass, ""},
		{"so does an exclusion", []edit{lessThroughput, exclude(metric.Time)}, Pass, ""},
		{"and an acceptance", []edit{lessThroughput, accept(metric.Time, 0.25)}, Pass, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			res := judged(c.edits...)
			reasons := strings.Join(res.Reasons(), "\n")
			if res.Outcome != c.want || !strings.Contains(reasons, c.says) || c.says == "" && reasons != "" {
				t.Errorf("got %s %q, want %s %q", res.Outcome, reasons, c.want, c.says)
			}
		})
	}
}

func TestALoosenedPolicyDecidesAndWhatItWaivesIsNamed(t *testing.T) {
	wasDefault := func(run *record.Run, _ *record.Group) { run.BasePolicy = &record.Policy{} }
	for name, loosen := range map[string]edit{"rule": rule("", 0.5), "exclusion": exclude(""), "acceptance": accept("", 0)} {
		res := judged(headIs(wobbling(120, 0.001, 0)), wasDefault, loosen)
		if res.Outcome != Pass || len(res.Waived) != 1 || res.Waived[0].Benchmark != "X" || res.Waived[0].Verdict != Worse {
			t.Errorf("%s: got %s, waiving %+v", name, res.Outcome, res.Waived)
		}
	}
	if res := judged(headIs(wobbling(120, 0.001, 0)), wasDefault, rule("", 0.05)); res.Outcome != Regression || res.Waived != nil {
		t.Errorf("a loss that still blocks: got %s, waiving %+v", res.Outcome, res.Waived)
	}
	if res := judged(headIs(wobbling(120, 0.2, 0)), wasDefault, rule("", 0.9)); res.Tables[0].Questions() == nil {
		t.Error("sampling would stop before base's policy has its verdict")
	}
}
