package measure

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

func TestTheVerdictIsGoTests(t *testing.T) {
	plain := script{perOp: 1000}
	shared, turns := record.Regime{Method: record.Shared}, record.Regime{Method: record.Turns}
	full, uncollected := shared.Audit(), record.Regime{Method: record.Shared, Length: record.Uncollected}
	litters := script{perOp: 1000, bytes: 500, collecting: 200}
	for name, c := range map[string]struct {
		base, head script
		want       compare.Verdict
		regime     record.Regime
	}{
		"equal":                 {plain, plain, compare.Same, shared},
		"slower":                {plain, script{perOp: 1050}, compare.Worse, shared},
		"far faster":            {plain, script{perOp: 10}, compare.Better, shared},
		"equal garbage":         {litters, script{perOp: 1100, bytes: 500, collecting: 200}, compare.Worse, uncollected},
		"less garbage":          {litters, script{perOp: 1050, bytes: 100, collecting: 40}, compare.Better, shared},
		"dearer collections":    {litters, script{perOp: 1000, bytes: 500, collecting: 300}, compare.Worse, shared},
		"parallel":              {script{perOp: 1000, parallel: true}, script{perOp: 1100, parallel: true}, compare.Worse, turns},
		"sleeps":                {plain, script{perOp: 10_000, sleep: 9000}, compare.Worse, turns},
		"slows late":            {plain, script{perOp: 1000, late: 500_000, lateExtra: 1000}, compare.Worse, full},
		"a cache warms late":    {plain, script{perOp: 1200, late: 400_000, lateExtra: -1100}, compare.Better, full},
		"panics late":           {plain, script{perOp: 1000, failsAbove: 500_000}, compare.Failed, record.Regime{Method: record.Turns, Alone: true}},
		"base fails only once":  {script{perOp: 1000, failsAt: 12}, script{perOp: 2000}, compare.Worse, record.Regime{Method: record.Turns, Alone: true}},
		"operations that crawl": {script{perOp: 2e9}, script{perOp: 3e9}, compare.Worse, full},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, 2, func(r *rig) {
				c.base.noise, c.head.noise = 0.003, 0.003
				g := r.add("p", c.base, c.head)
				r.measure()
				if row := r.row(g, metric.Time); row.Verdict != c.want || g.Regime() != c.regime {
					t.Errorf("got %s by %v, want %s by %v", row.Verdict, g.Regime(), c.want, c.regime)
				}
			})
		})
	}
}

func TestALateHangFailsEvenWithinABudget(t *testing.T) {
	for _, budget := range []time.Duration{0, 40 * time.Second} {
		simulate(t, 2, func(r *rig) {
			g := r.add("p", script{perOp: 1000}, script{perOp: 1000, hangsAbove: 500_000})
			if budget > 0 {
				r.Deadline = time.Now().Add(budget)
			}
			if took, row := r.measure(), r.row(g, metric.Time); row.Verdict != compare.Failed || budget > 0 && took > budget {
				t.Errorf("with a budget of %v it is %s after %v", budget, row.Verdict, took)
			}
		})
	}
}

func TestWhatIsAllocatedOnceCountsAsUnderGoTest(t *testing.T) {
	simulate(t, 2, func(r *rig) {
		g := r.add("p", script{perOp: 100}, script{perOp: 100, onceBytes: 1 << 20})
		r.measure()
		if row := r.row(g, metric.Bytes); row.Verdict != compare.Same {
			t.Errorf("%v B/op is %s", *row.HeadValue, row.Verdict)
		}
	})
}

func TestSamplingStopsWhenDecidedOrSaysWhy(t *testing.T) {
	simulate(t, 2, func(r *rig) {
		twice := func(s script) *record.Group { return r.add("p", s, s) }
		quiet, noisy, hopeless := twice(script{perOp: 100}), twice(script{perOp: 100, noise: 0.02}), twice(script{perOp: 1e8, noise: 0.5})
		r.measure()
		if row := r.row(quiet, metric.Time); row.Samples != compare.NextLook(0) || row.Stopped != "" {
			t.Errorf("the quiet benchmark took %d rounds, and stopped since %q", row.Samples, row.Stopped)
		}
		if row := r.row(noisy, metric.Time); row.Verdict != compare.Same || row.Samples <= compare.NextLook(0) {
			t.Errorf("the noisy benchmark is %s after %d rounds", row.Verdict, row.Samples)
		}
		if row := r.row(hopeless, metric.Time); row.Verdict != compare.Unclear || !strings.Contains(row.Stopped, "-budget") {
			t.Errorf("the hopeless benchmark is %s, and stopped since %q", row.Verdict, row.Stopped)
		}
	})
}

