package plan

import (
	"context"
	"fmt"
	"slices"

	"github.com/benchrun/benchrun/internal/measure/worker"
	"github.com/benchrun/benchrun/internal/record"
)

// loans runs one side's version of a package's edited benchmarks on all sides,
// so that an edit to a benchmark can neither fake a gain nor hide a loss.
type loans struct {
	planner *Planner
	lineup  *lineup
	tops    []string
	procs   int

	// units are by owner, and then by side.
	units    map[int][]lent
	versions map[loan]*version
}

// loan is one side's version of a top-level benchmark.
type loan struct {
	owner int
	top   string
}

// choose returns the version of a leaf to measure: base's, or else a head's, or else each side's own.
// It marks as obsolete the heads that removed the leaf, and at which base's version does not build.
func (s *loans) choose(ctx context.Context, g *record.Group, own *version, top string, id worker.Benchmark, obsolete map[int]bool) (*version, error) {
	running := slices.DeleteFunc(own.heads(), func(side int) bool { return !own.runs(side, id) })
	dropped := slices.DeleteFunc(own.heads(), func(side int) bool { return !own.dropped(side, id) })
	// A benchmark that head breaks is reported as that.
	if len(running)+len(dropped) == 0 || !own.units[0].builds() {
		return own, nil
	}
	owners := []int{0}
	if editor := s.lineup.editedIn(top); slices.Contains(running, editor) {
		owners = append(owners, editor)
	} else if len(running) > 0 {
		owners = append(owners, running[0])
	}
	for _, owner := range owners {
		if !own.runs(owner, id) {
			continue
		}
		loaned, err := s.version(ctx, owner, top)
		if err != nil {
			return nil, err
		}
		for _, side := range dropped {
			if owner == 0 && own.leaf(side, id) == nil {
				obsolete[side] = loaned.units[0].builds() && !loaned.units[side].builds()
			}
		}
		runs := func(side int) bool { return loaned.runs(side, id) }
		if !runs(0) || slices.ContainsFunc(running, func(side int) bool { return !runs(side) }) || !slices.ContainsFunc(own.heads(), runs) {
			continue
		}
		label := s.lineup.codes[owner].Label
		switch {
		case own.leaf(0, id) == nil:
			g.Note(fmt.Sprintf("the benchmark is new in %s, and was lent to %s", label, s.lineup.codes[0].Label))
		case slices.ContainsFunc(dropped, runs):
			g.Note(fmt.Sprintf("the change removes or skips the benchmark, so %s's version was measured on both sides", label))
			s.planner.dropped = append(s.planner.dropped, g.Name)
		default:
			g.Note(fmt.Sprintf("the benchmark itself was edited, so %s's version was measured on both sides", label))
		}
		return loaned.withOwn(own, id), nil
	}
	if own.runs(0, id) && len(running) > 0 {
		g.Scope = record.Incomparable
		g.Note("the benchmark itself was edited, and no one version runs on both sides, so each ran its own")
	}
	return own, nil
}

// withOwn returns the lent version, but for heads where that does not run, or whose own benchmark fails.
func (v *version) withOwn(own *version, id worker.Benchmark) *version {
	mixed := &version{units: slices.Clone(v.units), leaves: slices.Clone(v.leaves), found: slices.Clone(v.found)}
	for _, side := range own.heads() {
		if !v.runs(side, id) || own.leaf(0, id) != nil && !own.runs(side, id) && !own.dropped(side, id) {
			mixed.units[side], mixed.leaves[side], mixed.found[side] = own.units[side], own.leaves[side], own.found[side]
		}
	}
	return mixed
}

func (s *loans) version(ctx context.Context, owner int, top string) (*version, error) {
	key := loan{owner, top}
	if s.versions == nil {
		s.versions, s.units = map[loan]*version{}, map[int][]lent{}
	}
	if s.versions[key] != nil {
		return s.versions[key], nil
	}
	from := s.lineup.units[owner]
	tops := slices.DeleteFunc(slices.Clone(s.tops), func(top string) bool { return !slices.Contains(from.tops, top) })
	if s.units[owner] == nil {
		for side := range s.lineup.units {
			made, err := s.lend(ctx, side, from, tops)
			if err != nil {
				return nil, err
			}
			s.units[owner] = append(s.units[owner], made)
		}
	}
	var units []*unit
	for _, made := range s.units[owner] {
		if slices.Contains(made.tops, top) {
			units = append(units, made.unit)
		} else {
			units = append(units, nil)
		}
	}
	var err error
	s.versions[key], err = s.planner.discoverOn(ctx, units, top, s.procs)
	return s.versions[key], err
}

// lent is a side with those of another's benchmarks that build there.
type lent struct {
	unit *unit
	tops []string
}

func (s *loans) lend(ctx context.Context, side int, from *unit, tops []string) (lent, error) {
	if own := s.lineup.units[side]; own != nil && !own.builds() {
		return lent{}, nil
	}
	try := func(tops []string) (*unit, error) { return s.planner.lendTo(ctx, s.lineup, side, from, tops) }
	u, err := try(tops)
	if u != nil || err != nil || len(tops) == 1 {
		return lent{u, tops}, err
	}
	// One that does not compile must not take the others with it.
	var fit []string
	for _, top := range tops {
		if u, err = try([]string{top}); err != nil {
			return lent{}, err
		} else if u != nil {
			fit = append(fit, top)
			u.code.forget(u.key)
		}
	}
	if fit == nil {
		return lent{}, nil
	}
	u, err = try(fit)
	return lent{u, fit}, err
}
