package plan

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/benchrun/benchrun/internal/gobuild"
	"github.com/benchrun/benchrun/internal/measure/layout"
	"github.com/benchrun/benchrun/internal/measure/worker"
	"github.com/benchrun/benchrun/internal/source"
	"github.com/benchrun/benchrun/internal/source/benchcode"
	"github.com/benchrun/benchrun/internal/source/callgraph"
	"github.com/benchrun/benchrun/internal/system/paths"
)

// Code is one version of the user's packages, listed and ready to build.
type Code struct {
	Label string
	// Config is nil unless it is built or run with settings of its own.
	Config *Config
	// Tree is nil for code that is built where it stands.
	Tree *source.Tree
	// Toolchain is that of the folder that the command was started in, or nil if the go command refuses to work there.
	Toolchain *gobuild.Toolchain

	dir  string
	salt int
	// modules are by folder, each opened on first use.
	modules sync.Map
	// packages have test files. byKey also has the packages without, and nil for a folder that is known to hold none.
	packages  []*testPackage
	byKey     map[string]*testPackage
	unmatched []string
	// builds has the outcome of each command's build, by name.
	builds map[string]error
	// copies are the trees that hold this code with another side's benchmarks.
	copies  []*portTree
	sources gobuild.Sources
}

// A Config is environment settings, as NAME=value, and build flags, as -name=value.
type Config struct{ Env, Flags []string }

// testPackage is one package of one Code.
type testPackage struct {
	*gobuild.Package
	code *Code
	// key is the same for the package on every side, even if the module was renamed.
	key string
	// tests parses its test files, which takes much memory and is needed only where they were edited.
	tests func() (*benchcode.Package, error)
	// names are its top-level benchmarks, and tops those that the pattern selects.
	names, tops []string
	choice      choice

	program *gobuild.Program
	layouts *layout.Pool
	// counting is the binary that counts what it runs, linked on first use.
	counting struct {
		sync.Once
		binary gobuild.Binary
		err    error
	}
	catalog worker.Catalog
	// fingerprint is the same for binaries with the same code and data, unless it is "".
	fingerprint string
	broken      *worker.Failure
	// offline is set if it is broken for want of a download, which says nothing of its code.
	offline bool
	leaves  map[discovery][]*worker.Leaf
	// access reads its call graph, which says whether a top-level benchmark may open a file or start a program.
	access func() func(top string) callgraph.Access
	// outcomes has the result of its tests, once they have run.
	outcomes *testOutcomes
	// seen has what each top-level benchmark was watched to read.
	seen map[string]*reads
}

// builds reports whether the side has the package, and it is not known to be broken.
func (u *testPackage) builds() bool { return u != nil && u.broken == nil }

// root is the folder of the user's own code.
func (u *testPackage) root() string {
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

func (c *Code) relative(text string) string { return worker.WithoutFolder(text, c.top()) }

// inTree returns a path as source.Changed names it.
func (c *Code) inTree(path string) (string, bool) {
	if c.Tree == nil {
		return "", false
	}
	return c.Tree.Name(path)
}

// keyOf names the package in dir.
func (c *Code) keyOf(dir, importPath string) string {
	if name, ok := c.inTree(dir); ok {
		return "./" + name
	}
	return importPath
}

// folder is where a tree has the package with that key.
func (c *Code) folder(key string) string { return filepath.Join(c.Tree.Root, filepath.FromSlash(key)) }

// LoadDir lists the packages in dir, to be built where they stand. Two loads
// with different salts link the same code in different layouts.
func (p *Planner) LoadDir(ctx context.Context, label, dir string, salt int) (*Code, error) {
	return p.load(ctx, &Code{Label: label, dir: dir, salt: salt})
}

// LoadTree lists the packages of a checkout, which the planner then owns. It may be called concurrently.
func (p *Planner) LoadTree(ctx context.Context, label string, tree *source.Tree, config *Config) (*Code, error) {
	p.onClose(tree.Close)
	return p.load(ctx, &Code{Label: label, Config: config, Tree: tree, dir: tree.Dir})
}

func (p *Planner) load(ctx context.Context, c *Code) (*Code, error) {
	pattern, err := worker.ParsePattern(p.Bench)
	if err != nil {
		return nil, fmt.Errorf("-bench: %w", err)
	}
	p.mu.Lock()
	p.pattern = pattern
	p.mu.Unlock()
	c.byKey, c.sources.Name = map[string]*testPackage{}, c.inTree
	if p.hasOnlyCommands(c) {
		return c, nil
	}
	if c.Toolchain, err = p.toolchain(ctx, c, c.dir); errors.Is(err, gobuild.ErrNoGo) {
		return nil, err
	}
	return c, p.list(ctx, c, p.selections(c))
}

// toolchain opens the go command in one of the code's folders, once.
func (p *Planner) toolchain(ctx context.Context, c *Code, dir string) (*gobuild.Toolchain, error) {
	open, _ := c.modules.LoadOrStore(dir, sync.OnceValues(func() (*gobuild.Toolchain, error) {
		options := p.Build
		if c.Config != nil {
			options.Env, options.Flags = c.Config.Env, slices.Concat(options.Flags, c.Config.Flags)
		}
		t, err := gobuild.Open(ctx, c.site(dir), options)
		if err == nil {
			p.onClose(t.Close)
		}
		return t, err
	}))
	return open.(func() (*gobuild.Toolchain, error))()
}

func (c *Code) site(dir string) gobuild.Site {
	t := c.Tree
	if t == nil {
		return gobuild.Site{Dir: dir, Env: os.Environ(), Resolve: func(path string) string { return paths.From(c.dir, path) }}
	}
	return gobuild.Site{Dir: dir, Env: t.Environ(dir), GOROOT: t.GOROOT, Resolve: t.Resolve, Digest: func(pick func(string) bool) string {
		return t.Digest(slices.DeleteFunc(slices.Collect(t.Names()), func(name string) bool { return !pick(filepath.Join(t.Root, name)) }))
	}}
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

// sourceNames lists the files of its tree that a package's binary is built from.
func (u *testPackage) sourceNames() (names []string) {
	files := u.TestSources()
	for _, in := range u.Inputs {
		files = append(files, in.Files...)
	}
	for _, file := range files {
		if name, inside := u.code.inTree(file); inside {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