// takesManyRounds skips, in a short run, a test that is about statistics and meets no path that others do not.
func takesManyRounds(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes many rounds")
	}
}

func TestLayoutsAreLinkedOnlyForTheirOwnNoise(t *testing.T) {
	takesManyRounds(t)
	for _, s := range []script{{perOp: 100, noise: 0.06}, {perOp: 100, noise: 0.005, luck: 0.06}} {
		simulate(t, 2, func(r *rig) {
			g := r.add("p", s, s)
			r.Deadline = time.Now().Add(time.Hour)
			r.measure()
			row, layouts := r.row(g, metric.Time), r.pools["ps0"].Ready()
			if row.Verdict != compare.Same || row.Samples < 28 || 2*layouts > row.Samples != (s.luck > 0) {
				t.Errorf("with a luck of %v it is %s after %d rounds in %d layouts", s.luck, row.Verdict, row.Samples, layouts)
			}
		})
	}
}

func TestIntervalsCoverTheTruthWhenLayoutsAreUsedAgain(t *testing.T) {
	takesManyRounds(t)
	const rows, truth = 300, 1.05
	simulate(t, 2, func(r *rig) {
		for i := range rows {
			s := script{perOp: 100, noise: 0.01 * float64(1+i%3), luck: 0.01 * float64(i%4)}
			slower := s
			slower.perOp *= truth
			r.add("p", s, slower)
		}
		r.measure()
		missed := 0
		for _, job := range r.jobs {
			if row := r.row(job.Group, metric.Time); *row.Low > truth || *row.High < truth {
				missed++
			}
		}
		if t.Logf("%d of %d intervals miss", missed, rows); missed > rows*5/100 {
			t.Fail()
		}
	})
}

func TestOneSidesSetUpLengthensTheSamplesOfBoth(t *testing.T) {
	simulate(t, 2, func(r *rig) {
		g := r.add("p", script{perOp: 1000}, script{perOp: 1000, setup: 15 * time.Millisecond})
		r.measure()
		for i, base := range g.Entries[0].Samples {
			if head := g.Entries[1].Samples[i]; base.N != head.N || base.N < 30_000 {
				t.Errorf("round %d has %d operations at base and %d at head", i, base.N, head.N)
			}
		}
	})
}

func TestOneSidesTimedSetUpLengthensTheSamplesOfBoth(t *testing.T) {
	simulate(t, 2, func(r *rig) {
		g := r.add("p", script{perOp: 1000}, script{perOp: 1000, once: 1e7})
		r.measure()
		for i, base := range g.Entries[0].Samples {
			// The sides get the same time, of which head's set-up takes a twentieth.
			if head := g.Entries[1].Samples[i]; min(base.N, head.N) < 140_000 || math.Abs(float64(base.N)/float64(head.N)-1) > 0.06 {
				t.Errorf("round %d has %d operations at base and %d at head", i, base.N, head.N)
			}
		}
	})
}

func TestAWarmUpIsForAllSidesOrNone(t *testing.T) {
	// Calibration reads one set-up differently at each side, so any limit may fall between them.
	for setup := time.Millisecond; setup < 100*time.Millisecond; setup *= 2 {
		for _, loop := range []bool{false, true} {
			simulate(t, 2, func(r *rig) {
				base := script{perOp: 1000, cold: 0.08, loop: loop, setup: setup}
				head := base
				head.setup *= 2
				g := r.add("p", base, head)
				r.measure()
				if row := r.row(g, metric.Time); row.Verdict != compare.Same || math.Abs(row.Ratio-1) > 0.001 {
					t.Errorf("with a set-up of %v and loop %t it is %s, at %.3f", setup, loop, row.Verdict, row.Ratio)
				}
			})
		}
	}
}

// Sides whose N differs by 1 count as close, but one that fell short must not be held to its neighbour's.
func TestAnAuditOfSlowOperationsEnds(t *testing.T) {
	for _, perOp := range [][]float64{{1.2e9, 0.7e9}, {3.3e9, 0.75e9, 0.6e9, 0.2e9}} {
		simulate(t, 1, func(r *rig) {
			r.Folder.Run.Kind = record.Ranking
			var scripts []script
			for _, nanos := range perOp {
				scripts = append(scripts, script{perOp: nanos})
			}
			g := r.add("p", scripts...)
			ctx, cancel := context.WithTimeout(r.t.Context(), 10*time.Minute)
			defer cancel()
			if err := r.Measure(ctx, r.jobs); err != nil || g.Stopped != "" {
				t.Errorf("with operations of %v ns, it stopped since %q: %v", perOp, g.Stopped, err)
			}
		})
	}
}

