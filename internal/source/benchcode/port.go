package benchcode

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// Moves say what packages are called on the receiving side, where that differs.
type Moves struct {
	// Name is the tested package's.
	Name string
	// Imports are by the owner's import paths.
	Imports map[string]Import
}

// An Import is a package's path on the receiving side, and its name on the owner's.
type Import struct{ Path, Name string }

// Port replaces the _test.go files in toDir with from's, cut down to what the
// benchmarks reach, so that an unrelated test cannot break the build. Build
// constraints and line numbers stay. toDir must lie in a private copy.
//
// What is cut may have held memory at start-up, so port to both sides.
func Port(from *Package, benchmarks []string, toDir string, moves Moves) error {
	for _, name := range benchmarks {
		if len(from.benchmarks[name]) == 0 {
			return fmt.Errorf("package %s has no function %s to port", from.name, name)
		}
	}
	entries, err := os.ReadDir(toDir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if !entry.IsDir() && isTestFile(entry.Name()) {
			if err := os.Remove(filepath.Join(toDir, entry.Name())); err != nil {
				return err
			}
		}
	}
	keep := from.reached(benchmarks...)
	for _, f := range from.files {
		if len(f.settings) > 0 || slices.ContainsFunc(f.decls, func(d *decl) bool { return keep[d] }) {
			if err := os.WriteFile(filepath.Join(toDir, f.name), f.pruned(keep, moves), 0o644); err != nil {
				return err
			}
		}
	}
	return nil
}

// pruned returns the file with blank lines in place of all that is not kept.
func (f *file) pruned(keep map[*decl]bool, moves Moves) []byte {
	used := map[*importSpec]bool{}
	for _, d := range f.decls {
		for _, imp := range d.imports {
			used[imp] = used[imp] || keep[d]
		}
	}
	var out bytes.Buffer
	copied := 0
	replace := func(s span, text string) {
		out.Write(f.src[copied:s.start])
		out.Write(bytes.Repeat([]byte("\n"), bytes.Count(f.src[s.start:s.end], []byte("\n"))))
		out.WriteString(text)
		copied = s.end
	}
	if name := moves.Name; name != "" {
		if f.external {
			name += "_test"
		}
		replace(span{f.offset(f.syntax.Name.Pos()), f.offset(f.syntax.Name.End())}, name)
	}
	for _, imp := range f.imports {
		switch to, moved := moves.Imports[imp.path]; {
		case moved && (used[imp] || imp.alias == "_"):
			replace(span{f.offset(imp.syntax.Pos()), f.offset(imp.syntax.End())}, cmp.Or(imp.alias, to.Name)+" "+strconv.Quote(to.Path))
		case used[imp] || imp.alias == "_":
		case imp.enablesDirective():
			replace(span{f.offset(imp.syntax.Pos()), f.offset(imp.syntax.Path.Pos())}, "_ ")
		default:
			replace(imp.span, "")
		}
	}
	for _, d := range f.decls {
		if !keep[d] {
			replace(d.span, "")
		}
	}
	out.Write(f.src[copied:])
	return out.Bytes()
}
