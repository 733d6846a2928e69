package callgraph

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/benchrun/benchrun/internal/source/benchcode"
)

type file struct {
	imports []importSpec
	decls   []*decl
	// linked has the targets of go:linkname, by local name.
	linked map[string]mention
}

type importSpec struct{ alias, path string }

// A decl is a function, a method, or one type, variable or constant specification.
type decl struct {
	file *file
	// names are those that reach it: its own, or for a method its type's.
	names    []string
	mentions []mention
	// startup marks what runs before main, and bodiless a function that is written elsewhere.
	startup, bodiless bool
}

// A mention is name, or name.member.
type mention struct{ name, member string }

// parse returns nil for a file that cannot be read.
func (l *Loader) parse(name string) *file {
	once, _ := l.files.LoadOrStore(name, sync.OnceValue(func() *file { return parseFile(name) }))
	return once.(func() *file)()
}

var linkname = regexp.MustCompile(`(?m)^//go:linkname\s+(\S+)\s+((?:\S*/)?[^.\s]+)\.\(?\*?(\w+)`)

func parseFile(name string) *file {
	src, err := os.ReadFile(name)
	if err != nil {
		return nil
	}
	syntax, err := parser.ParseFile(token.NewFileSet(), name, src, parser.SkipObjectResolution)
	if err != nil {
		return nil
	}
	f := &file{linked: map[string]mention{}}
	for _, spec := range syntax.Imports {
		imp := importSpec{}
		if imp.path, _ = strconv.Unquote(spec.Path.Value); spec.Name != nil {
			imp.alias = spec.Name.Name
		}
		if f.imports = append(f.imports, imp); imp.path == "unsafe" { // which go:linkname needs
			for _, m := range linkname.FindAllSubmatch(src, -1) {
				f.linked[string(m[1])] = mention{strings.ReplaceAll(string(m[2]), "%2e", "."), string(m[3])}
			}
		}
	}
	for _, node := range syntax.Decls {
		switch n := node.(type) {
		case *ast.FuncDecl:
			d := f.add(n)
			d.bodiless = n.Body == nil
			if n.Recv != nil && len(n.Recv.List) > 0 {
				d.names = []string{benchcode.RootName(n.Recv.List[0].Type)}
			} else {
				// The body of a linked function may be another package's to call.
				_, linked := f.linked[n.Name.Name]
				d.names, d.startup = []string{n.Name.Name}, n.Name.Name == "init" || linked && n.Body != nil
			}
		case *ast.GenDecl:
			for _, spec := range n.Specs {
				d := f.add(spec)
				value, ok := spec.(*ast.ValueSpec)
				d.names = benchcode.DeclaredNames(spec)
				if n.Tok == token.CONST && ok && value.Type == nil && value.Values == nil {
					d.mentions = f.decls[max(0, len(f.decls)-2)].mentions // it repeats the line before
				} else if n.Tok == token.VAR && ok {
					f.addCalls(value)
				}
			}
		}
	}
	return f
}

// addCalls adds the calls that a variable's initialiser makes. The rest of its value matters only to code that names it.
func (f *file) addCalls(value *ast.ValueSpec) {
	ast.Inspect(value, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.FuncLit:
			return false
		case *ast.CallExpr:
			switch callee := ast.Unparen(n.Fun).(type) {
			case *ast.ArrayType, *ast.StarExpr: // a conversion
				return true
			case *ast.Ident:
				if callee.Name == "make" || callee.Name == "new" {
					return true
				}
			}
			f.add(n).startup = true
			return false
		}
		return true
	})
}

func (f *file) add(node ast.Node) *decl {
	mentions := map[mention]bool{}
	var visit func(ast.Node) bool
	visit = func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.Ident:
			mentions[mention{name: n.Name}] = true
		case *ast.SelectorExpr:
			if x, ok := n.X.(*ast.Ident); ok {
				mentions[mention{x.Name, n.Sel.Name}] = true
			} else {
				ast.Inspect(n.X, visit)
			}
			return false
		case *ast.CallExpr:
			// A file that is opened only for writing tells nothing of what it held.
			if len(n.Args) == 3 && types.ExprString(n.Fun) == "os.OpenFile" && strings.Contains(types.ExprString(n.Args[1]), "os.O_WRONLY") {
				for _, arg := range n.Args {
					ast.Inspect(arg, visit)
				}
				return false
			}
		case *ast.Field:
			ast.Inspect(n.Type, visit)
			return false
		case *ast.FuncDecl:
			// A method's own name is no mention of a function of that name.
			ast.Inspect(n.Type, visit)
			if n.Body != nil {
				ast.Inspect(n.Body, visit)
			}
			return false
		}
		return true
	}
	ast.Inspect(node, visit)
	d := &decl{file: f, mentions: slices.Collect(maps.Keys(mentions))}
	f.decls = append(f.decls, d)
	return d
}

// kernelCall matches the instructions that enter the kernel, and jumps to another package.
var kernelCall = regexp.MustCompile(`\b(SYSCALL|SYSENTER|SVC|SWI|ECALL|INT)\b|\b(CALL|JMP|BL?)\s+[\w∕]+·|#include\s+"[^"]*/`)

// callsKernel reports whether assembly may do more than compute.
func (l *Loader) callsKernel(files []string) bool {
	return slices.ContainsFunc(files, func(name string) bool {
		once, _ := l.assembly.LoadOrStore(name, sync.OnceValue(func() bool {
			text, err := os.ReadFile(name)
			return err != nil || kernelCall.Match(text)
		}))
		return once.(func() bool)()
	})
}