func TestPrecisionGoesOnPastTheVerdict(t *testing.T) {
	for _, precision := range []float64{0, 0.01} {
		simulate(t, 2, func(r *rig) {
			r.Folder.Run.Precision = precision
			g := r.add("p", script{perOp: 100, noise: 0.02}, script{perOp: 300, noise: 0.02})
			r.measure()
			row := r.row(g, metric.Time)
			if half := (*row.High - *row.Low) / 2 / row.Ratio; half <= 0.01 != (precision > 0) {
				t.Errorf("a precision of %v gave ±%.3f", precision, half)
			}
		})
	}
}

func TestTheSchedulerKeepsManyCoresBusy(t *testing.T) {
	took := map[int]time.Duration{}
	for _, cores := range []int{1, 16, 64} {
		simulate(t, cores, func(r *rig) {
			random := rand.New(rand.NewPCG(1, 2))
			for i := range 200 {
				// With more noise, a row whose audits are repeated would set the time on 64 cores, since those follow one another.
				s := script{perOp: math.Pow(10, 1+4*random.Float64()), noise: 0.008 * random.Float64()}
				r.add(strconv.Itoa(i%7), s, s)
			}
			took[cores] = r.measure()
			for _, job := range r.jobs {
				if row := r.row(job.Group, metric.Time); row.Verdict != compare.Same {
					t.Errorf("on %d cores %s is %s", cores, row.Benchmark, row.Verdict)
				}
			}
		})
		speedUp := float64(took[1]) / float64(took[cores])
		if t.Logf("%d cores: %v, %.1f times as fast", cores, took[cores], speedUp); speedUp < 0.6*float64(cores) {
			t.Errorf("%d cores are only %.1f times as fast as one", cores, speedUp)
		}
	}
}

func TestWhatNeedsTheMachineGetsAllOfIt(t *testing.T) {
	for _, budget := range []time.Duration{0, time.Minute} {
		simulate(t, 16, func(r *rig) {
			for i := range 20 {
				s := script{perOp: 500, noise: 0.01, parallel: i%5 == 0}
				r.add(strconv.Itoa(i%3), s, s)
			}
			if budget > 0 {
				r.Deadline = time.Now().Add(budget)
			}
			r.measure()
			for _, job := range r.jobs {
				if row := r.row(job.Group, metric.Time); row.Verdict != compare.Same {
					t.Errorf("%s is %s", row.Benchmark, row.Verdict)
				}
			}
		})
	}
}

func TestABudgetIsKeptUsedAndShared(t *testing.T) {
	takesManyRounds(t)
	const budget = 200 * time.Second
	simulate(t, 2, func(r *rig) {
		for i := range 14 {
			s := script{perOp: math.Pow(10, float64(1+i%7)), noise: 0.5}
			r.add("p", s, s)
		}
		r.Deadline = time.Now().Add(budget)
		if took := r.measure(); (took - budget).Abs() > budget/20 {
			t.Errorf("it took %v", took)
		}
		for _, job := range r.jobs {
			if row := r.row(job.Group, metric.Time); row.Samples == 0 || row.Verdict != compare.Unclear || row.Stopped != BudgetEnded {
				t.Errorf("%s is %s after %d rounds, since %q", row.Benchmark, row.Verdict, row.Samples, row.Stopped)
			}
		}
	})
}

func TestABenchmarkThatLosesItsSamplesLateIsNotStarved(t *testing.T) {
	simulate(t, 1, func(r *rig) {
		for range 10 {
			r.add("p", script{perOp: 1e6, noise: 0.5}, script{perOp: 1e6, noise: 0.5})
		}
		// Only go test's own length shows the loss, and each shorter one is tried first.
		g := r.add("p", script{perOp: 100}, script{perOp: 100, late: 5e6, lateExtra: 50})
		r.Deadline = time.Now().Add(2 * time.Minute)
		r.measure()
		if row := r.row(g, metric.Time); row.Verdict != compare.Worse {
			t.Errorf("it is %s after %d rounds of %s", row.Verdict, row.Samples, g.Regime())
		}
	})
}

