package hotspot

import (
	"cmp"
	"maps"
	"slices"
)

// match pairs the functions of two breakdowns, in a fixed order.
func match(before, after *breakdown, followRenames bool) []change {
	var changes []change
	gone := maps.Clone(before.functions)
	maps.DeleteFunc(gone, func(key string, _ *functionCost) bool { return after.functions[key] != nil })
	var renamed map[*functionCost]*functionCost
	if followRenames {
		renamed = renames(before, after)
	}
	for _, key := range slices.Sorted(maps.Keys(after.functions)) {
		head := after.functions[key]
		base := cmp.Or(before.functions[key], renamed[head], &functionCost{})
		delete(gone, base.key())
		changes = append(changes, change{base, head, head.cost - base.cost})
	}
	for _, key := range slices.Sorted(maps.Keys(gone)) {
		changes = append(changes, change{gone[key], &functionCost{}, -gone[key].cost})
	}
	return changes
}

// renames maps functions that only head has to much the same ones that only base has.
func renames(before, after *breakdown) map[*functionCost]*functionCost {
	const leastLikeness = 0.6
	gone := before.missingFrom(after)
	bodies := make([]map[string]bool, len(gone))
	for i, a := range gone {
		bodies[i] = before.tree.body(a.declaration)
	}
	renamed := map[*functionCost]*functionCost{}
	for _, head := range after.missingFrom(before) {
		body := after.tree.body(head.declaration)
		best, most := -1, leastLikeness
		for i := range gone {
			if l := likeness(bodies[i], body); l > most {
				best, most = i, l
			}
		}
		if best >= 0 {
			renamed[head], bodies[best] = gone[best], nil
		}
	}
	return renamed
}

// missingFrom lists the dearest functions that the other side neither ran nor declares.
func (l *breakdown) missingFrom(other *breakdown) []*functionCost {
	const most = 100
	var missing []*functionCost
	for key, a := range l.functions {
		if other.functions[key] == nil {
			missing = append(missing, a)
		}
	}
	slices.SortFunc(missing, func(a, b *functionCost) int {
		return cmp.Or(cmp.Compare(b.cost, a.cost), cmp.Compare(a.key(), b.key()))
	})
	return slices.DeleteFunc(missing[:min(len(missing), most)], func(a *functionCost) bool {
		_, declared := other.tree.find(a.declaration)
		return declared
	})
}
