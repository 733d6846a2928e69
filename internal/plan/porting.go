package plan

import (
	"context"
	"fmt"
	"slices"

	"github.com/benchrun/benchrun/internal/measure/worker"
	"github.com/benchrun/benchrun/internal/record"
)

// porting runs one side's version of a package's edited benchmarks on all sides,
// so that an edit to a benchmark can neither fake a gain nor hide a loss.
type porting struct {
	planner *Planner
	matched *matchedPackage
	tops    []string
	procs   int

	// packages are by owner, and then by side.
	packages map[int][]port
	versions map[ownedBenchmark]*version
}

// ownedBenchmark is one side's version of a top-level benchmark.
type ownedBenchmark struct {
	owner int
	top   string
}

// choose returns the version of a leaf to measure: base's, or else a head's, or else each side's own.
// It marks as obsolete the heads that removed the leaf, and at which base's version does not build.
func (s *porting) choose(ctx context.Context, g *record.Group, own *version, top string, id worker.Benchmark, obsolete map[int]bool) (*version, error) {
	running := slices.DeleteFunc(own.heads(), func(side int) bool { return !own.runs(side, id) })
	dropped := slices.DeleteFunc(own.heads(), func(side int) bool { return !own.dropped(side, id) })
	// A benchmark that head breaks is reported as that.
	if len(running)+len(dropped) == 0 || !own.packages[0].builds() {
		return own, nil
	}
	owners := []int{0}
	if editor := s.matched.editedIn(top); slices.Contains(running, editor) {
		owners = append(owners, editor)
	} else if len(running) > 0 {
		owners = append(owners, running[0])
	}
	for _, owner := range owners {
		if !own.runs(owner, id) {
			continue
		}
		ported, err := s.version(ctx, owner, top)
		if err != nil {
			return nil, err
		}
		for _, side := range dropped {
			if owner == 0 && own.leaf(side, id) == nil {
				obsolete[side] = ported.packages[0].builds() && !ported.packages[side].builds()
			}
		}
		runs := func(side int) bool { return ported.runs(side, id) }
		if !runs(0) || slices.ContainsFunc(running, func(side int) bool { return !runs(side) }) || !slices.ContainsFunc(own.heads(), runs) {
			continue
		}
		label := s.matched.codes[owner].Label
		switch {
		case own.leaf(0, id) == nil:
			g.Note(fmt.Sprintf("the benchmark is new in %s, and was ported to %s", label, s.matched.codes[0].Label))
		case slices.ContainsFunc(dropped, runs):
			g.Note(fmt.Sprintf("the change removes or skips the benchmark, so %s's version was measured on both sides", label))
			s.planner.dropped = append(s.planner.dropped, g.Name)
		default:
			g.Note(fmt.Sprintf("the benchmark itself was edited, so %s's version was measured on both sides", label))
		}
		return ported.withOwn(own, id), nil
	}
	if own.runs(0, id) && len(running) > 0 {
		g.Scope = record.Incomparable
		g.Note("the benchmark itself was edited, and no one version runs on both sides, so each ran its own")
	}
	return own, nil
}

// withOwn returns the ported version, but for heads where that does not run, or whose own benchmark fails.
func (v *version) withOwn(own *version, id worker.Benchmark) *version {
	mixed := &version{packages: slices.Clone(v.packages), leaves: slices.Clone(v.leaves), found: slices.Clone(v.found)}
	for _, side := range own.heads() {
		if !v.runs(side, id) || own.leaf(0, id) != nil && !own.runs(side, id) && !own.dropped(side, id) {
			mixed.packages[side], mixed.leaves[side], mixed.found[side] = own.packages[side], own.leaves[side], own.found[side]
		}
	}
	return mixed
}

func (s *porting) version(ctx context.Context, owner int, top string) (*version, error) {
	key := ownedBenchmark{owner, top}
	if s.versions == nil {
		s.versions, s.packages = map[ownedBenchmark]*version{}, map[int][]port{}
	}
	if s.versions[key] != nil {
		return s.versions[key], nil
	}
	from := s.matched.packages[owner]
	tops := slices.DeleteFunc(slices.Clone(s.tops), func(top string) bool { return !slices.Contains(from.tops, top) })
	if s.packages[owner] == nil {
		for side := range s.matched.packages {
			made, err := s.build(ctx, side, from, tops)
			if err != nil {
				return nil, err
			}
			s.packages[owner] = append(s.packages[owner], made)
		}
	}
	var packages []*testPackage
	for _, made := range s.packages[owner] {
		if slices.Contains(made.tops, top) {
			packages = append(packages, made.pkg)
		} else {
			packages = append(packages, nil)
		}
	}
	var err error
	s.versions[key], err = s.planner.discoverOn(ctx, packages, top, s.procs)
	return s.versions[key], err
}

// port is a side with those of another's benchmarks that build there.
type port struct {
	pkg  *testPackage
	tops []string
}

func (s *porting) build(ctx context.Context, side int, from *testPackage, tops []string) (port, error) {
	if own := s.matched.packages[side]; own != nil && !own.builds() {
		return port{}, nil
	}
	try := func(tops []string) (*testPackage, error) { return s.planner.portTo(ctx, s.matched, side, from, tops) }
	u, err := try(tops)
	if u != nil || err != nil || len(tops) == 1 {
		return port{u, tops}, err
	}
	// One that does not compile must not take the others with it.
	var fit []string
	for _, top := range tops {
		if u, err = try([]string{top}); err != nil {
			return port{}, err
		} else if u != nil {
			fit = append(fit, top)
			u.code.forget(u.key)
		}
	}
	if fit == nil {
		return port{}, nil
	}
	u, err = try(fit)
	return port{u, fit}, err
}
