package benchcode

import (
	"go/ast"
	"go/token"
	"regexp"
)

// setter matches the usual names of functions that change global state, for
// those whose code is not in a test file and so cannot be read.
var setter = regexp.MustCompile(`^(?i:set|setenv|setup|reset|register|enable|disable|init|seed|store|configure|gomaxprocs)([A-Z_]|$)`)

// mentions is what a declaration says about things outside itself.
type mentions struct {
	names     map[string]bool // identifiers that are not local; false if only ever a key in a literal
	members   map[string]bool // what follows a dot, and the methods of interfaces
	qualified map[qualifiedName]bool
	writes    bool // it assigns to something that is not local, or calls a setter
}

// A qualifiedName is x.Name where x is not local, and so may be an import.
type qualifiedName struct{ qualifier, name string }

func (f *file) mentionsIn(node ast.Node) mentions {
	m := mentions{names: map[string]bool{}, members: map[string]bool{}, qualified: map[qualifiedName]bool{}}
	var visit func(ast.Node) bool
	visit = func(node ast.Node) bool {
		m.writes = m.writes || f.isWrite(node)
		switch n := node.(type) {
		case *ast.Ident:
			if !f.isLocal(n) {
				m.names[n.Name] = true
			}
		case *ast.FuncDecl:
			// A method's own name is no reference to a function of that name.
			if n.Recv != nil {
				ast.Inspect(n.Recv, visit)
			}
			ast.Inspect(n.Type, visit)
			if n.Body != nil {
				ast.Inspect(n.Body, visit)
			}
			return false
		case *ast.SelectorExpr:
			m.members[n.Sel.Name] = true
			if x, ok := n.X.(*ast.Ident); ok && !f.isLocal(x) && n.Sel.IsExported() {
				m.qualified[qualifiedName{x.Name, n.Sel.Name}] = true
			}
			ast.Inspect(n.X, visit)
			return false
		case *ast.InterfaceType:
			for _, method := range n.Methods.List {
				for _, name := range method.Names {
					m.members[name.Name] = true
				}
			}
		case *ast.KeyValueExpr:
			// Syntax cannot tell a struct's field from a constant used as a map's key.
			if key, ok := n.Key.(*ast.Ident); ok && !f.isLocal(key) {
				if _, seen := m.names[key.Name]; !seen {
					m.names[key.Name] = false
				}
				ast.Inspect(n.Value, visit)
				return false
			}
		}
		return true
	}
	ast.Inspect(node, visit)
	return m
}

// isLocal reports whether id is bound inside a declaration. The parser's
// resolution is deprecated because it cannot tell fields from keys, which
// mentionsIn allows for.
func (f *file) isLocal(id *ast.Ident) bool {
	return id.Obj != nil && id.Obj != f.syntax.Scope.Lookup(id.Name) //nolint:staticcheck // see above
}

func (f *file) isWrite(node ast.Node) bool {
	var targets []ast.Expr
	switch n := node.(type) {
	case *ast.AssignStmt:
		targets = n.Lhs
	case *ast.IncDecStmt:
		targets = []ast.Expr{n.X}
	case *ast.UnaryExpr:
		if n.Op == token.AND {
			targets = []ast.Expr{n.X}
		}
	case *ast.CallExpr:
		if setter.MatchString(lastName(n.Fun)) {
			targets = []ast.Expr{n.Fun}
		}
	}
	for _, target := range targets {
		if id := firstIdent(target); id != nil && id.Name != "_" && !f.isLocal(id) {
			return true
		}
	}
	return false
}

// firstIdent returns the x of (*x.f)[i], or the T of a receiver *T[K].
func firstIdent(expr ast.Expr) *ast.Ident {
	for {
		switch e := ast.Unparen(expr).(type) {
		case *ast.Ident:
			return e
		case *ast.SelectorExpr:
			expr = e.X
		case *ast.StarExpr:
			expr = e.X
		case *ast.IndexExpr:
			expr = e.X
		case *ast.IndexListExpr:
			expr = e.X
		default:
			return nil
		}
	}
}

func lastName(expr ast.Expr) string {
	switch e := expr.(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		return e.Sel.Name
	}
	return ""
}

// RootName returns the name of a receiver's type, or "" for one that does not compile.
func RootName(expr ast.Expr) string {
	if id := firstIdent(expr); id != nil {
		return id.Name
	}
	return ""
}
