package measure

import (
	"context"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/gobuild/hook"
	"github.com/benchrun/benchrun/internal/measure/testbin"
	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

// script is how a fake benchmark behaves. Times are in nanoseconds.
type script struct {
	perOp, once float64
	// asleep is time in each operation that only the wall clock sees, and soloFactor a cost that a shared core hides.
	asleep, soloFactor float64
	// noise is the spread of each process, and misaligned the cost of one half of a cache line.
	noise, misaligned float64
	allocs            float64
	concurrent        bool
	failsTogether     bool
	// napEvery, if set, makes only every so many operations sleep.
	napEvery int
	// stall is time on the CPU that only every stallEvery-th operation takes.
	stall      float64
	stallEvery int
	// failsInLayout fails it in that layout alone.
	failsInLayout int
	// stalledPilot makes it seem this many times slower until it is first paired, and stalledRamp until it is inspected.
	stalledPilot, stalledRamp float64
	// collectsAbove makes it a tenth slower at larger N.
	collectsAbove int
	// needsSiblings fails it unless they run too, and brokenSibling if they do.
	needsSiblings, brokenSibling bool
	// failsAbove fails the benchmark at larger N.
	failsAbove int
	// wallRate reports a metric that it works out from its own clock.
	wallRate bool
}

// rig is a scripted machine with a clock of its own.
type rig struct {
	*Engine
	t       *testing.T
	now     time.Time
	random  *rand.Rand
	scripts map[string]script
	jobs    []*Job
	paired  bool
}

func newRig(t *testing.T) *rig {
	folder, err := record.Create(t.TempDir(), &record.Run{Kind: record.Gate, Complete: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = folder.Close() })
	r := &rig{t: t, now: time.Now(), random: rand.New(rand.NewPCG(1, 2)), scripts: map[string]script{}}
	r.Engine = &Engine{
		Options: Options{Timeout: time.Hour}, Bench: r, Folder: folder, Cores: 1, Progress: func(Status) {},
		Now: func() time.Time { return r.now }, Hottest: func(string) (string, error) { return "hot", nil },
	}
	return r
}

// add plans one benchmark with a side for each script.
func (r *rig) add(scripts ...script) *record.Group {
	run := r.Folder.Run
	job := &Job{Group: &record.Group{ID: len(run.Groups), Name: "B" + strconv.Itoa(len(run.Groups)), Procs: 1}}
	for i, s := range scripts {
		entry := &record.Entry{Side: "s" + strconv.Itoa(i)}
		program := fakeProgram(job.Group.Name + entry.Side)
		r.scripts[string(program)] = s
		first, _ := r.result(testbin.Spec{Binary: program.Binary(1), N: 1}, 1)
		leaf := &testbin.Leaf{Benchmark: testbin.Benchmark{Name: job.Group.Name + "/leaf"}, First: first, Files: &testbin.Files{}, Selection: []string{"all"}}
		job.Group.Entries = append(job.Group.Entries, entry)
		job.Sides = append(job.Sides, &Side{Entry: entry, Layouts: &Layouts{Program: program}, Leaf: leaf})
	}
	run.Groups, r.jobs, run.Comparisons = append(run.Groups, job.Group), append(r.jobs, job), run.Comparisons+len(scripts)-1
	return job.Group
}

func (r *rig) measure() {
	r.t.Helper()
	if err := r.Measure(r.t.Context(), r.jobs); err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) row(g *record.Group, unit metric.Unit) *compare.Row {
	r.t.Helper()
	for _, row := range compare.JudgeGroup(r.Folder.Run, g).Rows {
		if row.Unit == unit {
			return row
		}
	}
	r.t.Fatalf("%s has no row in %s", g.Name, unit)
	return nil
}

func (r *rig) Run(_ context.Context, spec testbin.Spec) (testbin.Result, error) {
	return r.result(spec, 1)
}

func (r *rig) RunShared(_ context.Context, specs []testbin.Spec) ([]testbin.Result, error) {
	var results []testbin.Result
	for _, spec := range specs {
		spec.Hook.Mode = hook.Share
		result, err := r.result(spec, len(specs))
		if err != nil {
			return nil, err
		}
		results = append(results, result)
	}
	return results, nil
}

func (r *rig) result(spec testbin.Spec, together int) (testbin.Result, error) {
	name, layout, _ := strings.Cut(spec.Path, " ")
	s, n, shared := r.scripts[name], float64(spec.N), spec.Hook.Mode == hook.Share
	if layout == strconv.Itoa(s.failsInLayout) || s.failsTogether && shared || s.brokenSibling && spec.Among != nil || s.needsSiblings && spec.Among == nil && spec.Name != "" || s.failsAbove > 0 && spec.N > s.failsAbove {
		return testbin.Result{}, &testbin.Failure{State: record.Failed, Output: "scripted"}
	}
	cpu := (s.once + s.perOp*n + s.stall*float64(spec.N/max(1, s.stallEvery))) * math.Exp(s.noise*r.random.NormFloat64())
	if r.paired = r.paired || shared; !r.paired {
		cpu *= max(1, s.stalledPilot)
	}
	if spec.Hook.Call == 0 {
		cpu *= max(1, s.stalledRamp)
	}
	if s.collectsAbove > 0 && spec.N > s.collectsAbove {
		cpu *= 1.1
	}
	if number, _ := strconv.Atoi(layout); fakeProgram(name).half(number) == 1 {
		cpu *= 1 + s.misaligned
	}
	timed, asleep := cpu, s.asleep*float64(spec.N/max(1, s.napEvery))
	if !shared {
		timed = cpu*max(1, s.soloFactor) + asleep
	}
	w := &testbin.Window{Call: 1, First: 1, Main: 1, Intervals: 1, Armed: true, Span: time.Duration(timed), CPU: time.Duration(timed - asleep), Blocked: time.Duration(asleep)}
	if s.concurrent {
		w.Others = w.CPU / 2
	}
	values := []record.Value{{Unit: metric.Time, Amount: timed / n}, {Unit: metric.Allocs, Amount: s.allocs}}
	if s.wallRate {
		values = append(values, record.Value{Unit: "jobs/s", Amount: 1e9 * n / timed / float64(together)})
	}
	wall := time.Duration(timed) + 3*time.Millisecond
	if spec.Timeout > 0 && wall*time.Duration(together) > spec.Timeout {
		return testbin.Result{}, &testbin.Failure{State: record.Failed, Exit: testbin.ErrTimeout}
	}
	r.now = r.now.Add(wall)
	return testbin.Result{N: spec.N, Values: values, Timed: time.Duration(timed), Wall: wall, Window: w}, nil
}

// fakeProgram is named for its script, and links at no cost.
type fakeProgram string

func (fakeProgram) Link(context.Context, int) error { return nil }
func (fakeProgram) Shuffles() bool                  { return true }

func (p fakeProgram) Binary(layout int) testbin.Binary {
	return testbin.Binary{Path: string(p) + " " + strconv.Itoa(layout)}
}

func (p fakeProgram) half(layout int) uint64 {
	return rand.NewPCG(uint64(layout), uint64(p[len(p)-1])).Uint64() % 2
}

func (p fakeProgram) Address(layout int, _ string) (uint64, error) {
	return 4096 + halfCacheLine*p.half(layout), nil
}

func (r *rig) Release(context.Context, int) {}
