// Package benchcode finds the benchmark itself: the _test.go declarations that
// a Benchmark function reaches, and testdata. It tells whether two sides have
// the same benchmark, and ports one side's to the other.
//
// It reads syntax only, so it needs no build. Where syntax leaves a doubt, a
// declaration counts as reached.
package benchcode

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Package is the test code of one folder, its external test package included.
// It does not refer to the folder after Load, and is safe for concurrent use.
type Package struct {
	name       string // without _test
	files      []*file
	named      map[symbol][]*decl
	benchmarks map[string][]*decl // a package and its _test twin may share a name
	startup    []*decl            // TestMain, init, and initialisers run for their effect
	readers    map[*decl][]*decl  // for a variable, the initialisers that could alter it
}

// A symbol is a package-level name, or with a leading dot a method's name.
type symbol struct {
	external bool
	name     string
}

type file struct {
	name     string
	src      []byte
	syntax   *ast.File
	external bool
	imports  []*importSpec
	decls    []*decl
	settings []string // blank imports and go:debug lines, which affect the whole binary
}

// A span is a range of bytes in a file. It starts where the previous
// declaration ended, so that it holds its own comments and directives.
type span struct{ start, end int }

// A decl is the least that can be kept or dropped: a function, a method, one
// type, variable or constant specification, or a group counted by iota.
type decl struct {
	span
	node     ast.Node
	keyword  token.Token
	mentions mentions
	reaches  []*decl
	imports  []*importSpec
	sum      string
}

// Load parses the named _test.go files of dir.
func Load(dir string, testFiles []string) (*Package, error) {
	p := &Package{named: map[symbol][]*decl{}, benchmarks: map[string][]*decl{}, readers: map[*decl][]*decl{}}
	for _, name := range testFiles {
		path := filepath.Join(dir, name)
		src, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		syntax, err := parser.ParseFile(token.NewFileSet(), path, src, parser.ParseComments)
		if err != nil {
			return nil, err
		}
		f := &file{name: filepath.Base(name), src: src, syntax: syntax}
		p.name, f.external = strings.CutSuffix(syntax.Name.Name, "_test")
		f.split()
		p.files = append(p.files, f)
		for _, d := range f.decls {
			p.declare(f, d)
		}
	}
	p.link(dir)
	return p, nil
}

func (f *file) offset(pos token.Pos) int { return int(pos - f.syntax.FileStart) }

// split cuts the file into imports and declarations.
func (f *file) split() {
	cursor := 0
	upTo := func(pos token.Pos) span {
		s := span{cursor, f.offset(pos)}
		rest := f.src[s.end:]
		if i := slices.IndexFunc(rest, func(b byte) bool { return b != ' ' && b != '\t' }); i >= 0 && rest[i] == ';' {
			s.end += i + 1
		}
		cursor = s.end
		return s
	}
	add := func(keyword token.Token, node ast.Node) {
		s := upTo(node.End())
		if spec, ok := node.(*ast.ImportSpec); ok {
			f.addImport(spec, s)
		} else {
			f.decls = append(f.decls, &decl{span: s, node: node, keyword: keyword, mentions: f.mentionsIn(node)})
		}
	}
	f.settings = f.directives(upTo(f.syntax.Name.End()), "//go:debug ")
	for _, node := range f.syntax.Decls {
		group, ok := node.(*ast.GenDecl)
		switch {
		case !ok:
			add(token.FUNC, node)
		case !group.Lparen.IsValid():
			add(group.Tok, group.Specs[0])
		case f.countsByPosition(group):
			add(group.Tok, group)
		default:
			upTo(group.Lparen + 1)
			for _, spec := range group.Specs {
				add(group.Tok, spec)
			}
			upTo(group.End())
		}
	}
}

// countsByPosition reports whether a constant's value depends on its neighbours.
func (f *file) countsByPosition(group *ast.GenDecl) bool {
	return group.Tok == token.CONST && slices.ContainsFunc(group.Specs, func(spec ast.Spec) bool {
		value, ok := spec.(*ast.ValueSpec)
		return ok && (len(value.Values) == 0 || f.mentionsIn(spec).names["iota"])
	})
}

func (p *Package) declare(f *file, d *decl) {
	names := DeclaredNames(d.node)
	if fn, ok := d.node.(*ast.FuncDecl); ok {
		name := fn.Name.Name
		switch {
		case fn.Recv != nil:
			return // declareMethod waits until every type is known
		case name == "init" || name == "TestMain":
			p.startup = append(p.startup, d)
		case isBenchmark(name):
			p.benchmarks[name] = append(p.benchmarks[name], d)
		}
	}
	for _, name := range names {
		p.define(symbol{f.external, name}, d)
	}
}

func (p *Package) define(s symbol, d *decl) { p.named[s] = append(p.named[s], d) }

// DeclaredNames returns the package-level names that a declaration binds.
func DeclaredNames(node ast.Node) (names []string) {
	switch n := node.(type) {
	case *ast.FuncDecl:
		if n.Recv == nil {
			names = append(names, n.Name.Name)
		}
	case *ast.TypeSpec:
		names = append(names, n.Name.Name)
	case *ast.ValueSpec:
		for _, name := range n.Names {
			names = append(names, name.Name)
		}
	case *ast.GenDecl:
		for _, spec := range n.Specs {
			names = append(names, DeclaredNames(spec)...)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "_" })
}
