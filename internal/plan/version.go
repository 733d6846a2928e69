package plan

import (
	"context"
	"slices"

	"github.com/benchrun/benchrun/internal/measure/testbin"
	"github.com/benchrun/benchrun/internal/record"
)

// version is one top-level benchmark as it runs on each side.
type version struct {
	units  []*unit
	leaves []map[testbin.Benchmark]*testbin.Leaf
	// order lists the leaves of all sides once each.
	order []testbin.Benchmark
	found [][]*testbin.Leaf
}

// identity drops what may differ between sides for the same leaf.
func identity(b testbin.Benchmark) testbin.Benchmark {
	return testbin.Benchmark{Name: b.Name, Twin: b.Twin}
}

func (p *Planner) discoverOn(ctx context.Context, units []*unit, top string, procs int) (*version, error) {
	v := &version{units: units}
	seen := map[testbin.Benchmark]bool{}
	for _, u := range units {
		leaves, err := p.discover(ctx, u, top, procs)
		if err != nil {
			return nil, err
		}
		byName := map[testbin.Benchmark]*testbin.Leaf{}
		for _, leaf := range leaves {
			id := identity(leaf.Benchmark)
			if byName[id] = leaf; !seen[id] {
				seen[id], v.order = true, append(v.order, id)
			}
		}
		v.leaves, v.found = append(v.leaves, byName), append(v.found, leaves)
	}
	v.order = slices.DeleteFunc(slices.Clone(v.order), v.standsIn)
	if len(v.order) == 0 && slices.ContainsFunc(units, func(u *unit) bool { return u != nil && u.broken != nil }) {
		v.order = []testbin.Benchmark{{Name: top}}
	}
	return v, nil
}

// standsIn reports whether id is only a parent that failed or skipped before
// it reached leaves that another side has. Their rows then tell of it.
func (v *version) standsIn(id testbin.Benchmark) bool {
	for _, own := range v.leaves {
		unreached := func(other testbin.Benchmark) bool { return isBelow(other.Name, id.Name) && own[other] == nil }
		if leaf := own[id]; leaf != nil && (leaf.Failure == nil || !slices.ContainsFunc(v.order, unreached)) {
			return false
		}
	}
	return true
}

func isBelow(name, parent string) bool {
	return len(name) > len(parent) && name[len(parent)] == '/' && name[:len(parent)] == parent
}

// leaf returns a side's leaf, or the failure that kept it from being found, or nil if the side lacks it.
func (v *version) leaf(side int, id testbin.Benchmark) *testbin.Leaf {
	if u := v.units[side]; u != nil && u.broken != nil {
		return &testbin.Leaf{Failure: u.broken}
	}
	if leaf := v.leaves[side][id]; leaf != nil {
		return leaf
	}
	for _, other := range v.found[side] {
		if other.CutShort() || other.Failure != nil && other.Twin == id.Twin && isBelow(id.Name, other.Name) {
			return other
		}
	}
	return nil
}

func (v *version) runs(side int, id testbin.Benchmark) bool {
	leaf := v.leaf(side, id)
	return leaf != nil && leaf.Failure == nil
}

// cutShort reports whether any side's leaves are not all known.
func (v *version) cutShort() bool {
	return slices.ContainsFunc(slices.Concat(v.found...), (*testbin.Leaf).CutShort)
}

// heads lists the sides after base.
func (v *version) heads() (sides []int) {
	for side := 1; side < len(v.units); side++ {
		sides = append(sides, side)
	}
	return sides
}

// dropped reports whether a head removes or skips a leaf that runs at base.
func (v *version) dropped(side int, id testbin.Benchmark) bool {
	leaf := v.leaf(side, id)
	return v.runs(0, id) && (leaf == nil || leaf.Failure != nil && leaf.Failure.State == record.Skipped)
}
