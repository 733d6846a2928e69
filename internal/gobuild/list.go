package gobuild

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Package is a package that a pattern matched.
type Package struct {
	ImportPath string
	Dir        string
	// Root is the folder of its module, or GOROOT/src.
	Root string
	// TestFiles are names in Dir. TestEmbeds are the full paths of what they embed.
	TestFiles  []string
	TestEmbeds []string
	// Unreadable marks test files in which the go command could not find the tests.
	Unreadable bool
	// Godebug is the default GODEBUG, which follows the main module's go line.
	Godebug string
	// Inputs are the package itself and all that its test binary links, but a standard library that cannot differ.
	Inputs    map[string]*Input
	Toolchain *Toolchain
}

// Input is one package's product code.
type Input struct {
	// Module is the module's path, and Version is empty unless it came from the module cache.
	Module, Version string
	GoVersion       string
	// Files are full paths. Those in the module cache cannot change, and are left out.
	Files []string
	// Native marks C or assembly, which may include files that go list does not know.
	Native bool
}

// listed is the part of go list's output that matters here.
type listed struct {
	ImportPath, Dir, ForTest, DefaultGODEBUG string
	Standard, DepOnly                        bool
	Module                                   *listedModule
	Error                                    *struct{ Err string }

	Deps, GoFiles, CgoFiles, CFiles, CXXFiles, HFiles, SFiles, SysoFiles, EmbedFiles []string
	TestGoFiles, XTestGoFiles, TestEmbedFiles, XTestEmbedFiles                       []string
}

type listedModule struct {
	Path, Version, Dir, GoVersion string
	Replace                       *listedModule
}

// Listing is what some patterns matched.
type Listing struct {
	// Packages have test files, and Untested have none.
	Packages, Untested []*Package
	// Unmatched has the go command's complaint about each pattern that named no package.
	Unmatched []string
}

// List finds the packages that the patterns match.
func (t *Toolchain) List(ctx context.Context, patterns []string) (*Listing, error) {
	out, err := t.run(ctx, slices.Concat([]string{"list", "-e", "-json", "-deps", "-test"}, t.flags.plain, []string{"--"}, patterns)...)
	if err != nil {
		return nil, err
	}
	listing := &Listing{}
	inputs, mains := map[string]*Input{}, map[string]*listed{}
	var roots []*listed
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		p := new(listed)
		if err := decoder.Decode(p); err != nil {
			return nil, fmt.Errorf("go list: %w", err)
		}
		path := plainPath(p.ImportPath)
		hasTests := len(p.TestGoFiles)+len(p.XTestGoFiles) > 0
		switch {
		case strings.HasSuffix(p.ImportPath, ".test") && !p.DepOnly && !hasTests && p.Dir != "":
			mains[strings.TrimSuffix(path, ".test")] = p
			continue
		case p.ForTest == "" && !p.DepOnly && (hasTests || len(p.GoFiles) > 0):
			roots = append(roots, p)
		case p.ForTest == "" && !p.DepOnly && p.Error != nil:
			listing.Unmatched = append(listing.Unmatched, p.Error.Err)
		}
		if _, seen := inputs[path]; !seen && (!p.Standard || !p.DepOnly || t.ownGoroot) && path != p.ForTest+"_test" {
			inputs[path] = t.inputOf(p)
		}
	}
	for _, p := range roots {
		pkg := &Package{
			ImportPath: p.ImportPath, Dir: p.Dir, Root: filepath.Join(t.GOROOT, "src"), Toolchain: t,
			TestFiles:  slices.Concat(p.TestGoFiles, p.XTestGoFiles),
			TestEmbeds: joinAll(p.Dir, p.TestEmbedFiles, p.XTestEmbedFiles),
			Inputs:     map[string]*Input{p.ImportPath: inputs[p.ImportPath]},
		}
		if p.Module != nil {
			pkg.Root = p.Module.Dir
		} else if !p.Standard {
			pkg.Root = p.Dir
		}
		if main := mains[p.ImportPath]; main != nil {
			pkg.Godebug, pkg.Unreadable, p = main.DefaultGODEBUG, main.Error != nil, main
		}
		for _, dep := range p.Deps {
			if input := inputs[plainPath(dep)]; input != nil {
				pkg.Inputs[plainPath(dep)] = input
			}
		}
		if len(pkg.TestFiles) > 0 {
			listing.Packages = append(listing.Packages, pkg)
		} else {
			listing.Untested = append(listing.Untested, pkg)
		}
	}
	slices.SortFunc(listing.Packages, func(a, b *Package) int { return strings.Compare(a.ImportPath, b.ImportPath) })
	return listing, nil
}

// plainPath drops the " [p.test]" that marks a package recompiled for a test.
func plainPath(importPath string) string {
	path, _, _ := strings.Cut(importPath, " ")
	return path
}

func (t *Toolchain) inputOf(p *listed) *Input {
	in := &Input{Native: len(p.CgoFiles)+len(p.SFiles) > 0}
	if m := p.Module; m != nil {
		in.Module, in.Version, in.GoVersion = m.Path, m.Version, m.GoVersion
		if m.Replace != nil {
			in.Version = m.Replace.Version
			if in.Version != "" && m.Replace.Path != m.Path {
				in.Version = m.Replace.Path + "@" + in.Version
			}
		}
	}
	if !within(t.modCache, p.Dir) {
		in.Files = joinAll(p.Dir, p.GoFiles, p.CgoFiles, p.CFiles, p.CXXFiles, p.HFiles, p.SFiles, p.SysoFiles, p.EmbedFiles)
	}
	return in
}

func joinAll(dir string, lists ...[]string) []string {
	paths := slices.Concat(lists...)
	for i, name := range paths {
		paths[i] = filepath.Join(dir, filepath.FromSlash(name))
	}
	return paths
}

// ModulesBelow returns the folders of the modules under the toolchain's own, which ./... passes over.
func (t *Toolchain) ModulesBelow() []string {
	var dirs []string
	_ = filepath.WalkDir(t.Dir, func(path string, d fs.DirEntry, err error) error {
		if err != nil || !d.IsDir() {
			return nil //nolint:nilerr // an unreadable folder holds no module that we could build
		}
		name := d.Name()
		if path != t.Dir && (name[0] == '.' || name[0] == '_' || name == "testdata" || name == "vendor" || name == "node_modules") {
			return filepath.SkipDir
		}
		if _, err := os.Stat(filepath.Join(path, "go.mod")); err == nil && path != t.Dir {
			dirs = append(dirs, path)
		}
		return nil
	})
	return dirs
}

// TestSources returns the full paths of the test files and of what they embed.
func (p *Package) TestSources() []string { return append(joinAll(p.Dir, p.TestFiles), p.TestEmbeds...) }
