package hotspot

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// sourceFile is one of the user's files. It is empty if it cannot be read.
type sourceFile struct {
	lines []string
	// functions are in the order of the file.
	functions []declaration
}

// declaration is a function with the closures in it. Their compiled names
// change with numbering, inlining and type arguments; its name does not.
type declaration struct {
	// name is spelt as the runtime would: F, T.M or (*T).M.
	name, file  string
	first, last int
}

// key is the same on both sides, even if the function moved to another file.
func (d declaration) key() string { return path.Dir(d.file) + " " + d.name }

// isBenchmark reports whether d is the benchmark itself rather than code that it calls.
func (d declaration) isBenchmark() bool {
	return strings.HasSuffix(d.file, "_test.go") && strings.HasPrefix(d.name, "Benchmark")
}

func (t *tree) source(file string) *sourceFile {
	if f := t.files[file]; f != nil {
		return f
	}
	f := &sourceFile{}
	t.files[file] = f
	data, err := os.ReadFile(filepath.Join(t.root, filepath.FromSlash(file)))
	if err != nil {
		return f
	}
	f.lines = strings.Split(string(data), "\n")
	positions := token.NewFileSet()
	// Assembly and templates do not parse, and still have their lines.
	syntax, _ := parser.ParseFile(positions, file, data, parser.SkipObjectResolution)
	declare := func(name string, node ast.Node) {
		f.functions = append(f.functions, declaration{name, file, positions.Position(node.Pos()).Line, positions.Position(node.End()).Line})
	}
	ast.Inspect(syntax, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.FuncDecl:
			declare(runtimeName(n), n)
		case *ast.ValueSpec:
			// The runtime knows a function that a variable holds only as init.func1.
			declare(n.Names[0].Name, n)
		default:
			return true
		}
		return false
	})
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

// text returns a line without its indentation, or "".
func (f *sourceFile) text(line int) string {
	if line < 1 || line > len(f.lines) {
		return ""
	}
	return strings.TrimSpace(f.lines[line-1])
}

// declarationOf returns the function around f, or else one made of f alone.
func (t *tree) declarationOf(f *frame) declaration {
	functions := t.source(f.file).functions
	i, _ := slices.BinarySearchFunc(functions, f.line, func(d declaration, line int) int { return d.last - line })
	if i < len(functions) && functions[i].first <= f.line {
		return functions[i]
	}
	// A generic function's frame may carry the line of another file's function that was inlined into it.
	function := typeArguments.ReplaceAllString(f.function, "")
	if i := slices.IndexFunc(functions, func(d declaration) bool { return function == packageOf(f.function)+"."+d.name }); i >= 0 {
		return functions[i]
	}
	return declaration{f.function, f.file, f.line, f.line}
}

var typeArguments = regexp.MustCompile(`\[.*\]`)

// fullName is d's name with its import path. f is a frame in d.
func (t *tree) fullName(d declaration, f *frame) string {
	if d.name == f.function {
		return d.name
	}
	return cmp.Or(t.packages[d.file], packageOf(f.function)) + "." + d.name
}

// find looks in the same file for another side's function.
func (t *tree) find(d declaration) (declaration, bool) {
	for _, own := range t.source(d.file).functions {
		if own.name == d.name {
			return own, true
		}
	}
	return declaration{}, false
}

// body is the set of a function's lines that say something, less its name.
func (t *tree) body(d declaration) map[string]bool {
	lines := map[string]bool{}
	for line := d.first; line <= d.last; line++ {
		text := t.source(d.file).text(line)
		if line == d.first {
			_, text, _ = strings.Cut(text, d.name[strings.LastIndexByte(d.name, '.')+1:])
		}
		if len(text) > 2 {
			lines[text] = true
		}
	}
	return lines
}

// counterpart finds in d, another side's version of the function from, what
// became of one of from's lines: the same text, or else the nearest new text.
func (t *tree) counterpart(d declaration, other *tree, from declaration, line int) (int, bool) {
	old := other.source(from.file)
	known := map[string]bool{}
	for i := from.first; i <= from.last; i++ {
		known[old.text(i)] = true
	}
	expected := d.first + line - from.first
	distance := func(i int) int { return max(i-expected, expected-i) }
	var same, fresh []int
	for i := d.first; i <= d.last; i++ {
		switch text := t.source(d.file).text(i); {
		case text == old.text(line):
			same = append(same, i)
		case !known[text] && text != "" && !strings.HasPrefix(text, "//"):
			fresh = append(fresh, i)
		}
	}
	for _, lines := range [][]int{same, fresh} {
		if lines != nil {
			return slices.MinFunc(lines, func(a, b int) int { return distance(a) - distance(b) }), true
		}
	}
	return 0, false
}

// likeness is the share of lines that two bodies have in common.
func likeness(a, b map[string]bool) float64 {
	common := 0
	for line := range a {
		if b[line] {
			common++
		}
	}
	return 2 * float64(common) / float64(max(1, len(a)+len(b)))
}
