package plan

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/benchrun/benchrun/internal/gobuild"
	"github.com/benchrun/benchrun/internal/measure"
	"github.com/benchrun/benchrun/internal/measure/testbin"
	"github.com/benchrun/benchrun/internal/source"
	"github.com/benchrun/benchrun/internal/source/benchcode"
)

// Code is one version of the user's packages, listed and ready to build.
type Code struct {
	Label string
	// Tree is nil for code that is built where it stands.
	Tree      *source.Tree
	Toolchain *gobuild.Toolchain

	dir  string
	salt int
	// units have test files. byKey also has the packages without.
	units     []*unit
	byKey     map[string]*unit
	unmatched []string
	// copies are the trees that hold this code with another side's benchmarks.
	copies []*borrower
}

// unit is one package of one Code.
type unit struct {
	*gobuild.Package
	code *Code
	// key is the same for the package on every side, even if the module was renamed.
	key string
	// tests parses its test files, which takes much memory and is needed only where they were edited.
	tests func() (*benchcode.Package, error)
	// names are its top-level benchmarks, and tops those that the pattern selects.
	names, tops []string

	layouts *measure.Layouts
	// fingerprint is the same for binaries with the same code and data, unless it is "".
	fingerprint string
	broken      *testbin.Failure
	leaves      map[discovery][]*testbin.Leaf
}

// builds reports whether the side has the package, and it is not known to be broken.
func (u *unit) builds() bool { return u != nil && u.broken == nil }

// root is the folder of the user's own code.
func (u *unit) root() string {
	if u.code.Tree != nil && u.key != u.ImportPath {
		return u.code.Tree.Root
	}
	return u.Root
}

// top is the folder that messages give paths relative to.
func (c *Code) top() string {
	if c.Tree != nil {
		return c.Tree.Root
	}
	return c.dir
}

func (c *Code) relative(text string) string { return testbin.WithoutFolder(text, c.top()) }

// inTree returns a path as source.Changed names it.
func (c *Code) inTree(path string) (string, bool) {
	if c.Tree == nil {
		return "", false
	}
	rel, err := filepath.Rel(c.Tree.Root, path)
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

// LoadDir lists the packages in dir, to be built where they stand. Two loads
// with different salts link the same code in different layouts.
func (p *Planner) LoadDir(ctx context.Context, label, dir string, salt int) (*Code, error) {
	return p.load(ctx, &Code{Label: label, dir: dir, salt: salt}, nil)
}

// LoadTree lists the packages of a checkout, which the planner then owns. It may be called concurrently.
func (p *Planner) LoadTree(ctx context.Context, label string, tree *source.Tree) (*Code, error) {
	p.onClose(tree.Close)
	return p.load(ctx, &Code{Label: label, Tree: tree, dir: tree.Dir}, tree.Env)
}

func (p *Planner) load(ctx context.Context, c *Code, env []string) (*Code, error) {
	pattern, err := testbin.ParsePattern(p.Bench)
	if err != nil {
		return nil, fmt.Errorf("-bench: %w", err)
	}
	p.mu.Lock()
	p.pattern = pattern
	p.mu.Unlock()
	packages, err := p.list(ctx, c, env)
	if err != nil {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		return nil, errors.New(c.relative(err.Error()))
	}
	c.byKey = map[string]*unit{}
	for _, pkg := range packages {
		u := &unit{Package: pkg, code: c, key: pkg.ImportPath, leaves: map[discovery][]*testbin.Leaf{}}
		if rel, ok := c.inTree(pkg.Dir); ok {
			u.key = "./" + rel
		}
		u.tests = sync.OnceValues(func() (*benchcode.Package, error) { return benchcode.Load(pkg.Dir, pkg.TestFiles) })
		if u.names, err = benchcode.Names(pkg.Dir, pkg.TestFiles); err != nil {
			return nil, errors.New(c.relative(err.Error()))
		}
		u.tops = slices.DeleteFunc(slices.Clone(u.names), func(top string) bool { return pattern.Within(top) == "" })
		// One without test files has nothing to run, but another side may lend it a benchmark.
		if c.byKey[u.key] = u; len(pkg.TestFiles) > 0 {
			c.units = append(c.units, u)
		}
	}
	return c, nil
}

// list asks the go command for the packages. In a folder that only holds modules, ./... means all of theirs.
func (p *Planner) list(ctx context.Context, c *Code, env []string) ([]*gobuild.Package, error) {
	open := func(dir string) (*gobuild.Toolchain, error) {
		t, err := gobuild.Open(ctx, dir, env, p.Build)
		if err == nil {
			p.onClose(t.Close)
		}
		return t, err
	}
	var err error
	if c.Toolchain, err = open(c.dir); err != nil {
		return nil, err
	}
	patterns := slices.Clone(p.Packages)
	var modules []string
	if slices.Equal(patterns, []string{"./..."}) && !c.Toolchain.InModule {
		modules = c.Toolchain.ModulesBelow()
	}
	if modules == nil {
		listing, err := c.Toolchain.List(ctx, patterns)
		if err != nil {
			return nil, err
		}
		c.unmatched = listing.Unmatched
		return slices.Concat(listing.Packages, listing.Untested), nil
	}
	var packages []*gobuild.Package
	for _, dir := range modules {
		t, err := open(dir)
		if err != nil {
			return nil, err
		}
		listing, err := t.List(ctx, patterns)
		if err != nil {
			return nil, err
		}
		packages = slices.Concat(packages, listing.Packages, listing.Untested)
	}
	return packages, nil
}

// checkPatterns refuses a package pattern that names nothing on any side.
func checkPatterns(codes ...*Code) error {
	for _, complaint := range codes[len(codes)-1].unmatched {
		complaint = codes[len(codes)-1].relative(complaint)
		everywhere := !slices.ContainsFunc(codes, func(c *Code) bool {
			return !slices.ContainsFunc(c.unmatched, func(other string) bool { return c.relative(other) == complaint })
		})
		if everywhere {
			return fmt.Errorf("%s; name packages as you would for go test, from inside a module", complaint)
		}
	}
	return nil
}
