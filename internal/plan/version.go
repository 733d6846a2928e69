package plan

import (
	"context"
	"slices"

	"github.com/benchrun/benchrun/internal/measure/worker"
	"github.com/benchrun/benchrun/internal/record"
)

// version is one top-level benchmark as it runs on each side.
type version struct {
	packages []*testPackage
	leaves   []map[worker.Benchmark]*worker.Leaf
	// order lists the leaves of all sides once each.
	order []worker.Benchmark
	found [][]*worker.Leaf
}

func (p *Planner) discoverOn(ctx context.Context, packages []*testPackage, top string, procs int) (*version, error) {
	v := &version{packages: packages}
	seen := map[worker.Benchmark]bool{}
	for _, u := range packages {
		leaves, err := p.discover(ctx, u, top, procs)
		if err != nil {
			return nil, err
		}
		byName := map[worker.Benchmark]*worker.Leaf{}
		for _, leaf := range leaves {
			id := leaf.Benchmark
			if byName[id] = leaf; !seen[id] {
				seen[id], v.order = true, append(v.order, id)
			}
		}
		v.leaves, v.found = append(v.leaves, byName), append(v.found, leaves)
	}
	v.order = slices.DeleteFunc(slices.Clone(v.order), v.standsIn)
	if len(v.order) == 0 && slices.ContainsFunc(packages, func(u *testPackage) bool { return u != nil && u.broken != nil }) {
		v.order = []worker.Benchmark{{Name: top}}
	}
	return v, nil
}

// standsIn reports whether id is only a parent that failed or skipped before
// it reached leaves that another side has. Their rows then tell of it.
func (v *version) standsIn(id worker.Benchmark) bool {
	for _, own := range v.leaves {
		unreached := func(other worker.Benchmark) bool { return isBelow(other.Name, id.Name) && own[other] == nil }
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
func (v *version) leaf(side int, id worker.Benchmark) *worker.Leaf {
	if u := v.packages[side]; u != nil && u.broken != nil {
		return &worker.Leaf{Failure: u.broken}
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

func (v *version) runs(side int, id worker.Benchmark) bool {
	leaf := v.leaf(side, id)
	return leaf != nil && leaf.Failure == nil
}

// cutShort reports whether any side's leaves are not all known.
func (v *version) cutShort() bool {
	return slices.ContainsFunc(slices.Concat(v.found...), (*worker.Leaf).CutShort)
}

// heads lists the sides after base.
func (v *version) heads() (sides []int) {
	for side := 1; side < len(v.packages); side++ {
		sides = append(sides, side)
	}
	return sides
}

// dropped reports whether a head removes or skips a leaf that runs at base.
func (v *version) dropped(side int, id worker.Benchmark) bool {
	leaf := v.leaf(side, id)
	return v.runs(0, id) && (leaf == nil || leaf.Failure != nil && leaf.Failure.State == record.Skipped)
}
