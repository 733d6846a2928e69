package plan

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/benchrun/benchrun/internal/measure"
	"github.com/benchrun/benchrun/internal/measure/testbin"
)

// discovery names one run of a top-level benchmark that finds its leaves.
type discovery struct {
	top   string
	procs int
}

// discover returns the leaves of one top-level benchmark, or none if the unit lacks it.
func (p *Planner) discover(ctx context.Context, u *unit, top string, procs int) ([]*testbin.Leaf, error) {
	if u == nil || !slices.Contains(u.tops, top) {
		return nil, nil
	}
	key := discovery{top, procs}
	if leaves, ok := u.leaves[key]; ok {
		return leaves, nil
	}
	if err := p.build(ctx, u); err != nil || u.broken != nil {
		return nil, err
	}
	defer p.spend("discover", time.Now())
	s := &search{unit: u, discovery: key}
	err := p.try(ctx, s)
	u.leaves[key] = s.found
	return s.found, err
}

// search is a discovery that is under way.
type search struct {
	unit *unit
	discovery
	// limit is the time that its last try was allowed, or 0 for any.
	limit time.Duration
	found []*testbin.Leaf
}

// searchesOf lists what is still to be discovered of a top-level benchmark, in those of the units that have it.
func (p *Planner) searchesOf(top string, units ...*unit) (searches []*search) {
	for _, procs := range p.Procs {
		for _, u := range slices.Compact(slices.Clone(units)) {
			if key := (discovery{top, procs}); u.builds() && slices.Contains(u.tops, top) && u.leaves[key] == nil {
				searches = append(searches, &search{unit: u, discovery: key})
			}
		}
	}
	return searches
}

func (p *Planner) try(ctx context.Context, s *search) (err error) {
	spec := testbin.Spec{Binary: s.unit.layouts.Binary(1), Procs: s.procs, Timeout: p.Timeout}
	s.found, err = p.Runner.Discover(ctx, spec, s.top, p.pattern, s.limit)
	return err
}

func (s *search) cutShort() bool { return slices.ContainsFunc(s.found, (*testbin.Leaf).CutShort) }

// stumbled reports whether a leaf failed or skipped, as it may when another process has its port or file.
func (s *search) stumbled() bool {
	return slices.ContainsFunc(s.found, func(l *testbin.Leaf) bool {
		return l.Failure != nil && !l.CutShort() && !errors.Is(l.Failure, testbin.ErrTimeout)
	})
}

// discoverAhead builds the units of the searches, and does those side by side, so that discover finds them done.
// Under a deadline they share half of the time that is left, and what the quick ones leave goes to the slow.
func (p *Planner) discoverAhead(ctx context.Context, searches []*search) error {
	var units []*unit
	for _, s := range searches {
		units = append(units, s.unit)
	}
	if err := p.build(ctx, units...); err != nil {
		return err
	}
	searches = slices.DeleteFunc(searches, func(s *search) bool { return !s.unit.builds() })
	defer p.spend("discover", time.Now())
	workers := min(runtime.GOMAXPROCS(0), measure.MostWorkers, len(searches))
	if p.OneAtATime {
		workers = 1
	}
	end := time.Now().Add(time.Until(p.Deadline) / 2)
	for open := searches; len(open) > 0; {
		tried, err := p.sweep(ctx, open, workers, end, len(searches))
		if err != nil {
			return err
		}
		open = slices.DeleteFunc(tried, func(s *search) bool { return !s.cutShort() })
	}
	for _, s := range searches {
		if workers > 1 && s.stumbled() {
			if !s.cutShort() {
				s.limit = 0
			}
			if err := p.try(ctx, s); err != nil {
				return err
			}
		}
		s.unit.leaves[s.discovery] = s.found
	}
	return nil
}

// leastShare is enough to start a process. Most discoveries end well within it.
const leastShare = 200 * time.Millisecond

// sweep gives each open search its share of the time until end, and returns those that it tried.
func (p *Planner) sweep(ctx context.Context, open []*search, workers int, end time.Time, total int) ([]*search, error) {
	tried := make([]*search, len(open))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(workers)
	for i, s := range open {
		group.Go(func() error {
			if !p.Deadline.IsZero() {
				left, waiting := max(time.Until(end), time.Millisecond), len(open)-i
				share := min(max(left*time.Duration(workers)/time.Duration(waiting), leastShare), left)
				// A try starts from the beginning, so only a much longer one gets further.
				if share < 2*s.limit {
					return nil
				}
				s.limit = share
			}
			p.Progress("discovering", total-len(open)+i, total, s.top)
			tried[i] = s
			return p.try(ctx, s)
		})
	}
	err := group.Wait()
	return slices.DeleteFunc(tried, func(s *search) bool { return s == nil }), err
}
