package plan

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/mod/modfile"
	"golang.org/x/sync/errgroup"

	"github.com/benchrun/benchrun/internal/gobuild"
	"github.com/benchrun/benchrun/internal/measure/worker"
	"github.com/benchrun/benchrun/internal/record"
	"github.com/benchrun/benchrun/internal/source/benchcode"
	"github.com/benchrun/benchrun/internal/source/callgraph"
	"github.com/benchrun/benchrun/internal/system/paths"
)

// list adds the selected packages to the code. A module that the go command
// refuses is one more thing that does not build, unless no benchmark is known to be in it.
func (p *Planner) list(ctx context.Context, c *Code, selections []selection) error {
	listings, errs := make([]*gobuild.Listing, len(selections)), make([]error, len(selections))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, s := range selections {
		group.Go(func() error {
			var t *gobuild.Toolchain
			if t, errs[i] = p.toolchain(ctx, c, s.dir); errs[i] == nil {
				listings[i], errs[i] = t.List(ctx, s.patterns)
			}
			return nil
		})
	}
	if _ = group.Wait(); ctx.Err() != nil {
		return context.Cause(ctx)
	}
	for i, s := range selections {
		var packages []*testPackage
		if err := errs[i]; errors.Is(err, gobuild.ErrResources) {
			return err
		} else if err == nil {
			packages = s.unitsOf(c, listings[i])
		} else if packages = p.refusedUnits(ctx, c, s, err); packages == nil && s.choice == chosen || c.Tree == nil && s.dir == c.dir {
			return errors.New(c.relative(err.Error()))
		}
		for _, u := range packages {
			if err := p.addUnit(c, u, s.choice); err != nil {
				return errors.New(c.relative(err.Error()))
			}
		}
	}
	return nil
}

func (s selection) unitsOf(c *Code, listing *gobuild.Listing) (packages []*testPackage) {
	if !s.implied {
		c.unmatched = append(c.unmatched, listing.Unmatched...)
	}
	for _, pkg := range slices.Concat(listing.Packages, listing.Untested) {
		links := func(in *gobuild.Input) bool { return paths.Within(s.linking, in.Dir) }
		if s.linking == "" || slices.ContainsFunc(slices.Collect(maps.Values(pkg.Inputs)), links) {
			packages = append(packages, &testPackage{Package: pkg})
		}
	}
	return packages
}

// refusedUnits stands in for the packages of a selection that could not be listed.
func (p *Planner) refusedUnits(ctx context.Context, c *Code, s selection, refusal error) (packages []*testPackage) {
	module := moduleAbove(s.dir, c.Tree)
	if module == "" {
		return nil
	}
	broken := &worker.Failure{State: record.Failed, Output: c.relative(refusal.Error())}
	text, _ := os.ReadFile(filepath.Join(module, "go.mod"))
	_, malformed := modfile.ParseLax("go.mod", text, nil)
	t, _ := p.toolchain(ctx, c, s.dir)
	offline := c.Tree != nil && malformed == nil && (t == nil || t.Download() != nil)
	for _, dir := range benchmarkFolders(module) {
		name, _ := paths.Below(module, dir)
		pkg := &gobuild.Package{ImportPath: path.Join(modfile.ModulePath(text), name), Dir: dir, Root: module, TestFiles: testFilesIn(dir)}
		if slices.ContainsFunc(s.patterns, func(pattern string) bool {
			stem, isTree := strings.CutSuffix(filepath.ToSlash(pattern), "/...")
			return stem == pkg.ImportPath || paths.From(s.dir, stem) == dir ||
				isTree && (paths.Within(stem, pkg.ImportPath) || paths.Within(paths.From(s.dir, stem), dir))
		}) {
			packages = append(packages, &testPackage{Package: pkg, broken: broken, offline: offline})
		}
	}
	return packages
}

func (p *Planner) addUnit(c *Code, u *testPackage, why choice) (err error) {
	u.code, u.key, u.choice = c, c.keyOf(u.Dir, u.ImportPath), why
	if known := c.byKey[u.key]; known != nil {
		known.choice = max(known.choice, why)
		return nil
	}
	u.leaves, u.seen = map[discovery][]*worker.Leaf{}, map[string]*reads{}
	u.tests = sync.OnceValues(func() (*benchcode.Package, error) { return benchcode.Load(u.Dir, u.TestFiles) })
	u.access = sync.OnceValue(func() func(string) callgraph.Access { return u.Access(&p.sources) })
	if u.names, err = benchcode.Names(u.Dir, u.TestFiles); err != nil {
		return err
	}
	u.tops = slices.DeleteFunc(slices.Clone(u.names), func(top string) bool { return p.pattern.Within(top) == "" })
	// One without test files has nothing to run, but another side may have a benchmark to port to it.
	if c.byKey[u.key] = u; len(u.TestFiles) > 0 {
		c.packages = append(c.packages, u)
	}
	return nil
}

// listCounterparts makes sure that a tree has listed the folders with these keys, whatever its own selections came to.
func (p *Planner) listCounterparts(ctx context.Context, c *Code, keys []string) error {
	var selections []selection
	for _, key := range keys {
		if _, known := c.byKey[key]; known || !strings.HasPrefix(key, "./") {
			continue
		}
		c.byKey[key] = nil
		dir := c.folder(key)
		if _, err := os.Stat(dir); err != nil {
			continue
		}
		module := cmp.Or(moduleAbove(dir, c.Tree), c.dir)
		if i := slices.IndexFunc(selections, func(s selection) bool { return s.dir == module }); i >= 0 {
			selections[i].patterns = append(selections[i].patterns, dir)
		} else {
			selections = append(selections, selection{dir: module, patterns: []string{dir}, implied: true})
		}
	}
	return p.list(ctx, c, selections)
}
