// Package callgraph shows, without building, that a benchmark can open no file
// and start no program, however long it runs.
//
// It reads syntax only, and errs towards "it may": a declaration reaches every
// declaration that it names, and a type all its methods. A value can come only
// from code that names its type or function, so this covers interfaces,
// function values and reflection too. The standard library is not read; the
// table in std.go says which of its names lead outside.
package callgraph

import (
	"path"
	"regexp"
	"sync"
)

// A Package is the source of one package outside the standard library.
type Package struct {
	Name string
	// Go and Assembly are full paths.
	Go, Assembly []string
	// Opaque marks a package with code that cannot be read here, such as C.
	Opaque bool
	// Published marks a package of a dependency.
	Published bool
}

// A Loader makes graphs, and parses each file once. It is safe for concurrent use.
type Loader struct{ files, assembly sync.Map }

// A Graph is the code of one test binary.
type Graph struct {
	packages map[string]*scope
	roots    []*scope
	// closed has the declarations that are known to lead nowhere outside.
	closed map[*decl]bool
	// common is the access that every benchmark has, through an initialiser or TestMain.
	common Access
}

// Access is how far a benchmark may reach outside its process.
type Access int

// The kinds of access, least first.
const (
	// None opens no file and starts no program.
	None Access = iota
	// AtStart may only in a dependency's initialiser, which does the same however long the benchmark runs.
	AtStart
	// Any may at any time.
	Any
)

type scope struct {
	name  string
	named map[string][]site
	// callsKernel is set if its assembly may do more than compute.
	callsKernel bool
}

// A site is a declaration in its package.
type site struct {
	*decl
	scope *scope
}

// Load makes the graph of a test binary. Packages are by import path, and the
// one under test, with its test files, is at tested. external is its _test twin.
func (l *Loader) Load(packages map[string]Package, tested string, external Package) *Graph {
	g := &Graph{packages: map[string]*scope{}, closed: map[*decl]bool{}}
	startup := map[*scope][]site{}
	published, forEffect := map[*scope]bool{}, map[string]bool{}
	index := func(p Package) *scope {
		s := &scope{name: p.Name, named: map[string][]site{}, callsKernel: l.callsKernel(p.Assembly)}
		if published[s] = p.Published; p.Opaque {
			g.common = Any
		}
		for _, name := range p.Go {
			f := l.parse(name)
			if f == nil {
				g.common = Any
				continue
			}
			for _, imp := range f.imports {
				forEffect[imp.path] = forEffect[imp.path] || imp.alias == "_" && !p.Published
			}
			for _, d := range f.decls {
				for _, declared := range d.names {
					s.named[declared] = append(s.named[declared], site{d, s})
				}
				if d.startup {
					startup[s] = append(startup[s], site{d, s})
				}
			}
		}
		return s
	}
	for importPath, p := range packages {
		g.packages[importPath] = index(p)
	}
	g.roots = []*scope{g.packages[tested], index(external)}
	for importPath, s := range g.packages {
		// It registers code, such as a database driver, that the benchmark calls without naming it.
		published[s] = published[s] && !forEffect[importPath]
	}
	ours, theirs := g.rootsNamed("TestMain"), []site(nil)
	for s, sites := range startup {
		if published[s] {
			theirs = append(theirs, sites...)
		} else {
			ours = append(ours, sites...)
		}
	}
	if g.common == Any || g.leadsOut(ours) {
		g.common = Any
	} else if g.leadsOut(theirs) {
		g.common = AtStart
	}
	return g
}

// Access says whether a Benchmark function may open a file or start a program.
func (g *Graph) Access(benchmark string) Access {
	if g.common != Any && g.leadsOut(g.rootsNamed(benchmark)) {
		return Any
	}
	return g.common
}

func (g *Graph) rootsNamed(name string) (sites []site) {
	for _, s := range g.roots {
		sites = append(sites, s.named[name]...)
	}
	return sites
}

func (g *Graph) leadsOut(pending []site) (out bool) {
	seen := map[*decl]bool{}
	follow := func(importPath, name string) {
		if s := g.packages[importPath]; s != nil {
			pending = append(pending, s.named[name]...)
		}
		out = out || leadsOutside(importPath, name)
	}
	for len(pending) > 0 && !out {
		at := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; seen[at.decl] || g.closed[at.decl] {
			continue
		}
		seen[at.decl] = true
		out = at.bodiless && at.scope.callsKernel
		imports := g.importsOf(at.file)
		for _, m := range at.mentions {
			// A local name may hide a package-level one or an import. Both are followed.
			pending = append(pending, at.scope.named[m.name]...)
			for _, importPath := range imports[m.name] {
				follow(importPath, m.member)
			}
			for _, importPath := range imports["."] {
				follow(importPath, m.name)
			}
		}
		for _, name := range at.names {
			if target, ok := at.file.linked[name]; ok {
				follow(target.name, target.member)
			}
		}
	}
	if !out {
		for d := range seen {
			g.closed[d] = true
		}
	}
	return out
}

var majorVersion = regexp.MustCompile(`/v\d+$`)

// importsOf returns a file's imports by the names that it calls them.
func (g *Graph) importsOf(f *file) map[string][]string {
	imports := make(map[string][]string, len(f.imports))
	for _, imp := range f.imports {
		name := imp.alias
		if s := g.packages[imp.path]; name == "" && s != nil {
			name = s.name
		} else if name == "" {
			name = path.Base(majorVersion.ReplaceAllString(imp.path, ""))
		}
		imports[name] = append(imports[name], imp.path)
	}
	return imports
}
