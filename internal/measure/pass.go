package measure

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/benchrun/benchrun/internal/measure/experiment"
	"github.com/benchrun/benchrun/internal/measure/layout"
	"github.com/benchrun/benchrun/internal/measure/worker"
	"github.com/benchrun/benchrun/internal/record"
)

// A pass makes visits one after another, with one worker for each side.
type pass struct {
	*Engine
	class
	layout int
	offers []offer

	core     int
	deadline time.Time
	workers  map[workerKey]worker.Worker
}

// A workerKey names the worker that serves one side throughout a pass.
type workerKey struct {
	pool *layout.Pool
	side string
}

// A stop is a visit on a pass.
type stop struct {
	*experiment.Visit
	trial *trial
	sides []*Side
	// follows has the function whose alignment each side follows, or "".
	follows []string
}

func (p *pass) memory() (most int64) {
	for _, o := range p.offers {
		most = max(most, o.Memory)
	}
	return most
}

func (s *schedule) startPass(ctx context.Context, p *pass, cores int) {
	var stops []stop
	for _, o := range p.offers {
		o.suite.offered = offering{}
		for _, v := range o.Take(p.kind, p.layout) {
			at := stop{Visit: v, trial: o.trial}
			for _, side := range v.Sides {
				at.sides, at.follows = append(at.sides, o.sides[side]), append(at.follows, "")
				if side.Hottest != nil {
					at.follows[len(at.follows)-1] = *side.Hottest
				}
			}
			stops = append(stops, at)
		}
	}
	p.deadline = s.Deadline
	s.start(cores, p.memory(), string(p.kind), func(core int) func() error {
		p.core, p.workers = core, map[workerKey]worker.Worker{}
		p.run(ctx, stops, func(event func() error) { s.events <- event }, s.finish)
		return func() error { return nil }
	})
}

// finish hands a visit back to its experiment.
func (s *schedule) finish(at stop, took time.Duration) error {
	t := at.trial
	t.Spent, t.overrun, t.suite.offered = t.Spent+took, max(0, took-at.Cost()), offering{}
	err := t.Finish(at.Visit)
	if !s.Deadline.IsZero() {
		t.urgency = t.Urgency()
	}
	s.report(t)
	return err
}

// run makes the stops, and has the loop finish each.
func (p *pass) run(ctx context.Context, stops []stop, inLoop func(func() error), finish func(stop, time.Duration) error) {
	// At go test's own length, a process that ends badly fails all that it ran.
	var held []func(exit error)
	for _, at := range stops {
		began := time.Now()
		learn := p.make(ctx, at)
		took := time.Since(began)
		handBack := func(exit error) {
			if failure, ok := errors.AsType[*exitFailure](exit); ok && at.Err == nil {
				at.Err = failure.in(at)
			}
			inLoop(func() error { learn(); return finish(at, took) })
		}
		if at.Regime.Length == record.Full && at.Kind != experiment.Calibration && at.Kind != experiment.Retention && !p.Alone {
			held = append(held, handBack)
		} else {
			handBack(nil)
		}
	}
	exit := p.closeAll(ctx)
	for _, handBack := range held {
		handBack(exit)
	}
}

// make makes one visit, and returns what the loop is to note of its sides' alignment.
func (p *pass) make(ctx context.Context, at stop) (learn func()) {
	if ctx.Err() != nil || !p.deadline.IsZero() && time.Until(p.deadline) < at.Cost() {
		at.Err = experiment.ErrNotMade
		return func() {}
	}
	at.Path = filepath.Join(p.Scratch, "hottest-"+strconv.Itoa(p.core))
	at.Make(func(calls ...experiment.Call) ([]worker.Result, error) { return p.do(ctx, at, calls) })
	if p.Alone {
		if failure, ok := errors.AsType[*exitFailure](p.closeAll(ctx)); ok && at.Err == nil {
			at.Err = failure.in(at)
		}
	}
	if ctx.Err() != nil {
		at.Err = experiment.ErrNotMade
	}
	if at.Kind == experiment.Profile && at.Err == nil {
		at.follows[0], _ = p.Hottest(at.Path) // with none, the plain estimate is only slower
		_ = os.Remove(at.Path)
	}
	alignments := make([]string, len(at.sides))
	for i, function := range at.follows {
		if function != "" {
			alignments[i] = at.sides[i].Layouts.Alignment(function, p.layout)
		}
	}
	return func() {
		for i, side := range at.sides {
			if len(alignments[i]) > len(side.Entry.Alignment) {
				side.Hottest, side.Entry.Alignment = &at.follows[i], alignments[i]
			}
		}
	}
}

