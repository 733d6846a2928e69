package benchcode

import (
	"go/ast"
	"go/token"
	"slices"
)

// link works out what each declaration refers to, once all are declared.
func (p *Package) link(dir string) {
	for _, f := range p.files {
		for _, d := range f.decls {
			p.declareMethod(f, d)
		}
	}
	product := p.productNames(dir)
	referenced := map[*decl]bool{}
	for _, f := range p.files {
		p.nameImports(f)
		for _, d := range f.decls {
			d.imports = p.importsUsed(f, d, product)
			d.sum = f.fingerprint(d)
			d.reaches = slices.DeleteFunc(p.references(f, d), func(other *decl) bool { return other == d })
			for _, other := range d.reaches {
				referenced[other] = true
			}
		}
	}
	for _, f := range p.files {
		for _, d := range f.decls {
			p.placeInitialiser(d, referenced[d])
		}
	}
}

// declareMethod makes a method reachable. One on a test type goes with its
// type. One that a test file adds to a product type goes with a mention of its
// name and, if it could serve another package's interface, of that type.
func (p *Package) declareMethod(f *file, d *decl) {
	fn, ok := d.node.(*ast.FuncDecl)
	if !ok || fn.Recv == nil || len(fn.Recv.List) == 0 {
		return
	}
	receiver := firstIdent(fn.Recv.List[0].Type)
	if receiver == nil {
		return
	}
	owner := symbol{f.external, receiver.Name}
	isTestType := len(p.named[owner]) > 0 && p.named[owner][0].keyword == token.TYPE
	if isTestType || fn.Name.IsExported() {
		p.define(owner, d)
	}
	if !isTestType {
		p.define(symbol{name: "." + fn.Name.Name}, d)
	}
}

func (p *Package) references(f *file, d *decl) (found []*decl) {
	seesInternal := f.external && f.hasDotImport()
	for name := range d.mentions.names {
		found = append(found, p.named[symbol{f.external, name}]...)
		if seesInternal && token.IsExported(name) {
			found = append(found, p.named[symbol{name: name}]...)
		}
	}
	for member := range d.mentions.members {
		found = append(found, p.named[symbol{name: "." + member}]...)
	}
	for q := range d.mentions.qualified {
		if f.external && (q.qualifier == p.name || f.hasAlias(q.qualifier)) {
			found = append(found, p.named[symbol{name: q.name}]...)
		}
	}
	return found
}

// placeInitialiser decides which benchmarks a variable's initialiser can affect
// without their naming it. Counting every one would tie each benchmark to the
// tables of unrelated tests.
func (p *Package) placeInitialiser(d *decl, referenced bool) {
	spec, ok := d.node.(*ast.ValueSpec)
	if !ok || d.keyword != token.VAR || !slices.ContainsFunc(spec.Values, callsAtOnce) {
		return
	}
	isAssertion := spec.Type != nil && len(DeclaredNames(spec)) == 0
	forEffect := !referenced && !isAssertion
	for other := range closure([]*decl{d}, nil) {
		forEffect = forEffect || other.mentions.writes
		if other != d && other.keyword == token.VAR {
			p.readers[other] = append(p.readers[other], d)
		}
	}
	if forEffect {
		p.startup = append(p.startup, d)
	}
}

// callsAtOnce reports whether evaluating expr may call a function.
func callsAtOnce(expr ast.Expr) (calls bool) {
	ast.Inspect(expr, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.FuncLit:
			return false
		case *ast.CallExpr:
			switch ast.Unparen(n.Fun).(type) {
			case *ast.ArrayType, *ast.StarExpr: // a conversion
			default:
				calls = true
			}
		}
		return !calls
	})
	return calls
}

// reached returns the declarations that make up the given benchmarks.
func (p *Package) reached(benchmarks ...string) map[*decl]bool {
	roots := slices.Clone(p.startup)
	for _, name := range benchmarks {
		roots = append(roots, p.benchmarks[name]...)
	}
	return closure(roots, p.readers)
}

// closure follows references, and the extra edges, from the pending declarations.
func closure(pending []*decl, extra map[*decl][]*decl) map[*decl]bool {
	seen := map[*decl]bool{}
	for len(pending) > 0 {
		d := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if !seen[d] {
			seen[d] = true
			pending = append(append(pending, d.reaches...), extra[d]...)
		}
	}
	return seen
}
