package measure

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/benchrun/benchrun/internal/gobuild/hook"
	"github.com/benchrun/benchrun/internal/measure/testbin"
	"github.com/benchrun/benchrun/internal/record"
)

// pilot is what running a side alone taught about it.
type pilot struct {
	// n is the size of a sample, and perOp the nanoseconds that each operation adds to it.
	n     int
	perOp float64
	// watchful is the size of a sample that looks out for rare waits, and long of one that looks out for rare costs.
	watchful, long int
	// once is set for a benchmark that can only run with N=1.
	once bool
	// seen is the last ordinary run, and inspected the one with the collector off.
	seen      testbin.Result
	inspected testbin.Window
	// overhead is the time of a process outside its window.
	overhead time.Duration
	// collectorShare is the part of its CPU time that goes to collecting garbage.
	collectorShare float64
}

// pilot runs pilotJob, beside another job if nothing so far speaks against that.
func (e *Engine) pilot(ctx context.Context, job *Job) error {
	needsMachine := func(s *Side) bool {
		return s.Leaf.First.Window == nil || s.Leaf.First.Window.Parallel || s.Leaf.Files.Written != ""
	}
	if e.Cores == 1 || e.TurnsReason != "" || slices.ContainsFunc(job.Sides, needsMachine) {
		job.alone = true
	}
	cores := e.Cores
	if !job.alone {
		cores = 1
	}
	err := e.occupy(ctx, job, "pilot", cores, func() error { return e.pilotJob(ctx, job) })
	job.cap = max(usualCap, job.spent+slowRounds*roundCost(job.Sides)) + mostLayouts*job.team.setup
	return err
}

// pilotJob sizes each side's samples, chooses the method and asks for the first look.
func (e *Engine) pilotJob(ctx context.Context, job *Job) error {
	g := job.Group
	job.piloted, job.layouts, job.jitter = true, map[record.Method][]int{}, e.random.Float64()
	job.hooked = !slices.ContainsFunc(job.Sides, func(s *Side) bool { return s.Leaf.First.Window == nil })
	// A group may have been measured before, with other sides.
	for _, entry := range g.Entries {
		if n := len(entry.Samples); n > 0 {
			job.round = max(job.round, entry.Samples[n-1].Round+1)
		}
	}
	job.firstRound = job.round
	for _, s := range job.Sides {
		// What was known of alignment need not hold for the binaries of this job.
		s.Entry.Alignment = ""
	}
	for _, s := range job.Sides {
		if err := e.absorb(ctx, job, s, e.pilotSide(ctx, job, s)); err != nil {
			return err
		}
	}
	if len(job.Sides) == 0 {
		return nil
	}
	if slices.ContainsFunc(job.Sides, func(s *Side) bool { return s.amongSiblings }) {
		g.Note("it fails when selected alone, so its siblings also run once in each process")
	}
	e.equaliseSizes(job.Sides)
	if g.Method != record.Turns {
		g.Method = record.Shared
		if reason := e.whyTurns(job); reason != "" {
			job.takeTurns(reason)
		}
	}
	if g.Method == record.Shared {
		for _, s := range job.Sides {
			g.CollectorShare = max(g.CollectorShare, float64(int(100*s.collectorShare))/100)
		}
	}
	if len(job.Sides) > 1 && !job.Sides[0].Layouts.Shuffles() {
		g.Note("this linker cannot shuffle code (Go 1.23 can), so a few percent may be down to layout")
	}
	job.askFirstLook()
	return nil
}

func (e *Engine) pilotSide(ctx context.Context, job *Job, s *Side) error {
	s.pilot, s.waits = pilot{seen: s.Leaf.First}, waits{}
	r := ramp{usual: e.sampleTime, points: []testbin.Result{s.Leaf.First}}
	next := r.next
	if e.Iterations > 0 {
		next = func() int {
			if r.last().N == e.Iterations {
				return 0
			}
			return e.Iterations
		}
	}
	for n := next(); n > 0; n = next() {
		spec := e.sampleSpec(job, s, 1, n, hook.Solo)
		spec.Hook.Call = 0 // where the window lies is what this finds out
		result, err := e.run(ctx, spec)
		if failure := (*testbin.Failure)(nil); errors.As(err, &failure) && failure.State == record.Skipped && job.alone {
			s.once = true
			job.Group.Note("it skips when N is above 1, so it is measured one operation a process")
			break
		} else if err != nil {
			return err
		}
		r.points = append(r.points, result)
		s.overhead = max(0, result.Wall-time.Duration(r.effort(result)))
	}
	if r.ignoresN() {
		s.once, s.Entry.IgnoresN = true, true
		job.Group.Note("it ignores b.N, so it is measured one operation a process")
	}
	if s.once {
		r.points = r.points[:1]
	}
	s.seen, s.n = r.last(), cmp.Or(e.Iterations, r.size())
	_, s.perOp = r.line()
	if s.once {
		s.n = 1
	} else if s.seen.N == 1 {
		// Nothing is known of a second call, so stay with the first.
		s.once = true
	}
	if !job.hooked || len(job.Sides) == 1 && (s.bytesPerOp() < 1 || e.sampleTime < usualSample) {
		return nil
	}
	if err := e.inspect(ctx, job, s); err != nil {
		return err
	}
	if !s.once && e.Iterations == 0 {
		s.holdCollections()
		if e.SampleTime == 0 {
			s.outlastColdStart(e.sampleTime)
		}
	}
	return nil
}

// inspect runs the side with the collector off, so that any work on another thread is its own.
func (e *Engine) inspect(ctx context.Context, job *Job, s *Side) error {
	// The runtime's own threads sometimes stir, so a slight sign must show twice.
	for range 2 {
		result, err := e.run(ctx, e.sampleSpec(job, s, 1, max(min(s.n, 2), s.n/2), hook.Inspect))
		if err != nil || result.Window == nil {
			return err
		}
		s.inspected = *result.Window
		if cpu := float64(s.inspected.CPU) / float64(result.N); s.inspected.Runnable > s.inspected.CPU/4 && s.inspected.Blocked < s.inspected.CPU && cpu < s.perOp && !s.once && e.Iterations == 0 {
			// The machine is busy, so the wall clock made operations look longer than a shared core will.
			s.n, s.perOp = int(float64(s.n)*min(s.perOp/cpu, 4)), max(cpu, s.perOp/4)
		}
		if span := float64(s.inspected.Span) / float64(result.N); 3*span < s.perOp && !s.once && e.Iterations == 0 {
			// Not even the collector explains so much, so a stall, or set-up's own collection, fell in the ramp.
			factor := min(s.perOp/span, longSample)
			s.n, s.perOp = int(min(float64(s.n)*factor, mostOps)), s.perOp/factor
		}
		if !s.concurrent() || s.inspected.Others > s.inspected.CPU/4 {
			break
		}
	}
	if ops := s.opsPerCollection(); ops > 0 {
		cost := float64(s.inspected.Collection)
		s.collectorShare = min(cost/(cost+ops*s.perOp), 0.6)
	}
	return nil
}
