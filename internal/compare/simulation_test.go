package compare

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

// noise draws one round's log ratio on equal code, and the alignment digits behind it, if any.
type noise func(*rand.Rand) (x float64, halves string)

// recordedNoise resamples the rounds that make accuracy measured on equal code.
// Either side may be either, so that the chance mean of a recording is no true change.
func recordedNoise(t *testing.T) []noise {
	data, err := os.ReadFile("testdata/noise.txt")
	if err != nil {
		t.Fatal(err)
	}
	var kinds []noise
	for line := range strings.Lines(string(data)) {
		if line[0] == '#' {
			continue
		}
		var rounds []float64
		for _, word := range strings.Fields(line)[1:] {
			thousandths, err := strconv.Atoi(word)
			if err != nil {
				t.Fatal(err)
			}
			rounds = append(rounds, float64(thousandths)/1000)
		}
		kinds = append(kinds, func(r *rand.Rand) (float64, string) {
			return rounds[r.IntN(len(rounds))] * float64(2*r.IntN(2)-1), ""
		})
	}
	return kinds
}

// twoSpeeds is a loop that is a quarter slower in one alignment.
func twoSpeeds(known bool) noise {
	return func(r *rand.Rand) (x float64, halves string) {
		base, head := r.IntN(2), r.IntN(2)
		if known {
			halves = fmt.Sprint(base*10 + head + 100)[1:]
		}
		return 0.22*float64(head-base) + 0.005*r.NormFloat64(), halves
	}
}

func normal(sd float64) noise {
	return func(r *rand.Rand) (float64, string) { return sd * r.NormFloat64(), "" }
}

func heavyTails(r *rand.Rand) (float64, string) {
	return max(-2, min(2, 0.02*r.NormFloat64()/math.Abs(r.NormFloat64()))), ""
}

// simulate samples one benchmark by the planned looks until it is decided or out of layouts.
func simulate(r *rand.Rand, run *record.Run, draw noise, truth float64) *Row {
	mostRounds := 96
	if run.Policy.BaseThreshold() < record.DefaultThreshold {
		mostRounds = 324
	}
	base, head := &record.Entry{Side: "base"}, &record.Entry{Side: "head"}
	g := &record.Group{Method: record.Shared, Entries: []*record.Entry{base, head}}
	for round := 1; ; round++ {
		x, halves := draw(r)
		for i, amount := range [2]float64{1000, 1000 * truth * math.Exp(x)} {
			e := g.Entries[i]
			e.Samples = append(e.Samples, record.Sample{Method: record.Shared, Round: round, Layout: round, N: 1, Values: []record.Value{{Unit: metric.Time, Amount: amount}}})
			if halves != "" {
				e.Alignment += halves[i : i+1]
			}
		}
		if round == NextLook(round-1) {
			if table := JudgeGroup(run, g); len(table.Questions()) == 0 || round >= mostRounds {
				return table.Rows[0]
			}
		}
	}
}

func TestWholeRunsOnEqualCodeRarelyAlarm(t *testing.T) {
	recorded, hostile := recordedNoise(t), []noise{twoSpeeds(false), twoSpeeds(true), heavyTails, normal(0.15)}
	for i, c := range []struct {
		name             string
		kinds            []noise
		benchmarks, runs int
		threshold        float64
	}{
		{"recorded", recorded, 10, 2000, 0.03},
		{"recorded", recorded, 1000, 100, 0.03},
		{"recorded", recorded, 10, 500, 0.01},
		{"hostile", hostile, 1, 5000, 0.03},
		{"hostile", hostile, 10, 2000, 0.03},
	} {
		t.Run(fmt.Sprintf("%s/%d/%v", c.name, c.benchmarks, c.threshold), func(t *testing.T) {
			t.Parallel()
			r := rand.New(rand.NewPCG(1, uint64(i)))
			run := &record.Run{Kind: record.Gate, Comparisons: c.benchmarks, Policy: record.Policy{Threshold: c.threshold}}
			alarms := 0
			for range c.runs {
				for range c.benchmarks {
					if simulate(r, run, c.kinds[r.IntN(len(c.kinds))], 1).Verdict.Changed() {
						alarms++
						break
					}
				}
			}
			t.Logf("%d of %d runs alarmed", alarms, c.runs)
			if float64(alarms) > RunAlpha*float64(c.runs) {
				t.Errorf("%d of %d runs alarmed, which is over 1%%", alarms, c.runs)
			}
		})
	}
}

func TestIntervalsCoverTheTruthWhereverSamplingStops(t *testing.T) {
	const rows = 1500
	kinds := map[string]noise{"quiet": normal(0.01), "noisy": normal(0.05), "tails": heavyTails, "aligned": twoSpeeds(true)}
	for name, draw := range kinds {
		for _, truth := range []float64{1, 1.031, 1.05} {
			r := rand.New(rand.NewPCG(2, 3))
			missed, same := 0, 0
			for range rows {
				row := simulate(r, &record.Run{Kind: record.Gate, Comparisons: 10}, draw, truth)
				if *row.Low > truth || *row.High < truth {
					missed++
				}
				if row.Verdict == Same {
					same++
				}
			}
			if missed > rows*5/100 {
				t.Errorf("%s at %v: %d of %d intervals miss", name, truth, missed, rows)
			}
			if truth > 1.03 && same > rows*3/100 {
				t.Errorf("%s at %v: %d of %d are called the same", name, truth, same, rows)
			}
		}
	}
}

// The looks are allowed more than their plain sum, so check the worst stopping rule: at the first miss.
func TestIntervalsHoldAtAllLooksTogether(t *testing.T) {
	const trials = 4000
	r, missed := rand.New(rand.NewPCG(6, 7)), 0
	for range trials {
		var xs []float64
		for n := NextLook(0); n > 0; n = NextLook(n) {
			for len(xs) < n {
				xs = append(xs, r.NormFloat64())
			}
			if e := robust(slices.Clone(xs)); math.Abs(e.centre) > e.margin(rowAlpha*overlap*lookPart(n)) {
				missed++
				break
			}
		}
	}
	if t.Logf("%d of %d missed", missed, trials); missed > trials*rowAlpha {
		t.Errorf("%d of %d sequences of intervals missed the truth", missed, trials)
	}
}

func TestKnowingAlignmentFindsWhatItWouldHide(t *testing.T) {
	caught := func(known bool) (rows int) {
		r := rand.New(rand.NewPCG(4, 5))
		for range 100 {
			if simulate(r, &record.Run{Kind: record.Gate, Comparisons: 10}, twoSpeeds(known), 1.05).Verdict == Worse {
				rows++
			}
		}
		return rows
	}
	if with, without := caught(true), caught(false); with < 98 || without > 60 {
		t.Errorf("+5%% was caught %d times in 100 with alignment known, and %d without", with, without)
	}
}
