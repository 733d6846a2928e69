package plan

import "slices"

// lineup is one package across all sides, base first. A side that lacks it has nil.
type lineup struct {
	codes   []*Code
	changes []*change // from base to each head
	units   []*unit
	name    string
	tops    []string
	// product is set when any head's code under test differs, and binary when anything in its binary does.
	product, binary bool
	// bystander is set when it is known, without building, that no benchmark is affected.
	bystander bool
}

func (p *Planner) lineUp(codes []*Code) []*lineup {
	var changes []*change
	var keys []string
	for i, c := range codes {
		if i > 0 {
			changes = append(changes, newChange(codes[0], c, p.Run))
		}
		for _, u := range c.units {
			if len(u.tops) > 0 {
				keys = append(keys, u.key)
			}
		}
	}
	slices.Sort(keys)
	var lineups []*lineup
	for _, key := range slices.Compact(keys) {
		l := &lineup{codes: codes, changes: changes}
		for _, c := range codes {
			u := c.byKey[key]
			if l.units = append(l.units, u); u != nil {
				l.name, l.tops = u.ImportPath, append(l.tops, u.tops...)
			}
		}
		slices.Sort(l.tops)
		l.tops = slices.DeleteFunc(slices.Compact(l.tops), func(top string) bool { return p.skipsWhole(l.name, top) })
		if p.Only != nil {
			l.tops = slices.DeleteFunc(l.tops, func(top string) bool { return l.name != p.Only.Package || top != topOf(p.Only) })
		}
		if len(l.tops) == 0 {
			continue
		}
		base := l.units[0]
		for i, head := range l.units[1:] {
			if base == nil || head == nil {
				l.product, l.binary = true, true
				continue
			}
			l.product = changes[i].product(base, head, p.Run) || l.product
			l.binary = l.binary || l.product || changes[i].tests(base, head)
		}
		lineups = append(lineups, l)
	}
	return lineups
}

// compareBinaries finds that nothing differs after all where the sides link the same code:
// the change was to comments, or to functions that the linker dropped. A new version
// is always measured, and so is native code, which may be loaded at run time.
func (l *lineup) compareBinaries() {
	base := l.units[0]
	differs := func(u *unit) bool { return u == nil || u.fingerprint == "" || u.fingerprint != base.fingerprint }
	if !slices.ContainsFunc(l.units, differs) && !slices.ContainsFunc(l.changes, func(c *change) bool { return c.native || c.versions }) {
		l.product, l.binary = false, false
	}
}

// needed returns the units to build. Where the binary is the same, one side speaks for all.
func (l *lineup) needed() []*unit {
	switch {
	case l.binary:
		return l.units
	case l.bystander:
		return nil
	}
	return l.units[1:2]
}

// data says which kinds of changed file the benchmark reads on any side.
func (l *lineup) data(v *version) (testdata, other bool) {
	for i, c := range l.changes {
		for _, side := range []int{0, i + 1} {
			t, o := c.data(v.units[side], v.found[side])
			testdata, other = testdata || t, other || o
		}
	}
	return testdata, other
}

// editedIn returns the first head whose code for a benchmark is not base's, or 0.
// Syntax that is newer than benchrun's own Go counts as an edit.
func (l *lineup) editedIn(top string) int {
	base := l.units[0]
	for i, head := range l.units[1:] {
		if !base.builds() || !head.builds() || !l.changes[i].tests(base, head) {
			continue
		}
		was, errBase := base.tests()
		is, errHead := head.tests()
		if errBase != nil || errHead != nil || was.Digest(top) != is.Digest(top) {
			return i + 1
		}
	}
	return 0
}
