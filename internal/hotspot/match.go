package hotspot

import (
	"cmp"
	"maps"
	"slices"
)

// match pairs the functions of two ledgers, in a fixed order.
func match(before, after *ledger, followRenames bool) []change {
	var changes []change
	gone := maps.Clone(before.accounts)
	maps.DeleteFunc(gone, func(key string, _ *account) bool { return after.accounts[key] != nil })
	var renamed map[*account]*account
	if followRenames {
		renamed = renames(before, after)
	}
	for _, key := range slices.Sorted(maps.Keys(after.accounts)) {
		head := after.accounts[key]
		base := cmp.Or(before.accounts[key], renamed[head], &account{})
		delete(gone, base.key())
		changes = append(changes, change{base, head, head.cost - base.cost})
	}
	for _, key := range slices.Sorted(maps.Keys(gone)) {
		changes = append(changes, change{gone[key], &account{}, -gone[key].cost})
	}
	return changes
}

// renames maps functions that only head has to much the same ones that only base has.
func renames(before, after *ledger) map[*account]*account {
	const leastLikeness = 0.6
	gone := before.missingFrom(after)
	bodies := make([]map[string]bool, len(gone))
	for i, a := range gone {
		bodies[i] = before.tree.body(a.declaration)
	}
	renamed := map[*account]*account{}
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
func (l *ledger) missingFrom(other *ledger) []*account {
	const most = 100
	var missing []*account
	for key, a := range l.accounts {
		if other.accounts[key] == nil {
			missing = append(missing, a)
		}
	}
	slices.SortFunc(missing, func(a, b *account) int { return cmp.Or(cmp.Compare(b.cost, a.cost), cmp.Compare(a.key(), b.key())) })
	return slices.DeleteFunc(missing[:min(len(missing), most)], func(a *account) bool {
		_, declared := other.tree.find(a.declaration)
		return declared
	})
}
