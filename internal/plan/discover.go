package plan

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/benchrun/benchrun/internal/measure/worker"
)

// discovery names one run of a top-level benchmark that finds its leaves.
type discovery struct {
	top   string
	procs int
}

// discover returns the leaves of one top-level benchmark, or none if the package lacks it.
func (p *Planner) discover(ctx context.Context, u *testPackage, top string, procs int) ([]*worker.Leaf, error) {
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
	s := &search{pkg: u, discovery: key}
	err := p.try(ctx, s)
	s.keep()
	return s.found, err
}

// search is a discovery that is under way.
type search struct {
	pkg *testPackage
	discovery
	// limit is the time that its last try was allowed, or 0 for any.
	limit time.Duration
	// afterEarlier has the benchmarks before it run first.
	afterEarlier bool
	found        []*worker.Leaf
}

// searchesOf lists what is still to be discovered of a top-level benchmark, in those of the packages that have it.
func (p *Planner) searchesOf(top string, packages ...*testPackage) (searches []*search) {
	for _, procs := range p.Procs {
		for _, u := range slices.Compact(slices.Clone(packages)) {
			if key := (discovery{top, procs}); u.builds() && slices.Contains(u.tops, top) && u.leaves[key] == nil {
				searches = append(searches, &search{pkg: u, discovery: key})
			}
		}
	}
	return searches
}

func (p *Planner) try(ctx context.Context, s *search) (err error) {
	spec := worker.Spec{Binary: s.pkg.layouts.Binary(1), Procs: s.procs, Catalog: &s.pkg.catalog, Timeout: p.Timeout}
	s.found, err = p.Runner.Discover(ctx, spec, worker.Search{Top: s.top, Pattern: p.pattern, Limit: s.limit, AfterEarlier: s.afterEarlier})
	return err
}

func (s *search) keep() {
	s.pkg.leaves[s.discovery] = s.found
	s.pkg.catalog.Add(s.found)
}

func (s *search) cutShort() bool { return slices.ContainsFunc(s.found, (*worker.Leaf).CutShort) }

// stumbles counts the leaves that failed or skipped, as they may when another
// process has their port or file, or for want of what an earlier benchmark leaves.
func (s *search) stumbles() (n int) {
	for _, l := range s.found {
		if l.Failure != nil && !l.CutShort() && !errors.Is(l.Failure, worker.ErrTimeout) {
			n++
		}
	}
	return n
}

// retry tries a search that stumbled again: with no other process, and then after the benchmarks before it.
func (p *Planner) retry(ctx context.Context, s *search, wasAlone bool) error {
	if !s.cutShort() {
		s.limit = 0
	}
	if !wasAlone {
		if err := p.try(ctx, s); err != nil {
			return err
		}
	}
	if s.stumbles() == 0 || s.found[0].TopPlace == 0 {
		return nil
	}
	again := &search{pkg: s.pkg, discovery: s.discovery, limit: s.limit, afterEarlier: true}
	err := p.try(ctx, again)
	if again.stumbles() < s.stumbles() && len(again.found) >= len(s.found) && !again.cutShort() {
		s.found = again.found
	}
	return err
}

// discoverAhead builds the packages of the searches, and does those side by side, so that discover finds them done.
// Under a deadline they share half of the time that is left, and what the quick ones leave goes to the slow.
func (p *Planner) discoverAhead(ctx context.Context, searches []*search) error {
	var packages []*testPackage
	for _, s := range searches {
		packages = append(packages, s.pkg)
	}
	if err := p.build(ctx, packages...); err != nil {
		return err
	}
	searches = slices.DeleteFunc(searches, func(s *search) bool { return !s.pkg.builds() })
	defer p.spend("discover", time.Now())
	workers := min(p.Jobs, len(searches))
	end := time.Now().Add(time.Until(p.Deadline) / 2)
	for open := searches; len(open) > 0; {
		tried, err := p.sweep(ctx, open, workers, end, len(searches))
		if err != nil {
			return err
		}
		open = slices.DeleteFunc(tried, func(s *search) bool { return !s.cutShort() })
	}
	for _, s := range searches {
		s.keep()
	}
	for _, s := range searches {
		if s.stumbles() > 0 {
			if err := p.retry(ctx, s, workers == 1); err != nil {
				return err
			}
			s.keep()
		}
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
