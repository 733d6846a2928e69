package testbin

import (
	"context"
	"errors"
	"io"
	"strings"
	"sync"
	"time"
)

// Lane is one side's way through the leaves of a parent whose set-up is slow.
// One process serves the lane's samples, as long as they come in the parent's
// order, and so sets up once for all of them.
type Lane struct {
	// Team is from 1, and the same for the sides that are measured together.
	Team int
	Side string
}

func (s Spec) serves() bool { return s.Lane.Team > 0 }

// lanes holds the processes that wait for a request.
type lanes struct {
	mu     sync.Mutex
	parked map[Lane]*process
	// unfit marks the teams whose processes cannot live side by side.
	unfit sync.Map
}

// swap parks p, which may be nil, and returns what was in its place.
func (l *lanes) swap(lane Lane, p *process) *process {
	l.mu.Lock()
	defer l.mu.Unlock()
	old := l.parked[lane]
	if l.parked == nil {
		l.parked = map[Lane]*process{}
	}
	if l.parked[lane] = p; p == nil {
		delete(l.parked, lane)
	}
	return old
}

// launch starts a process for spec, or hands spec to the one in its lane.
func (r *Runner) launch(ctx context.Context, spec Spec) (*process, error) {
	if !spec.serves() {
		return r.start(ctx, spec, spec.selection())
	}
	p := r.lanes.swap(spec.Lane, nil)
	if p != nil && p.spec.Path == spec.Path {
		p.spec, p.started = spec, time.Now()
		p.deadline.Reset(spec.Timeout)
		_, _ = io.WriteString(p.input, p.config().String()+"\x00") // if it has died, its result says so
	} else {
		if p != nil {
			p.dismiss(ctx)
		}
		top, _, _ := strings.Cut(spec.Name, "/")
		var err error
		if p, err = r.start(context.WithoutCancel(ctx), spec, []string{"-test.bench=" + Exactly(top)}); err != nil {
			return nil, err
		}
	}
	r.lanes.swap(spec.Lane, p)
	return p, nil
}

var errNotServed = errors.New("the process did not serve the request")

func (p *process) served(ctx context.Context) (Result, error) {
	select {
	case c := <-p.out.served:
		p.deadline.Stop()
		if c.name == p.spec.Name && c.state == leaf && c.result.N == p.spec.N {
			c.result.Wall = c.took
			return c.result, nil
		}
	case <-p.done:
	case <-ctx.Done():
		return Result{}, context.Cause(ctx)
	}
	return Result{}, errNotServed
}

// withLanes calls run with the specs. If their lanes fail, processes of their
// own give the answer, so that no verdict rests on the shortcut's failure.
func (r *Runner) withLanes(ctx context.Context, specs []Spec, run func([]Spec) ([]Result, error)) ([]Result, error) {
	team := specs[0].Lane.Team
	if team == 0 {
		return run(specs)
	}
	_, unfit := r.lanes.unfit.Load(team)
	// The first try may have been past the leaf already.
	for try := 0; try < 2 && !unfit; try++ {
		results, err := run(specs)
		if err == nil || ctx.Err() != nil {
			return results, err
		}
		if r.release(ctx, team) {
			break
		}
	}
	alone := make([]Spec, len(specs))
	for i, spec := range specs {
		alone[i], alone[i].Lane = spec, Lane{}
	}
	results, err := run(alone)
	if err == nil {
		r.lanes.unfit.Store(team, true)
	}
	return results, err
}

// Release lets a team's processes finish.
func (r *Runner) Release(ctx context.Context, team int) { r.release(ctx, team) }

// release also reports whether any ended badly.
func (r *Runner) release(ctx context.Context, team int) (failed bool) {
	r.lanes.mu.Lock()
	var processes []*process
	for lane, p := range r.lanes.parked {
		if lane.Team == team {
			processes = append(processes, p)
			delete(r.lanes.parked, lane)
			_ = p.input.Close() // so that they all finish at once
		}
	}
	r.lanes.mu.Unlock()
	for _, p := range processes {
		p.dismiss(ctx)
		failed = failed || p.exit != nil
	}
	return failed
}

// dismiss lets a serving process run its parent to the end, clean-up included.
func (p *process) dismiss(ctx context.Context) {
	_ = p.input.Close() // it may be closed already
	p.deadline.Reset(p.spec.Timeout)
	defer context.AfterFunc(ctx, p.kill)()
	<-p.done
}
