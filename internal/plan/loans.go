package plan

import (
	"context"
	"fmt"
	"slices"

	"github.com/benchrun/benchrun/internal/measure/testbin"
	"github.com/benchrun/benchrun/internal/record"
)

// loans runs one side's version of a package's edited benchmarks on all sides,
// so that an edit to a benchmark can neither fake a gain nor hide a loss.
type loans struct {
	planner *Planner
	lineup  *lineup
	tops    []string
	procs   int

	units    map[loan][]*unit
	versions map[loan]*version
}

// loan is one side's version of a top-level benchmark, or with no name of all the edited ones.
type loan struct {
	owner int
	top   string
}

// mostSeparateLoans bounds the builds spent on finding which edited benchmark does not compile elsewhere.
const mostSeparateLoans = 8

// choose returns the version of a leaf to measure: base's, or else a head's, or else each side's own.
func (s *loans) choose(ctx context.Context, g *record.Group, own *version, top string, id testbin.Benchmark) (*version, error) {
	var running []int
	for side := 1; side < len(own.units); side++ {
		if own.runs(side, id) {
			running = append(running, side)
		}
	}
	// A benchmark that head removes, skips or breaks is reported as that.
	if len(running) == 0 || !own.units[0].builds() {
		return own, nil
	}
	head := running[0]
	if editor := s.lineup.editedIn(top); slices.Contains(running, editor) {
		head = editor
	}
	for _, owner := range []int{0, head} {
		if !own.runs(owner, id) {
			continue
		}
		lent, err := s.version(ctx, owner, top)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(append(running, 0), func(side int) bool { return !lent.runs(side, id) }) {
			continue
		}
		if label := s.lineup.codes[owner].Label; own.leaf(0, id) == nil {
			g.Note(fmt.Sprintf("the benchmark is new in %s, and was lent to %s", label, s.lineup.codes[0].Label))
		} else {
			g.Note(fmt.Sprintf("the benchmark itself was edited, so %s's version was measured on both sides", label))
		}
		return lent.withOwn(own, id), nil
	}
	if own.runs(0, id) {
		g.Scope = record.Incomparable
		g.Note("the benchmark itself was edited, and no one version runs on both sides, so each ran its own")
	}
	return own, nil
}

// withOwn returns the lent version, but for heads whose own benchmark is gone or broken.
func (v *version) withOwn(own *version, id testbin.Benchmark) *version {
	mixed := &version{units: slices.Clone(v.units), leaves: slices.Clone(v.leaves), found: slices.Clone(v.found)}
	for side := 1; side < len(own.units); side++ {
		if !own.runs(side, id) && (own.leaf(0, id) != nil || !v.runs(side, id)) {
			mixed.units[side], mixed.leaves[side], mixed.found[side] = own.units[side], own.leaves[side], own.found[side]
		}
	}
	return mixed
}

func (s *loans) version(ctx context.Context, owner int, top string) (*version, error) {
	key := loan{owner, top}
	if v := s.versions[key]; v != nil {
		return v, nil
	}
	if s.versions == nil {
		s.versions, s.units = map[loan]*version{}, map[loan][]*unit{}
	}
	units, err := s.lend(ctx, loan{owner: owner}, s.tops)
	if err == nil && len(s.tops) > 1 && len(s.tops) <= mostSeparateLoans && s.brokeAny(units) {
		units, err = s.lend(ctx, key, []string{top})
	}
	if err == nil {
		s.versions[key], err = s.planner.discoverOn(ctx, units, top, s.procs)
	}
	return s.versions[key], err
}

func (s *loans) brokeAny(units []*unit) bool {
	for side, u := range units {
		if s.lineup.units[side].builds() && !u.builds() {
			return true
		}
	}
	return false
}

// lend builds the owner's version of some benchmarks on every side.
func (s *loans) lend(ctx context.Context, key loan, tops []string) ([]*unit, error) {
	if units, ok := s.units[key]; ok {
		return units, nil
	}
	from := s.lineup.units[key.owner]
	tops = slices.DeleteFunc(slices.Clone(tops), func(top string) bool { return !slices.Contains(from.tops, top) })
	units := make([]*unit, len(s.lineup.units))
	for side, to := range s.lineup.units {
		if !to.builds() {
			continue
		}
		var err error
		if units[side], err = s.planner.lendTo(ctx, to, from, tops); err != nil {
			return nil, err
		}
	}
	s.units[key] = units
	return units, s.planner.build(ctx, units...)
}