func TestABudgetThatEndsDuringAStepToLongerSamplesLosesNoInterval(t *testing.T) {
	takesManyRounds(t)
	for budget := 15 * time.Second; budget < time.Minute; budget += time.Second {
		simulate(t, 1, func(r *rig) {
			g := r.add("p", script{perOp: 100}, script{perOp: 100, late: 5e6, lateExtra: 50})
			r.Deadline = time.Now().Add(budget)
			r.measure()
			if row := r.row(g, metric.Time); row.Samples < compare.NextLook(0) || row.Verdict != compare.Worse && row.Missing == "" {
				t.Errorf("in %v it is %s after %d rounds of %s", budget, row.Verdict, row.Samples, g.Regime())
			}
		})
	}
}

func TestABenchmarkThatMovesToACostlyMethodStarvesNoOther(t *testing.T) {
	simulate(t, 1, func(r *rig) {
		for range 10 {
			r.add("p", script{perOp: 1e6, noise: 0.5}, script{perOp: 1e6, noise: 0.5})
		}
		g := r.add("p", script{perOp: 100, siblings: 5 * time.Second}, script{perOp: 100, siblings: 5 * time.Second, failsAt: 12})
		r.Deadline = time.Now().Add(2 * time.Minute)
		r.measure()
		rounds := 0
		for _, job := range r.jobs[:10] {
			rounds += r.row(job.Group, metric.Time).Samples
		}
		if !g.Alone || rounds < 400 {
			t.Errorf("the others have %d rounds, beside one of %s", rounds, g.Regime())
		}
	})
}

func TestOnlyAStallThatComesAgainHasABenchmarkRunAlone(t *testing.T) {
	for stalls, want := range map[int]bool{1: false, math.MaxInt: true} {
		simulate(t, 1, func(r *rig) {
			g := r.add("p", script{perOp: 100}, script{perOp: 200, stalls: stalls})
			r.measure()
			if row := r.row(g, metric.Time); g.Alone != want || row.Verdict != compare.Worse {
				t.Errorf("after %d stalls it is %s, by %s", stalls, row.Verdict, g.Regime())
			}
		})
	}
}

func TestALeakIsProvedWithinABudgetThatOpenRowsWouldUseUp(t *testing.T) {
	simulate(t, 1, func(r *rig) {
		for range 10 {
			r.add("p", script{perOp: 1e6, noise: 0.5}, script{perOp: 1e6, noise: 0.5})
		}
		g := r.add("p", script{perOp: 100, bytes: 64}, script{perOp: 100, bytes: 64, kept: 8})
		r.Deadline = time.Now().Add(2 * time.Minute)
		r.measure()
		if row := r.row(g, metric.Retained); row.Verdict != compare.Worse {
			t.Errorf("it is %s after %d rounds", row.Verdict, row.Samples)
		}
	})
}

func TestAProfileOfRetainedMemoryIsTakenAgainIfItsCallEndsFirst(t *testing.T) {
	// The part of the call's operations that the profile covers, by how many calls end early.
	for early, want := range map[int]float64{0: 0.5, 2: 0.5, math.MaxInt: 1} {
		simulate(t, 1, func(r *rig) {
			r.add("p", script{perOp: 100, bytes: 64})
			r.measure()
			job := r.jobs[0]
			r.scripts[job.Sides[0].Leaf].endsEarly = early
			captures, err := r.Profile(r.t.Context(), job, []record.ProfileKind{record.Kept}, time.Second)
			if err != nil {
				t.Fatal(err)
			}
			if got := float64(captures[0][0].N) / float64(job.CommonOps()); math.Abs(got-want) > 0.01 {
				t.Errorf("after %d calls that ended early, it covers %.2f of one", early, got)
			}
		})
	}
}

func TestTheTimeToProfileCoversSlowOperationsAndSetUp(t *testing.T) {
	const cpuTime = 600 * time.Millisecond
	kinds := []record.ProfileKind{record.CPU, record.Heap}
	for _, s := range []script{{perOp: 100}, {perOp: 2e9}, {perOp: 100, setup: time.Second}} {
		simulate(t, 1, func(r *rig) {
			r.add("p", s, s)
			r.measure()
			need, began := r.jobs[0].TimeToProfile(kinds, cpuTime), time.Now()
			_, err := r.Profile(r.t.Context(), r.jobs[0], kinds, cpuTime)
			if took := time.Since(began); err != nil || need < took || need > 2*took {
				t.Errorf("with %v ns and a set-up of %v, it took %v and not %v: %v", s.perOp, s.setup, took, need, err)
			}
		})
	}
}

