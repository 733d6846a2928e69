package hotspot

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/benchrun/benchrun/internal/system/outline"
)

// declaration is a function with the closures in it, as package outline has it, and its file.
type declaration struct {
	name, file  string
	first, last int
}

// key is the same on both sides, even if the function moved to another file.
func (d declaration) key() string { return path.Dir(d.file) + " " + d.name }

// isBenchmark reports whether d is the benchmark itself rather than code that it calls.
func (d declaration) isBenchmark() bool { return isBenchmark(d.file, "."+d.name) }

func isBenchmark(file, function string) bool {
	return strings.HasSuffix(file, "_test.go") && strings.Contains(function, ".Benchmark")
}

func (t *tree) source(file string) *outline.File {
	if t.files[file] == nil {
		t.files[file] = outline.Read(filepath.Join(t.root, filepath.FromSlash(file)))
	}
	return t.files[file]
}

func declared(file string, d outline.Declaration) declaration {
	return declaration{d.Name, file, d.First, d.Last}
}

// declarationAt returns the function around a line.
func (t *tree) declarationAt(file string, line int) (declaration, bool) {
	d, ok := t.source(file).DeclarationAt(line)
	return declared(file, d), ok
}

// declarationOf returns the function around f, or else one made of f alone.
func (t *tree) declarationOf(f *frame) declaration {
	if d, ok := t.declarationAt(f.file, f.line); ok {
		return d
	}
	// A generic function's frame may carry the line of another file's function that was inlined into it.
	name := strings.TrimPrefix(outline.WithoutTypeArguments(f.function), packageOf(f.function)+".")
	if d, ok := t.find(declaration{name: name, file: f.file}); ok {
		return d
	}
	return declaration{f.function, f.file, f.line, f.line}
}

// fullName is d's name with its import path. f is a frame in d.
func (t *tree) fullName(d declaration, f *frame) string {
	if d.name == f.function {
		return d.name
	}
	return cmp.Or(t.packages[d.file], packageOf(f.function)) + "." + d.name
}

// find looks in the same file for another side's function.
func (t *tree) find(d declaration) (declaration, bool) {
	for _, own := range t.source(d.file).Declarations {
		if own.Name == d.name {
			return declared(d.file, own), true
		}
	}
	return declaration{}, false
}

// body is the set of a function's lines that say something, less its name.
func (t *tree) body(d declaration) map[string]bool {
	lines := map[string]bool{}
	for line := d.first; line <= d.last; line++ {
		text := t.source(d.file).Text(line)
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
		known[old.Text(i)] = true
	}
	expected := d.first + line - from.first
	distance := func(i int) int { return max(i-expected, expected-i) }
	var same, fresh []int
	for i := d.first; i <= d.last; i++ {
		switch text := t.source(d.file).Text(i); {
		case text == old.Text(line):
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
