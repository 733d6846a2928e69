package measure

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

func TestMethodAndVerdict(t *testing.T) {
	plain := script{perOp: 1000, noise: 0.003}
	with := func(change func(*script)) script { s := plain; change(&s); return s }
	for _, c := range []struct {
		name       string
		base, head script
		want       compare.Verdict
		ratio      float64
		reason     string
	}{
		{"equal", plain, plain, compare.Same, 1, ""},
		{"slower", plain, with(func(s *script) { s.perOp = 1050 }), compare.Worse, 1.05, ""},
		{"far faster", plain, with(func(s *script) { s.perOp = 10 }), compare.Better, 0.01, ""},
		{"waits", plain, with(func(s *script) { s.asleep = 90 }), compare.Worse, 1.09, "waiting"},
		{"waits less often than a sample is long", script{perOp: 200e3}, script{perOp: 200e3, asleep: 2e6, napEvery: 100}, compare.Worse, 1.097, "waiting"},
		{"uses goroutines", plain, with(func(s *script) { s.concurrent = true }), compare.Same, 1, "goroutines"},
		{"fails only when paired", plain, with(func(s *script) { s.failsTogether = true }), compare.Same, 1, "at the same time"},
		{"slower only when alone", plain, with(func(s *script) { s.soloFactor = 1.5 }), compare.Worse, 1.5, "running alone"},
		{"long timed set-up", with(func(s *script) { s.once = 20e6 }), with(func(s *script) { s.once, s.perOp = 20e6, 1100 }), compare.Worse, 1.095, ""},
		{"needs its siblings", with(func(s *script) { s.needsSiblings = true }), with(func(s *script) { s.perOp = 1100 }), compare.Worse, 1.1, ""},
		{"one layout breaks it", plain, with(func(s *script) { s.failsInLayout = 3 }), compare.Same, 1, ""},
		{"one layout breaks it in turns", with(func(s *script) { s.failsInLayout = 2 }), with(func(s *script) { s.concurrent = true }), compare.Same, 1, "goroutines"},
		{"a stall in one pilot", with(func(s *script) { s.collectsAbove = 5000 }), with(func(s *script) { s.collectsAbove, s.stalledPilot = 5000, 5 }), compare.Same, 1, ""},
		{"a stall in one ramp", with(func(s *script) { s.collectsAbove, s.stalledRamp = 1000, 20 }), with(func(s *script) { s.collectsAbove, s.perOp = 1000, 1700 }), compare.Worse, 1.7, ""},
		{"ignores N", script{once: 450e6}, script{once: 900e6}, compare.Worse, 2, ""},
		{"seconds an operation", script{perOp: 4e9, noise: 0.003}, script{perOp: 6.4e9}, compare.Worse, 1.6, ""},
		{"sensitive to alignment", with(func(s *script) { s.misaligned = 0.25 }), with(func(s *script) { s.misaligned, s.perOp = 0.25, 1050 }), compare.Worse, 1.05, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := newRig(t)
			g := r.add(c.base, c.head)
			r.measure()
			row := r.row(g, metric.Time)
			if row.Verdict != c.want || math.Abs(row.Ratio/c.ratio-1) > 0.01 || row.Samples > 19 {
				t.Errorf("got %s at %.3f after %d rounds, want %s at %.3f", row.Verdict, row.Ratio, row.Samples, c.want, c.ratio)
			}
			if (g.Method == record.Turns) != (c.reason != "") || !strings.Contains(g.Reason, c.reason) {
				t.Errorf("measured by %s (%s), want the reason %q", g.Method, g.Reason, c.reason)
			}
		})
	}
}

func TestSamplingStopsWhenDecidedAndGoesOnWhenNot(t *testing.T) {
	r := newRig(t)
	quiet, noisy := r.add(script{perOp: 100}, script{perOp: 100}), r.add(script{perOp: 100, noise: 0.04}, script{perOp: 100, noise: 0.04})
	hopeless := r.add(script{perOp: 1e8, noise: 0.5}, script{perOp: 1e8, noise: 0.5})
	r.measure()
	if row := r.row(quiet, metric.Time); row.Samples != compare.NextLook(0) {
		t.Errorf("the quiet benchmark took %d rounds", row.Samples)
	}
	if row := r.row(noisy, metric.Time); row.Verdict != compare.Same || row.Samples <= compare.NextLook(0) {
		t.Errorf("the noisy benchmark is %s after %d rounds", row.Verdict, row.Samples)
	}
	if row, spent := r.row(hopeless, metric.Time), r.jobs[2].spent; row.Verdict != compare.Unclear || spent > 2*usualCap {
		t.Errorf("the hopeless benchmark is %s after %v", row.Verdict, spent)
	}
}

func TestAFailureLosesOnlyItsOwnSide(t *testing.T) {
	r := newRig(t)
	g := r.add(script{perOp: 100, brokenSibling: true}, script{perOp: 100, failsAbove: 1}, script{perOp: 200})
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
}

func TestMemoryIsJudgedAtEqualN(t *testing.T) {
	r := newRig(t)
	g := r.add(script{perOp: 10_000, allocs: 1}, script{perOp: 100, allocs: 2})
	r.measure()
	if row := r.row(g, metric.Allocs); row.Verdict != compare.Worse || row.Method != record.Counts {
		t.Errorf("got %s by %s", row.Verdict, row.Method)
	}
}

func TestAMetricFromTheWallClockComesFromTurns(t *testing.T) {
	r := newRig(t)
	g := r.add(script{perOp: 1000, wallRate: true}, script{perOp: 500, wallRate: true})
	r.measure()
	if row := r.row(g, "jobs/s"); row.Verdict != compare.Better || math.Round(*row.BaseValue) != 1e6 || g.Method != record.Shared {
		t.Errorf("got %s from %v, with time by %s", row.Verdict, *row.BaseValue, g.Method)
	}
}

