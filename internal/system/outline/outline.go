// Package outline says where the declarations, function bodies and loops of a Go file are,
// and makes a copy of the file that counts how often each of them runs.
package outline

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"regexp"
	"slices"
	"strings"
)

// A File is empty if it cannot be read, and has only lines if it is not Go.
type File struct {
	Lines []string
	// Declarations and Blocks are in the order of the file. A file with cgo
	// or line directives has no blocks, since the compiler would place them elsewhere.
	Declarations []Declaration
	Blocks       []Block

	text []byte
	// imports is the offset at which an import may go.
	imports int
}

// A Declaration is a function or variable, with the closures in it. Their
// compiled names change with numbering, inlining and type arguments; its name does not.
type Declaration struct {
	// Name is spelt as the runtime would: F, T.M or (*T).M.
	Name        string
	First, Last int
}

// A Block is the body of a function, a closure or a loop.
type Block struct {
	First, Last int
	Loop        bool
	// inside is the offset just after its brace.
	inside int
}

// Read reads the file at path.
func Read(path string) *File {
	text, err := os.ReadFile(path)
	if err != nil {
		return &File{}
	}
	return Parse(text)
}

// Parse outlines a file's text.
func Parse(text []byte) *File {
	f := &File{text: text, Lines: strings.Split(string(text), "\n")}
	positions := token.NewFileSet()
	syntax, err := parser.ParseFile(positions, "", text, parser.SkipObjectResolution)
	line := func(pos token.Pos) int { return positions.PositionFor(pos, false).Line }
	var blocks []Block
	ast.Inspect(syntax, func(node ast.Node) bool {
		var body *ast.BlockStmt
		loop := false
		switch n := node.(type) {
		case *ast.FuncDecl:
			body = n.Body
		case *ast.FuncLit:
			body = n.Body
		case *ast.ForStmt:
			body, loop = n.Body, true
		case *ast.RangeStmt:
			body, loop = n.Body, true
		}
		if body != nil {
			blocks = append(blocks, Block{line(node.Pos()), line(node.End()), loop, positions.PositionFor(body.Lbrace, false).Offset + 1})
		}
		return true
	})
	ast.Inspect(syntax, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.FuncDecl:
			f.Declarations = append(f.Declarations, Declaration{runtimeName(n), line(n.Pos()), line(n.End())})
		case *ast.ValueSpec:
			// The runtime knows a function that a variable holds only as init.func1.
			f.Declarations = append(f.Declarations, Declaration{n.Names[0].Name, line(n.Pos()), line(n.End())})
		default:
			return true
		}
		return false
	})
	usesC := slices.ContainsFunc(syntax.Imports, func(spec *ast.ImportSpec) bool { return spec.Path.Value == `"C"` })
	if err == nil && !usesC && !bytes.Contains(text, []byte("//line ")) && !bytes.Contains(text, []byte("/*line ")) {
		f.Blocks, f.imports = blocks, positions.PositionFor(syntax.Name.End(), false).Offset
	}
	return f
}

func runtimeName(fn *ast.FuncDecl) string {
	if fn.Recv.NumFields() == 0 {
		return fn.Name.Name
	}
	receiver, _, _ := strings.Cut(types.ExprString(fn.Recv.List[0].Type), "[")
	if strings.HasPrefix(receiver, "*") {
		receiver = "(" + receiver + ")"
	}
	return receiver + "." + fn.Name.Name
}

var innermostBrackets = regexp.MustCompile(`\[[^][]*\]`)

// WithoutTypeArguments turns a compiled name such as (*T[int]).M[[]byte] into that of its declaration, (*T).M.
func WithoutTypeArguments(name string) string {
	for innermostBrackets.MatchString(name) {
		name = innermostBrackets.ReplaceAllString(name, "")
	}
	return name
}

// Text returns a line without its indentation, or "".
func (f *File) Text(line int) string {
	if line < 1 || line > len(f.Lines) {
		return ""
	}
	return strings.TrimSpace(f.Lines[line-1])
}

// DeclarationAt returns the declaration that holds a line.
func (f *File) DeclarationAt(line int) (Declaration, bool) {
	i, _ := slices.BinarySearchFunc(f.Declarations, line, func(d Declaration, line int) int { return d.Last - line })
	if i < len(f.Declarations) && f.Declarations[i].First <= line {
		return f.Declarations[i], true
	}
	return Declaration{}, false
}

// FunctionAt returns the function or closure that starts on a line, and then the blocks inside it.
func (f *File) FunctionAt(line int) []Block {
	first, _ := slices.BinarySearchFunc(f.Blocks, line, func(b Block, line int) int { return b.First - line })
	end, last := first, 0
	for ; end < len(f.Blocks) && f.Blocks[end].First <= max(line, last); end++ {
		if b := f.Blocks[end]; b.First == line && !b.Loop {
			last = max(last, b.Last)
		}
	}
	if last == 0 {
		return nil
	}
	return f.Blocks[first:end]
}
