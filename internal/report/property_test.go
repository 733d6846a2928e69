package report

import (
	"encoding/xml"
	"errors"
	"flag"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/record"
)

func wellFormed(text string) error {
	for decoder := xml.NewDecoder(strings.NewReader(text)); ; {
		if _, err := decoder.Token(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// TestAnyRunCanBeDrawn mixes every kind of run with every state, scope and extreme figure.
func TestAnyRunCanBeDrawn(t *testing.T) {
	seed(t)
	garbage := regexp.MustCompile(`NaN|Inf\b|%!|\x00`)
	rapid.Check(t, func(rt *rapid.T) {
		kind := rapid.SampledFrom([]record.Kind{record.Ranking, record.Compare, record.Gate, record.Selftest, record.Diff, record.History, record.Bisect}).Draw(rt, "kind")
		sides := []string{"base", hostile, "c"}[:rapid.IntRange(1, 3).Draw(rt, "sides")]
		run := newRun(kind, sides...)
		run.Policy.Strict = rapid.Bool().Draw(rt, "strict")
		figure := rapid.SampledFrom([]float64{0, 0.001, 0.3, 1, 1.01, 48, 1e4, 1e12})
		for _, name := range rapid.SliceOfDistinct(rapid.SampledFrom([]string{"A", "A/n=1", "A/n=2", "A/n=1e9", "A/n=0", hostile + "/7", hostile + "/8"}), rapid.ID).Draw(rt, "names") {
			g := add(run, name, mapped(sides, func(side string) cost {
				return cost{side, figure.Draw(rt, "time"), figure.Draw(rt, "bytes"), figure.Draw(rt, "allocs"), rapid.SampledFrom([]float64{0, 0.5}).Draw(rt, "jitter")}
			})...)
			g.Scope = rapid.SampledFrom([]record.Scope{"", "", "", record.Unaffected, record.Incomparable, record.BenchmarkOnly}).Draw(rt, "scope")
			profile(g)
			for _, e := range g.Entries {
				e.Samples = e.Samples[:rapid.SampledFrom([]int{rounds, rounds, 0, 1}).Draw(rt, "samples")]
				if state := rapid.SampledFrom([]record.State{"", "", "", "", record.Absent, record.Failed, record.Skipped}).Draw(rt, "state"); state != "" {
					stop(e, state, hostile)
				}
			}
		}
		res := compare.Judge(run)
		d := newDocument(res, "")
		documents := mapped(append(d.charts(), d.ratioCharts()...), (*chart).standalone)
		for _, text := range append(documents, written(t, "junit", res, Options{})) {
			if err := wellFormed(text); err != nil || garbage.MatchString(text) {
				rt.Fatalf("%v in:\n%s", err, text)
			}
		}
		for _, format := range Formats() {
			if text := strings.ReplaceAll(written(t, format, res, Options{Width: 40}), "isNaN", ""); garbage.MatchString(text) {
				rt.Fatalf("%q in %s:\n%s", garbage.FindString(text), format, text)
			}
		}
		if blocked := slices.ContainsFunc(Annotations(res), func(a Annotation) bool { return a.Level == "error" }); blocked != (res.Outcome != compare.Pass) {
			rt.Fatalf("outcome %s with annotations %+v", res.Outcome, Annotations(res))
		}
	})
}

// seed makes the property test repeatable, unless a seed was asked for.
func seed(t *testing.T) {
	if f := flag.Lookup("rapid.seed"); f.Value.String() == f.DefValue {
		if err := f.Value.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
}