func TestABudgetIsKeptAndShared(t *testing.T) {
	const budget = 20 * time.Second
	r := newRig(t)
	for i := range 50 {
		s := script{perOp: math.Pow(10, float64(1+i%7)), noise: 0.3}
		r.add(s, s)
	}
	r.Deadline = r.now.Add(budget)
	r.measure()
	if over := r.now.Sub(r.Deadline); over > budget/20 {
		t.Errorf("the budget was passed by %v", over)
	}
	for _, job := range r.jobs {
		if row := r.row(job.Group, metric.Time); row.Samples == 0 || job.spent < budget/100 {
			t.Errorf("%s got %d rounds in %v", job.Group.Name, row.Samples, job.spent)
		}
	}
}

func TestManyVariantsAreAllRanked(t *testing.T) {
	r := newRig(t)
	r.Folder.Run.Kind = record.Ranking
	var scripts []script
	for _, i := range r.random.Perm(3 * mostTogether) {
		scripts = append(scripts, script{perOp: 100 * math.Pow(1.1, float64(i)), noise: 0.005})
	}
	g := r.add(scripts...)
	r.measure()
	for i, s := range compare.JudgeGroup(r.Folder.Run, g).Standings {
		if want := 100 * math.Pow(1.1, float64(i)); s.Rank != i+1 || s.Undecided || math.Abs(s.Time/want-1) > 0.02 {
			t.Errorf("place %d has rank %d and time %.1f, undecided %t", i+1, s.Rank, s.Time, s.Undecided)
		}
	}
}

func TestTheEndOfABudgetDoesNotDiscardSharedSamples(t *testing.T) {
	r := newRig(t)
	r.Folder.Run.Kind = record.Ranking
	g := r.add(slices.Repeat([]script{{perOp: 1e5, noise: 0.1}}, mostTogether)...)
	r.SampleTime, r.Deadline = 100*time.Millisecond, r.now.Add(20*time.Second)
	if r.measure(); g.Method != record.Shared {
		t.Errorf("it took turns, since %s", g.Reason)
	}
}

func TestNeighboursThatASharedCoreWouldSwapTakeTurns(t *testing.T) {
	r := newRig(t)
	r.Folder.Run.Kind = record.Ranking
	g := r.add(script{perOp: 1e6, noise: 0.003}, script{perOp: 100, soloFactor: 1.5, noise: 0.003}, script{perOp: 120, noise: 0.003})
	r.measure()
	if winner := compare.JudgeGroup(r.Folder.Run, g).Standings[0].Entry.Side; winner != "s2" {
		t.Errorf("%s won by %s", winner, g.Method)
	}
}

func TestACostThatShortSamplesNeverReachIsFound(t *testing.T) {
	plain, stalling := script{perOp: 100, noise: 0.003}, script{perOp: 100, noise: 0.003, stall: 10e6, stallEvery: 200_000}
	for _, turnsReason := range []string{"", "asked for"} {
		r := newRig(t)
		r.TurnsReason = turnsReason
		// Turns double a short sample, which then meets a stall that comes this often.
		if turnsReason != "" {
			stalling.stall, stalling.stallEvery = 20e6, 400_000
		}
		hidden, moved, equal := r.add(plain, stalling), r.add(stalling, script{perOp: 120}), r.add(stalling, stalling)
		r.measure()
		for g, want := range map[*record.Group]compare.Verdict{hidden: compare.Worse, moved: compare.Better, equal: compare.Same} {
			if row := r.row(g, metric.Time); row.Verdict != want || (len(g.Notes) == 0) != (g == equal) {
				t.Errorf("%s by %s is %s at %.2f with the notes %q, want %s", g.Name, g.Method, row.Verdict, row.Ratio, g.Notes, want)
			}
		}
		saved, err := record.Load(r.Folder.Dir)
		if err != nil {
			t.Fatal(err)
		}
		if got, want := len(saved.Groups[0].Entries[0].Samples), len(hidden.Entries[0].Samples); got != want {
			t.Errorf("the folder holds %d samples, and the run %d", got, want)
		}
	}
}

func TestOnlyTheTimeThatIsNeededIsReserved(t *testing.T) {
	for _, need := range []time.Duration{time.Second, 5 * time.Second} {
		r := newRig(t)
		r.add(script{perOp: 1e8, noise: 0.5}, script{perOp: 1e8, noise: 0.5})
		end := r.now.Add(15 * time.Second)
		r.Deadline, r.MostReserved, r.Reserve = end, 6*time.Second, func() time.Duration { return need }
		if r.measure(); (end.Sub(r.now)-need).Abs() > time.Second/2 || r.jobs[0].Finished {
			t.Errorf("%v were left, where %v were needed", end.Sub(r.now), need)
		}
	}
}

func TestABudgetTooShortForAllStillProvesTheLargeChange(t *testing.T) {
	r := newRig(t)
	plain := script{perOp: 100, noise: 0.01}
	for range 300 {
		r.add(plain, plain)
	}
	g := r.add(plain, script{perOp: 130, noise: 0.01})
	r.Deadline = r.now.Add(10 * time.Second)
	r.measure()
	if row, other := r.row(g, metric.Time), r.row(r.jobs[0].Group, metric.Time); row.Verdict != compare.Worse || other.Samples == 0 || other.Samples >= compare.NextLook(0) {
		t.Errorf("it is %s after %d rounds, and another had %d", row.Verdict, row.Samples, other.Samples)
	}
}