// patience is how long calls may take before something other than the machine must be the cause.
func (at stop) patience() time.Duration {
	return 5*time.Second + 10*(at.Cost()+at.sides[0].Leaf.Setup)
}

func workerKeyOf(s *Side) workerKey { return workerKey{s.Layouts, s.Entry.Side} }

// do makes calls at once. If they stall, it lets every other process of the pass end, in case one holds what they need.
func (p *pass) do(ctx context.Context, at stop, calls []experiment.Call) ([]worker.Result, error) {
	if _, running := p.workers[workerKeyOf(at.sides[calls[0].Side])]; p.Alone && !running {
		if failure, ok := errors.AsType[*exitFailure](p.closeAll(ctx)); ok {
			return nil, failure.in(at)
		}
	}
	if !p.deadline.IsZero() {
		// A hang must show before the budget ends.
		var cancel context.CancelFunc
		limit := max(at.patience(), time.Until(p.deadline)/2)
		ctx, cancel = worker.WithTimeout(ctx, limit)
		defer cancel()
	}
	if turn := at.Slice(); turn > 0 && len(calls) > 1 {
		defer p.Machine.Slice(p.core, turn)()
	}
	results, errs := make([]worker.Result, len(calls)), make([]error, len(calls))
	meeting, returned := newMeeting(len(calls)), make(chan workerKey)
	busy := map[workerKey]bool{}
	for i, call := range calls {
		side := at.sides[call.Side]
		if p.workers[workerKeyOf(side)] == nil {
			spec := p.spec(at.trial.job, side, p.layout)
			spec.Godebug = at.Godebug()
			p.workers[workerKeyOf(side)] = p.Start(spec)
		}
		w, arrive := p.workers[workerKeyOf(side)], sync.OnceFunc(meeting.arrive)
		if call.Core, call.Company = p.core, experiment.CompanyOf(at.Regime, at.Sides); len(calls) > 1 {
			call.Meet = func() { arrive(); <-meeting.open }
		}
		busy[workerKeyOf(side)] = true
		go func() {
			results[i], errs[i] = w.Call(ctx, side.Leaf, call.Request)
			arrive()
			returned <- workerKeyOf(side)
		}()
	}
	stall := time.NewTimer(at.patience())
	defer stall.Stop()
	for len(busy) > 0 {
		select {
		case done := <-returned:
			delete(busy, done)
		case <-stall.C:
			at.Crowded = !p.Alone
			meeting.release()
		}
		for l, w := range p.workers {
			if at.Crowded && !busy[l] {
				_ = w.Close(ctx) // the visit is made again, alone
			}
		}
	}
	for i, err := range errs {
		if failure, ok := errors.AsType[*worker.Failure](err); ok {
			return nil, &experiment.SideFailure{Side: calls[i].Side, Failure: failure}
		}
	}
	return results, errors.Join(errs...)
}

// A meeting opens once all have arrived, or have ended without.
type meeting struct {
	open    chan struct{}
	release func()
	awaited atomic.Int32
}

func newMeeting(parties int) *meeting {
	m := &meeting{open: make(chan struct{})}
	m.release = sync.OnceFunc(func() { close(m.open) })
	m.awaited.Store(int32(parties))
	return m
}

func (m *meeting) arrive() {
	if m.awaited.Add(-1) == 0 {
		m.release()
	}
}

// An exitFailure is a process that ended badly after its calls had gone well.
type exitFailure struct {
	workerKey
	*worker.Failure
}

// in returns the failure as that of a visit's side, or nil if the visit had none in that worker.
func (f *exitFailure) in(at stop) error {
	for i, side := range at.sides {
		if workerKeyOf(side) == f.workerKey {
			return &experiment.SideFailure{Side: i, Failure: f.Failure}
		}
	}
	return nil
}

// closeAll lets the pass's processes end, and returns the failure of one that ends badly.
func (p *pass) closeAll(ctx context.Context) (exit error) {
	for l, w := range p.workers {
		if failure, ok := errors.AsType[*worker.Failure](w.Close(ctx)); ok {
			exit = &exitFailure{l, failure}
		}
	}
	clear(p.workers)
	return exit
}
