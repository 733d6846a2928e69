package plan

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/benchrun/benchrun/internal/source"
)

// matchedPackage is one package across all sides, base first. A side that lacks it has nil.
type matchedPackage struct {
	codes   []*Code
	changes []*change // from base to each head
	// keys say where each side has the package, or would.
	keys     []string
	packages []*testPackage
	name     string
	tops     []string
	// choice is the strongest reason that any side had to list it.
	choice choice
	// product is set when any head's code under test differs, and binary when anything in its binary does.
	product, binary bool
	// versions is set when the version of Go or of a dependency differs.
	versions bool
	// stale is a git-ignored file of its binary whose generator changed, if there is one.
	stale string
	// contrasts has one for each head, or nil where its compiled code was not compared.
	contrasts []*contrast
}

// matchPackages matches the sides' packages, for the top-level benchmarks that wanted picks.
func (p *Planner) matchPackages(ctx context.Context, codes []*Code, wanted func(pkg, top string) bool) ([]*matchedPackage, error) {
	var changes []*change
	for _, head := range codes[1:] {
		changes = append(changes, newChange(codes[0], head))
	}
	matches, err := p.matchKeys(ctx, codes)
	if err != nil {
		return nil, err
	}
	var matched []*matchedPackage
	for _, keys := range matches {
		l := &matchedPackage{codes: codes, changes: changes, keys: keys}
		for side, c := range codes {
			u := c.byKey[keys[side]]
			if l.packages = append(l.packages, u); u != nil {
				l.name, l.tops, l.choice = u.ImportPath, append(l.tops, u.tops...), max(l.choice, u.choice)
			}
		}
		slices.Sort(l.tops)
		l.tops = slices.DeleteFunc(slices.Compact(l.tops), func(top string) bool { return !wanted(l.name, top) })
		if len(l.tops) == 0 {
			continue
		}
		base := l.packages[0]
		for i, head := range l.packages[1:] {
			product, versions := changes[i].product(base, head, p.Run)
			l.product, l.versions = l.product || product, l.versions || versions
			l.binary = l.binary || product || changes[i].tests(base, head)
			if err := l.findStale(ctx, changes[i], head); err != nil {
				return nil, err
			}
		}
		matched = append(matched, l)
	}
	return matched, nil
}

// matchKeys returns, for each package that any side has benchmarks in, its key on every side.
func (p *Planner) matchKeys(ctx context.Context, codes []*Code) ([][]string, error) {
	var keys []string
	for _, c := range codes {
		for _, u := range c.packages {
			if len(u.tops) > 0 && u.choice != counterpart {
				keys = append(keys, u.key)
			}
		}
	}
	slices.Sort(keys)
	keys = slices.Compact(keys)
	for _, c := range codes {
		if err := p.listCounterparts(ctx, c, keys); err != nil {
			return nil, err
		}
	}
	moves := make([]map[string]string, len(codes))
	for side := 1; side < len(codes); side++ {
		var err error
		if moves[side], err = p.movedPackages(ctx, codes[0], codes[side], keys); err != nil {
			return nil, err
		}
		for from, to := range moves[side] {
			keys = append(slices.DeleteFunc(keys, func(key string) bool { return key == to }), from)
		}
	}
	slices.Sort(keys)
	keys = slices.Compact(keys)
	var matches [][]string
	for _, key := range keys {
		match := make([]string, len(codes))
		for side := range codes {
			match[side] = cmp.Or(moves[side][key], key)
		}
		matches = append(matches, match)
	}
	return matches, nil
}

// movedPackages maps the keys of packages that only base has to those that only head has, where either is among keys.
func (p *Planner) movedPackages(ctx context.Context, base, head *Code, keys []string) (map[string]string, error) {
	if !slices.ContainsFunc(keys, func(key string) bool {
		return strings.HasPrefix(key, "./") && (base.byKey[key] == nil) != (head.byKey[key] == nil)
	}) {
		return nil, nil
	}
	folders, err := source.MovedFolders(ctx, base.Tree, head.Tree)
	moves, taken := map[string]string{}, map[string]bool{}
	for _, from := range slices.Sorted(maps.Keys(folders)) {
		from, to := "./"+from, "./"+folders[from]
		if err != nil || taken[to] || !slices.Contains(keys, from) && !slices.Contains(keys, to) {
			continue
		}
		err = errors.Join(p.listCounterparts(ctx, base, []string{from, to}), p.listCounterparts(ctx, head, []string{from, to}))
		if base.byKey[from] != nil && head.byKey[to] != nil && head.byKey[from] == nil && base.byKey[to] == nil {
			moves[from], taken[to] = to, true
		}
	}
	return moves, err
}

// compareBinaries finds that nothing differs after all where the sides link the same code:
// the change was to comments, or to functions that the linker dropped. A new version is always measured.
func (l *matchedPackage) compareBinaries() {
	base := l.packages[0]
	differs := func(u *testPackage) bool { return u == nil || u.fingerprint == "" || u.fingerprint != base.fingerprint }
	if !slices.ContainsFunc(l.packages, differs) && !l.versions {
		l.product, l.binary = false, false
	}
}

// editedIn returns the first head whose code for a benchmark is not base's, or 0.
// Syntax that is newer than benchrun's own Go counts as an edit.
func (l *matchedPackage) editedIn(top string) int {
	base := l.packages[0]
	for i, head := range l.packages[1:] {
		if head == nil && base.builds() {
			return i + 1
		} else if !base.builds() || !head.builds() || !l.changes[i].tests(base, head) {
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

// findStale looks for git-ignored code in a head's binary that the change may regenerate. Every side has the working tree's.
func (l *matchedPackage) findStale(ctx context.Context, c *change, head *testPackage) error {
	if head == nil || head.Toolchain == nil {
		return nil
	}
	names := head.sourceNames()
	for _, name := range names {
		if l.stale != "" || !c.head.Tree.Ignored(name) {
			continue
		}
		if _, known := c.generators[name]; !known {
			c.generators[name] = false
			for _, code := range []*Code{c.base, c.head} {
				parts, err := code.Tree.GeneratorOf(ctx, name, func(name string) bool { return slices.Contains(names, name) })
				if err != nil {
					return err
				}
				c.generators[name] = c.generators[name] || slices.ContainsFunc(c.files, func(file string) bool { return parts[file] })
			}
		}
		if c.generators[name] {
			l.stale = name
		}
	}
	return nil
}
