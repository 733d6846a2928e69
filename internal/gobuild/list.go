package gobuild

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
)

// Package is a package that a pattern matched.
type Package struct {
	ImportPath string
	Dir, Name  string
	// Root is the folder of its module, or GOROOT/src.
	Root string
	// TestFiles are names in Dir. TestEmbeds are the full paths of what they embed.
	TestFiles  []string
	TestEmbeds []string
	// internal is how many of TestFiles are in the package itself.
	internal int
	// Unresolved marks a package with an import that the go command could not find.
	Unresolved bool
	// Unreadable marks test files in which the go command could not find the tests.
	Unreadable bool
	// Godebug is the default GODEBUG, which follows the main module's go line.
	Godebug string
	// Inputs are the package itself and all that its test binary links, but a standard library that cannot differ.
	Inputs map[string]*Input
	// Linked names every package of its test binary, as the go command does when it compiles them.
	Linked    []string
	Toolchain *Toolchain
}

// listed is the part of go list's output that matters here.
type listed struct {
	ImportPath, Dir, Name, ForTest, DefaultGODEBUG string
	Standard, DepOnly                              bool
	Module                                         *listedModule
	Error                                          *struct{ Err string }

	Deps, GoFiles, CgoFiles, CFiles, CXXFiles, HFiles, SFiles, SysoFiles, EmbedFiles []string
	MFiles, FFiles, SwigFiles, SwigCXXFiles                                          []string
	TestGoFiles, XTestGoFiles, TestEmbedFiles, XTestEmbedFiles                       []string
}

// listedFields asks for no more, which spares the go command most of its work.
var listedFields = func() string {
	var names []string
	for field := range reflect.TypeFor[listed]().Fields() {
		names = append(names, field.Name)
	}
	return strings.Join(names, ",")
}()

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
	overlay, err := t.overlayFlag()
	if err != nil {
		return nil, err
	}
	out, err := t.run(ctx, slices.Concat([]string{"list", "-e", "-json=" + listedFields, "-deps", "-test", overlay}, t.flags.plain, []string{"--"}, patterns)...)
	if err != nil {
		return nil, err
	}
	listing := &Listing{}
	inputs, mains := map[string]*Input{}, map[string]*listed{}
	var roots []*listed
	goSource := map[string]bool{}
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
		for _, file := range joinAll(p.Dir, p.GoFiles, p.CgoFiles, p.TestGoFiles, p.XTestGoFiles) {
			goSource[file] = true
		}
		if _, seen := inputs[path]; !seen && (!p.Standard || !p.DepOnly || t.site.GOROOT != "") && path != p.ForTest+"_test" {
			inputs[path] = t.inputOf(p)
		}
	}
	t.stampIncludes(inputs, goSource)
	for _, p := range roots {
		pkg := &Package{
			ImportPath: p.ImportPath, Dir: p.Dir, Name: p.Name, internal: len(p.TestGoFiles), Root: filepath.Join(t.GOROOT, "src"), Toolchain: t,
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
		if pkg.Linked = p.Deps; mains[pkg.ImportPath] == nil {
			pkg.Linked = append(pkg.Linked, p.ImportPath)
		}
		for _, dep := range p.Deps {
			if input := inputs[plainPath(dep)]; input != nil {
				pkg.Inputs[plainPath(dep)], pkg.Unresolved = input, pkg.Unresolved || input.Dir == ""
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

func joinAll(dir string, lists ...[]string) []string {
	paths := slices.Concat(lists...)
	for i, name := range paths {
		paths[i] = filepath.Join(dir, filepath.FromSlash(name))
	}
	return paths
}

// TestSources returns the full paths of the test files and of what they embed.
func (p *Package) TestSources() []string {
	return p.Toolchain.userOverlay.apply(append(joinAll(p.Dir, p.TestFiles), p.TestEmbeds...))
}
