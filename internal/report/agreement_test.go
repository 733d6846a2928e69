package report

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

// moodyRun has sides that are equal, close or far apart, on a machine whose speed jumps, with audits that may disagree.
func moodyRun(rt *rapid.T, kind record.Kind, sides ...string) *record.Run {
	run := newRun(kind, sides...)
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(rt, "seed"), 0))
	for i := range rapid.IntRange(1, 4).Draw(rt, "benchmarks") {
		g := add(run, "B"+strconv.Itoa(i))
		g.Audited, g.Length = true, rapid.SampledFrom([]record.Length{"", record.Uncollected}).Draw(rt, "length")
		moods := make([]float64, 20)
		for round := range moods {
			moods[round] = 1 + float64(random.IntN(2))
		}
		for _, side := range sides {
			nanos := rapid.SampledFrom([]float64{100, 100, 102, 130, 900}).Draw(rt, "time")
			noise := rapid.SampledFrom([]float64{0.001, 0.02, 0.3}).Draw(rt, "noise")
			bytes := rapid.SampledFrom([]float64{0, 0, 64}).Draw(rt, "bytes")
			sample := func(regime record.Regime, round int, nanos float64) record.Sample {
				return record.Sample{Method: regime.Method, Length: regime.Length, Round: round, Layout: round, N: 1000, Values: []record.Value{
					{Unit: metric.Time, Amount: nanos * math.Exp(noise*random.NormFloat64())}, {Unit: metric.Bytes, Amount: bytes},
				}}
			}
			e, taken := &record.Entry{Side: side}, rapid.SampledFrom([]int{19, 19, 6}).Draw(rt, "rounds")
			for round := range taken {
				e.Samples = append(e.Samples, sample(g.Regime(), round, nanos*moods[round]))
			}
			e.Samples = append(e.Samples, sample(g.Regime().Audit(), 19, nanos*moods[19]*rapid.SampledFrom([]float64{1, 1, 1, 1.5}).Draw(rt, "late cost")))
			g.Entries = append(g.Entries, e)
		}
	}
	return run
}

func TestASideHasOneValueAndItLiesAmongItsSamples(t *testing.T) {
	seed(t)
	rapid.Check(t, func(rt *rapid.T) {
		res := compare.Judge(moodyRun(rt, rapid.SampledFrom([]record.Kind{record.Ranking, record.Gate}).Draw(rt, "kind"), "a", "b", "c"))
		var printed struct{ Rows []compare.Row }
		if err := json.Unmarshal([]byte(written(t, "json", res, Options{})), &printed); err != nil {
			rt.Fatal(err)
		}
		pages := mapped([]string{"text", "markdown", "html"}, func(format string) string { return written(t, format, res, Options{}) })
		for _, row := range printed.Rows {
			g := res.Run.Groups[slices.IndexFunc(res.Run.Groups, func(g *record.Group) bool { return g.Name == row.Benchmark })]
			for side, value := range map[string]float64{row.Base: *row.BaseValue, row.Head: *row.HeadValue} {
				samples := g.Values(g.Entries[side[0]-'a'], row.Unit)
				if value < slices.Min(samples) || value > slices.Max(samples) {
					rt.Fatalf("%s of %s is %v, outside %v", side, g.Name, value, samples)
				}
				for _, page := range pages {
					if shown := amount(value, row.Unit).text(); row.Unit == metric.Time && !strings.Contains(page, shown) {
						rt.Fatalf("JSON has %s for %s of %s, which is not in:\n%s", shown, side, g.Name, page)
					}
				}
			}
		}
	})
}

func TestTheTallyCountsTheRowsOnThePage(t *testing.T) {
	seed(t)
	rapid.Check(t, func(rt *rapid.T) {
		res := compare.Judge(moodyRun(rt, record.Gate, "base", "head"))
		page, counted := written(t, "html", res, Options{}), 0
		for part := range strings.SplitSeq(tally(sortedWorstFirst(matchesOf(res))).text(), ", ") {
			number, label, _ := strings.Cut(part, " ")
			rows := strings.Count(page, `data-news="`+label+`"`)
			if counted += rows; strconv.Itoa(rows) != number {
				rt.Fatalf("the tally has %s, and the table %d", part, rows)
			}
		}
		if counted != len(res.Tables) {
			rt.Fatalf("%d of %d benchmarks are counted", counted, len(res.Tables))
		}
	})
}

func TestATieIsClaimedOnlyWhereOneWasShown(t *testing.T) {
	seed(t)
	ties := 0
	rapid.Check(t, func(rt *rapid.T) {
		for _, table := range compare.Judge(moodyRun(rt, record.Ranking, "a", "b", "c")).Tables {
			for i, s := range table.Standings[1:] {
				ahead := table.Standings[i]
				if s.Rank != ahead.Rank || !strings.HasSuffix(rankCell(table, s).text.text(), " tie") {
					continue
				}
				const threshold = 0.031
				if ties++; !hasBounds(s.Ahead) || *s.Ahead.Low < 1-threshold || *s.Ahead.High > 1+threshold {
					rt.Fatalf("%s ties with %s at %s", s.Entry.Side, ahead.Entry.Side, interval(s.Ahead))
				}
			}
		}
	})
	if ties == 0 {
		t.Error("no run had a tie")
	}
}
