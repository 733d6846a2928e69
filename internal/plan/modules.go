package plan

import (
	"cmp"
	"go/build"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/benchrun/benchrun/internal/source"
	"github.com/benchrun/benchrun/internal/source/benchcode"
	"github.com/benchrun/benchrun/internal/system/paths"
)

// A choice is why a package was listed, weakest first.
type choice int

const (
	// counterpart is listed only because another side has benchmarks there.
	counterpart choice = iota
	// leftOut lies in a module that a wildcard passes over.
	leftOut
	chosen
)

// A selection is some package patterns, for the go command in one folder.
type selection struct {
	dir      string
	patterns []string
	choice   choice
	// implied is set if the patterns are not the user's, who then need not hear that one matched nothing.
	implied bool
	// linking, if set, keeps only the packages that link code from under that folder.
	linking string
}

const everything = "./..."

// selections shares the user's patterns out among the modules that they name.
func (p *Planner) selections(c *Code) []selection {
	home, modules := moduleAbove(c.dir, c.Tree), modulesIn(c.top())
	here := selection{dir: c.dir, choice: chosen}
	var others []selection
	// addBelow covers every module under dir, but the one that the user is in.
	addBelow := func(dir string, why choice) {
		for _, module := range modules {
			if module != home && paths.Within(dir, module) {
				others = append(others, wholeModule(module, why))
			}
		}
	}
	wide := leftOut
	patterns := p.Packages
	if len(patterns) == 0 {
		patterns, wide = []string{everything}, chosen
	}
	for _, pattern := range patterns {
		stem, isTree := strings.CutSuffix(pattern, "/...")
		dir := folderOf(stem, c.dir, home, modules)
		switch owner := moduleAbove(dir, c.Tree); {
		case dir == "" || owner == home && (home != "" || !isTree || len(modules) == 0):
			if here.patterns = append(here.patterns, pattern); isTree && dir != "" {
				addBelow(dir, wide)
			}
		case isTree:
			// The go command gives this no meaning, so it has the widest.
			if addBelow(dir, chosen); owner != "" && owner != dir {
				others = append(others, selection{dir: owner, patterns: []string{filepath.Join(dir, "...")}, choice: chosen})
			}
		default:
			others = append(others, selection{dir: cmp.Or(owner, c.dir), patterns: []string{dir}, choice: chosen})
		}
		if pattern == everything {
			others = append(others, dependents(c, modules, wide)...)
		}
	}
	others = slices.DeleteFunc(others, func(s selection) bool { return s.patterns == nil || s.choice == leftOut && !p.judgesChange() })
	if here.patterns == nil {
		return others
	}
	return append([]selection{here}, others...)
}

// wholeModule selects only the folders with benchmarks, since listing the others takes most of the time.
func wholeModule(dir string, why choice) selection {
	return selection{dir: dir, patterns: benchmarkFolders(dir), choice: why, implied: true}
}

// dependents selects, in the modules elsewhere in the repository, the packages that link a module under the user's folder.
func dependents(c *Code, modules []string, why choice) (found []selection) {
	var ours []string
	for _, module := range modules {
		if paths.Within(c.dir, module) {
			ours = append(ours, modulePath(module))
		}
	}
	for _, module := range modules {
		if ours == nil || paths.Within(c.dir, module) {
			continue
		}
		text, _ := os.ReadFile(filepath.Join(module, "go.mod"))
		file, err := modfile.ParseLax("go.mod", text, nil)
		// In a workspace a module need not require what it imports.
		mayLink := c.Toolchain != nil && c.Toolchain.InWorkspace ||
			err == nil && slices.ContainsFunc(file.Require, func(r *modfile.Require) bool { return slices.Contains(ours, r.Mod.Path) })
		if mayLink {
			s := wholeModule(module, why)
			s.linking = c.dir
			found = append(found, s)
		}
	}
	return found
}

// folderOf returns the folder that a pattern names, by its path or as an import path of another module's, or "".
func folderOf(stem, start, home string, modules []string) (dir string) {
	if strings.Contains(stem, "...") || strings.HasSuffix(stem, ".go") {
		return ""
	}
	if build.IsLocalImport(filepath.ToSlash(stem)) {
		return filepath.Join(start, stem)
	}
	longest := 0
	for _, module := range modules {
		if prefix := modulePath(module); len(prefix) > longest && strings.HasPrefix(stem+"/", prefix+"/") {
			if longest, dir = len(prefix), filepath.Join(module, stem[len(prefix):]); module == home {
				dir = ""
			}
		}
	}
	return dir
}

func modulePath(dir string) string {
	text, _ := os.ReadFile(filepath.Join(dir, "go.mod")) // the go command explains a file that cannot be read
	return modfile.ModulePath(text)
}

func isModule(dir string) bool {
	info, err := os.Stat(filepath.Join(dir, "go.mod"))
	return err == nil && !info.IsDir()
}

// moduleAbove returns the folder of the module that holds dir, or "". In a tree it looks no higher than the top.
func moduleAbove(dir string, tree *source.Tree) string {
	for ; dir != "" && (tree == nil || paths.Within(tree.Root, dir)); dir = filepath.Dir(dir) {
		if isModule(dir) {
			return dir
		} else if dir == filepath.Dir(dir) {
			break
		}
	}
	return ""
}

// walkFolders visits top and the folders under it that a wildcard could match. It passes over what cannot be read.
func walkFolders(top string, visit func(dir string) (descend bool)) {
	_ = filepath.WalkDir(top, func(path string, d fs.DirEntry, _ error) error {
		if d == nil || !d.IsDir() {
			return nil
		}
		name := d.Name()
		hidden := name[0] == '.' || name[0] == '_' || name == "testdata" || name == "vendor" || name == "node_modules"
		if hidden && path != top || !visit(path) {
			return filepath.SkipDir
		}
		return nil
	})
}

func modulesIn(top string) (dirs []string) {
	walkFolders(top, func(dir string) bool {
		if isModule(dir) {
			dirs = append(dirs, dir)
		}
		return true
	})
	return dirs
}

// benchmarkFolders lists the folders of one module, from top down, whose test files declare a benchmark.
func benchmarkFolders(top string) (dirs []string) {
	walkFolders(top, func(dir string) bool {
		if dir != top && isModule(dir) {
			return false
		}
		if names, err := benchcode.Names(dir, testFilesIn(dir)); names != nil || err != nil {
			dirs = append(dirs, dir)
		}
		return true
	})
	return dirs
}

// testFilesIn lists a folder's test files, whatever their build constraints.
func testFilesIn(dir string) (names []string) {
	entries, _ := os.ReadDir(dir) // a side may lack the folder
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), "_test.go") && !entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names
}
