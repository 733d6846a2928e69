package measure

import (
	"context"
	"math"
	"math/rand/v2"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/gobuild"
	"github.com/benchrun/benchrun/internal/measure/layout"
	"github.com/benchrun/benchrun/internal/measure/worker"
	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

// A script is how one side of a simulated benchmark behaves. Times are in nanoseconds.
type script struct {
	perOp, noise float64
	// luck is the part of the noise that stays with a layout.
	luck float64
	// ownLayout is how much slower it is in go test's own.
	ownLayout float64
	// sleep is part of perOp, but not of the CPU clock's.
	sleep float64
	// lateExtra is added to each operation past the first late.
	late, lateExtra float64
	// onceBytes is allocated in every call, and bytes in every operation, which then takes collecting more.
	onceBytes, bytes, collecting float64
	// kept is the part of bytes that a call holds until it returns. The first endsEarly that have marks end before them.
	kept      float64
	endsEarly int
	// setup is untimed, and so is siblings, which a new process takes to run all of them.
	setup, siblings time.Duration
	// once is timed in every call. cold is how much slower the first call of a process is.
	once, cold float64
	loop       bool
	// stalls is how many of its calls beside another side stand still for a minute.
	stalls   int
	parallel bool
	// A call with an N above failsAbove fails, as does the failsAt-th. One above hangsAbove never ends.
	failsAbove, failsAt, hangsAbove int

	calls  int
	seed   uint64
	random *rand.Rand
}

// A rig is an engine on a simulated machine, in a bubble's own time. It fails the test if work meets that must not.
type rig struct {
	*Engine
	t     *testing.T
	jobs  []*Job
	pools map[string]*layout.Pool

	mu      sync.Mutex
	scripts map[*worker.Leaf]*script
	// busy counts the calls and links under way, and onCore has the benchmark of each call that is pinned.
	busy, onWallClock int
	onCore            map[*worker.Leaf]int
}

func simulate(t *testing.T, cores int, test func(*rig)) {
	synctest.Test(t, func(t *testing.T) {
		folder, err := record.Create(t.TempDir(), &record.Run{Kind: record.Gate, Complete: true})
		if err != nil {
			t.Fatal(err)
		}
		defer folder.Close()
		r := &rig{t: t, pools: map[string]*layout.Pool{}, scripts: map[*worker.Leaf]*script{}, onCore: map[*worker.Leaf]int{}}
		r.Engine = &Engine{
			Timeout: time.Minute, Folder: folder, Progress: func(Status) {}, Scratch: t.TempDir(),
			Machine: Machine{Safe: cores, Memory: math.MaxInt64, Slice: func(int, time.Duration) func() { return func() {} }},
			Start:   func(spec worker.Spec) worker.Worker { return &fakeWorker{rig: r, spec: spec} },
			Hottest: func(string) (string, error) { return "", nil },
		}
		for core := range cores {
			r.Machine.Cores = append(r.Machine.Cores, core)
		}
		test(r)
	})
}

// add plans a benchmark in a package, with a side for each script.
func (r *rig) add(pkg string, scripts ...script) *record.Group {
	run := r.Folder.Run
	id := len(run.Groups)
	job := &Job{Group: &record.Group{ID: id, Name: "B" + strconv.Itoa(id), Procs: 1}}
	for i, s := range scripts {
		side, program := &Side{}, pkg
		side.Entry = &record.Entry{Side: "s" + strconv.Itoa(i)}
		if run.Kind != record.Ranking {
			program += side.Entry.Side
		}
		if r.pools[program] == nil {
			r.pools[program] = &layout.Pool{Program: fakeProgram{r}}
		}
		s.random = rand.New(rand.NewPCG(uint64(id), uint64(i)))
		s.seed = s.random.Uint64()
		side.Layouts, side.Leaf = r.pools[program], &worker.Leaf{Name: job.Group.Name, TopPlace: id, First: s.result(worker.Request{N: 1}, 1)}
		r.scripts[side.Leaf] = &s
		job.Group.Entries, job.Sides = append(job.Group.Entries, side.Entry), append(job.Sides, side)
	}
	run.Groups, r.jobs, run.Comparisons = append(run.Groups, job.Group), append(r.jobs, job), run.Comparisons+len(scripts)-1
	return job.Group
}

// measure returns how long it took.
func (r *rig) measure() time.Duration {
	r.t.Helper()
	began := time.Now()
	if err := r.Measure(r.t.Context(), r.jobs); err != nil {
		r.t.Fatal(err)
	}
	return time.Since(began)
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

// occupy keeps the machine busy for a while.
func (r *rig) occupy(ctx context.Context, d time.Duration, onWallClock bool) error {
	change := func(by int) {
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.busy += by; onWallClock {
			r.onWallClock += by
		}
		if r.onWallClock > 0 && r.busy > 1 {
			r.t.Error("something ran beside a sample on the wall clock")
		}
	}
	change(1)
	defer change(-1)
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

type fakeProgram struct{ *rig }

const linkTime = 300 * time.Millisecond

func (p fakeProgram) Link(ctx context.Context, _ int) error { return p.occupy(ctx, linkTime, false) }
func (fakeProgram) Prepare(context.Context)                 {}
func (fakeProgram) Binary(layout int) gobuild.Binary {
	return gobuild.Binary{Path: strconv.Itoa(layout)}
}
func (fakeProgram) Shuffles() bool                           { return true }
func (fakeProgram) Addresses(int) (map[string]uint64, error) { return map[string]uint64{}, nil }

type fakeWorker struct {
	*rig
	spec    worker.Spec
	running bool
}

func (w *fakeWorker) Close(context.Context) error {
	w.running = false
	return nil
}

func (w *fakeWorker) Call(ctx context.Context, leaf *worker.Leaf, q worker.Request) (worker.Result, error) {
	w.mu.Lock()
	s := w.scripts[leaf]
	s.calls++
	layout, _ := strconv.ParseUint(w.spec.Path, 10, 64)
	result, fails := s.result(q, layout), s.failsAbove > 0 && q.N > s.failsAbove || s.calls == s.failsAt
	if !w.running && s.cold > 0 {
		result.Values[0].Amount *= 1 + s.cold
	}
	for range q.Repeats {
		turn := s.result(q, layout)
		result.Earlier, result.Wall = append(result.Earlier, turn), result.Wall+turn.Wall
	}
	stalls := q.Meet != nil && s.stalls > 0
	if stalls {
		s.stalls--
	}
	w.mu.Unlock()
	if fails {
		return result, &worker.Failure{State: record.Failed, Output: "panic: scripted"}
	}
	took := result.Wall
	if q.Meet != nil {
		q.Meet()
		took *= 2
		defer w.share(leaf, q.Core)()
	}
	if stalls {
		time.Sleep(time.Minute)
	}
	if q.Company == worker.AllSiblings && !w.running {
		took += s.siblings
	}
	w.running = true
	if s.hangsAbove > 0 && q.N > s.hangsAbove {
		took = math.MaxInt64
	}
	ctx, cancel := worker.WithTimeout(ctx, w.spec.Timeout)
	defer cancel()
	if err := w.occupy(ctx, took, s.parallel && q.Edge > 0); err != nil {
		return result, &worker.Failure{State: record.Failed, Output: err.Error(), Exit: err}
	}
	return result, nil
}

func (w *fakeWorker) share(leaf *worker.Leaf, core int) (leave func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	// A leaf may be on several cores at once, in different layouts.
	call := &worker.Leaf{Benchmark: leaf.Benchmark}
	for other, its := range w.onCore {
		if its == core && other.Name != leaf.Name {
			w.t.Errorf("%s and %s were on core %d at once", other.Name, leaf.Name, core)
		}
	}
	w.onCore[call] = core
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.onCore, call)
	}
}

func (s *script) result(q worker.Request, layout uint64) worker.Result {
	n, luck := float64(q.N), s.luck*rand.New(rand.NewPCG(s.seed, layout)).NormFloat64()
	if layout == 1 {
		luck += s.ownLayout
	}
	perOp := s.perOp
	if !q.NoGC {
		perOp += s.collecting
	}
	wall := time.Duration((s.once + n*perOp + max(0, n-s.late)*s.lateExtra) * math.Exp(luck+s.noise*s.random.NormFloat64()))
	w := &worker.Window{Loop: s.loop, Parallel: s.parallel, First: 1, Main: 1, Intervals: 1, Goal: 4 << 20, Span: wall, Pinned: q.Pin}
	timed := wall
	if q.Pin {
		w.Idle = time.Duration(n * s.sleep)
		w.Own = max(1, wall-w.Idle)
		timed, w.Others = w.Own, w.Own/100 // the runtime's own threads
	}
	return worker.Result{N: q.N, Timed: timed, Wall: wall + s.setup, Window: w, Heap: s.heap(q), Values: []record.Value{
		{Unit: metric.Time, Amount: float64(timed) / n}, {Unit: metric.Bytes, Amount: s.bytes + s.onceBytes/n},
	}}
}

func (s *script) heap(q worker.Request) *worker.Heap {
	if q.Follow == nil {
		return nil
	}
	h, places := &worker.Heap{Allocated: float64(q.N) * s.bytes}, []float64{0.36, 0.38, 0.40, 0.42, 0.86, 0.88, 0.90, 0.92}
	if q.Profile == record.Kept {
		places = []float64{0.5}
	}
	if q.Follow.Bytes == 0 {
		return h
	}
	if s.endsEarly--; s.endsEarly >= 0 {
		return h
	}
	for _, place := range places {
		h.Marks = append(h.Marks, worker.Mark{Allocated: place * q.Follow.Bytes, Live: place * float64(q.N) * s.kept})
	}
	return h
}