func TestOnlyTheTimeThatIsNeededIsReserved(t *testing.T) {
	for _, need := range []time.Duration{5 * time.Second, 20 * time.Second} {
		simulate(t, 1, func(r *rig) {
			r.add("p", script{perOp: 1e8, noise: 0.3}, script{perOp: 1e8, noise: 0.3})
			r.Deadline, r.MostReserved, r.Reserve = time.Now().Add(time.Minute), 25*time.Second, func() time.Duration { return need }
			if left := time.Minute - r.measure(); (left - need).Abs() > 3*time.Second {
				t.Errorf("%v were left, where %v were needed", left, need)
			}
		})
	}
}

func TestABudgetTooShortForAllStillProvesTheLargeChange(t *testing.T) {
	simulate(t, 1, func(r *rig) {
		plain := script{perOp: 100, noise: 0.01}
		for range 300 {
			r.add("p", plain, plain)
		}
		g := r.add("p", plain, script{perOp: 130, noise: 0.01})
		r.Deadline = time.Now().Add(30 * time.Second)
		r.measure()
		if row, other := r.row(g, metric.Time), r.row(r.jobs[299].Group, metric.Time); row.Verdict != compare.Worse || other.Samples == 0 || other.Verdict != compare.Unclear {
			t.Errorf("it is %s after %d rounds, and another is %s after %d", row.Verdict, row.Samples, other.Verdict, other.Samples)
		}
	})
}

func TestAFailureLosesOnlyItsOwnSide(t *testing.T) {
	simulate(t, 2, func(r *rig) {
		g := r.add("p", script{perOp: 100}, script{perOp: 100, failsAbove: 1}, script{perOp: 200})
		r.measure()
		var got []compare.Verdict
		for _, row := range compare.JudgeGroup(r.Folder.Run, g).Rows {
			if row.Unit == metric.Time {
				got = append(got, row.Verdict)
			}
		}
		if want := []compare.Verdict{compare.Failed, compare.Worse}; !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestManyVariantsAreAllRanked(t *testing.T) {
	simulate(t, 2, func(r *rig) {
		r.Folder.Run.Kind = record.Ranking
		var scripts []script
		for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(24) {
			scripts = append(scripts, script{perOp: 100 * math.Pow(1.1, float64(i)), noise: 0.005})
		}
		g := r.add("p", scripts...)
		r.measure()
		for i, s := range compare.JudgeGroup(r.Folder.Run, g).Standings {
			if want := 100 * math.Pow(1.1, float64(i)); s.Rank != i+1 || s.Undecided || math.Abs(s.Time/want-1) > 0.02 {
				t.Errorf("place %d has rank %d and time %.1f, undecided %t", i+1, s.Rank, s.Time, s.Undecided)
			}
		}
	})
}

func TestACheckIsBriefAndGivesWayWhenItDisagrees(t *testing.T) {
	plain := script{perOp: 1000, noise: 0.01}
	for name, c := range map[string]struct {
		head    script
		want    compare.Verdict
		checked bool
	}{
		"equal":           {plain, compare.Same, true},
		"slower":          {script{perOp: 1080, noise: 0.01}, compare.Worse, false},
		"allocates":       {script{perOp: 1000, noise: 0.01, bytes: 16}, compare.Same, false},
		"noisy":           {script{perOp: 1000, noise: 0.05}, compare.Same, true},
		"its own layout":  {script{perOp: 1000, noise: 0.01, ownLayout: 0.2}, compare.Same, true},
		"needs all cores": {script{perOp: 1000, noise: 0.01, parallel: true}, compare.Same, true},
	} {
		simulate(t, 2, func(r *rig) {
			g := r.add("p", plain, c.head)
			g.Length = record.Check
			took, row := r.measure(), r.row(g, metric.Time)
			if checked := row.Method == record.SameWork; row.Verdict != c.want || checked != c.checked || checked && took > time.Second {
				t.Errorf("%s: it is %s by %s, after %v", name, row.Verdict, row.Method, took)
			}
			if linked := r.pools["ps0"].Ready() > 1; name == "equal" && linked || name == "its own layout" && !linked {
				t.Errorf("%s: linked is %t", name, linked)
			}
		})
	}
}

func TestThoseThatRunTheChangeGoFirst(t *testing.T) {
	simulate(t, 1, func(r *rig) {
		plain := script{perOp: 100, noise: 0.01}
		for range 500 {
			r.add("p", plain, plain).Length = record.Check
		}
		g := r.add("p", plain, plain)
		r.Deadline = time.Now().Add(6 * time.Second)
		r.measure()
		if row, other := r.row(g, metric.Time), r.row(r.jobs[0].Group, metric.Time); row.Verdict != compare.Same || other.Verdict != compare.Unclear || other.Missing == "" {
			t.Errorf("it is %s, and a check is %s", row.Verdict, other.Verdict)
		}
	})
}
