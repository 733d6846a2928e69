package gobuild

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/benchrun/benchrun/internal/gobuild/compiled"
	"github.com/benchrun/benchrun/internal/system/outline"
	"github.com/benchrun/benchrun/internal/system/paths"
	"github.com/benchrun/benchrun/internal/system/proc"
)

// Sources are the user's files, each outlined once. It is safe for concurrent use.
type Sources struct {
	// Name returns a file's name if it is the user's.
	Name     func(path string) (string, bool)
	outlines sync.Map
}

// of returns the user's Go files among a test binary's tests and some of its packages, by full path.
func (s *Sources) of(p *Package, packages map[string]bool) map[string]*outline.File {
	files := joinAll(p.Dir, p.TestFiles)
	for importPath, in := range p.Inputs {
		if packages[importPath] && in.Files != nil {
			files = append(files, in.source.Go...)
		}
	}
	outlines := map[string]*outline.File{}
	for _, file := range files {
		if _, own := s.Name(file); own {
			read, _ := s.outlines.LoadOrStore(file, sync.OnceValue(func() *outline.File { return outline.Read(file) }))
			outlines[file] = read.(func() *outline.File)()
		}
	}
	return outlines
}

// Compile returns the compiled form of some test binaries, each as far as the import paths that it maps to.
// It leaves out those that do not compile, and all if the user's -overlay hides what is compiled.
func (t *Toolchain) Compile(ctx context.Context, wanted map[*Package]map[string]bool, sources *Sources) (map[*Package]*compiled.Program, error) {
	if len(t.userOverlay) > 0 {
		return nil, nil
	}
	listed, err := t.listCode(ctx, wanted, sources)
	if err != nil {
		return nil, err
	}
	programs := map[*Package]*compiled.Program{}
	for p, packages := range wanted {
		program := &compiled.Program{Sources: map[string]*outline.File{}}
		for _, name := range p.Linked {
			if plain := plainPath(name); packages[plain] || plain == p.ImportPath+"_test" {
				program.Packages = append(program.Packages, listed[name])
			}
		}
		for file, source := range sources.of(p, packages) {
			name, _ := sources.Name(file)
			program.Sources[name] = source
		}
		if program.Packages != nil && !slices.Contains(program.Packages, nil) {
			programs[p] = program
		}
	}
	return programs, nil
}

// listCode compiles without linking. Go's build cache keeps what was printed, too.
func (t *Toolchain) listCode(ctx context.Context, wanted map[*Package]map[string]bool, sources *Sources) (map[string]*compiled.Package, error) {
	dirs, stamps := map[string]string{}, map[string][]byte{}
	// The go command matches every pattern against every package, slowly, so there is one a module.
	patterns := map[string]bool{}
	var targets []string
	for p, packages := range wanted {
		targets = append(targets, p.ImportPath)
		maps.Copy(stamps, p.includeStamps())
		for importPath := range packages {
			in := p.Inputs[importPath]
			dirs[importPath], patterns[cmp.Or(in.Module, importPath)+"/..."] = in.Dir, true
		}
	}
	saved, err := t.saveFiles(stamps)
	if err != nil {
		return nil, err
	}
	overlay, err := t.overlayFlag(t.currentHook(), saved)
	if err != nil {
		return nil, err
	}
	args := slices.Concat([]string{"list", "-e", "-export", "-test", "-f={{.Name}}", overlay}, t.flags.plain)
	for pattern := range patterns {
		args = append(args,
			fmt.Sprintf("-gcflags=%s=%s %s", pattern, t.flags.gcflags, compiled.Flags),
			fmt.Sprintf("-asmflags=%s=%s %s", pattern, t.flags.asmflags, compiled.AssemblerFlags))
	}
	// A test's main is not read. Without the flags, it is in the build cache for the link.
	args = append(args, "-gcflags=....test="+t.flags.gcflags)
	listing, err := os.CreateTemp(t.workDir, "listing")
	if err != nil {
		return nil, err
	}
	t.mu.Lock()
	t.listings = append(t.listings, listing)
	t.mu.Unlock()
	cmd := t.command(ctx, nil, t.goCommand, slices.Concat(args, []string{"--"}, targets)...)
	cmd.Stderr = listing
	// A listing that was cut short could pass for code that is equal.
	if err := proc.Run(cmd); err != nil {
		return nil, fmt.Errorf("go list -export: %w", err)
	}
	names := map[string]string{}
	wants := func(importPath string) bool {
		return dirs[strings.TrimSuffix(importPath, "_test")]+dirs[importPath] != ""
	}
	return compiled.Parse(listing, wants, func(printed string) string {
		if _, known := names[printed]; !known {
			printed = strings.Clone(printed) // or it would keep its whole line
			names[printed] = printed
			if name, own := sources.Name(t.pathOf(printed, dirs)); own && !strings.HasPrefix(printed, "<") {
				names[printed] = name
			}
		}
		return names[printed]
	})
}

var moduleVersion = regexp.MustCompile(`@[^/]*`)

// pathOf finds a file that a tool printed: in full, from the go command's folder, or under -trimpath by import path.
func (t *Toolchain) pathOf(printed string, dirs map[string]string) string {
	if dir, ok := dirs[moduleVersion.ReplaceAllString(path.Dir(printed), "")]; ok {
		return filepath.Join(dir, path.Base(printed))
	}
	return paths.From(t.Dir, filepath.FromSlash(printed))
}

// Counting links the test binary with a counter in each function and loop of its tests and of some of its packages.
func (p *Program) Counting(ctx context.Context, packages map[string]bool, sources *Sources) (Binary, error) {
	t, files := p.Toolchain, p.includeStamps()
	for file, source := range sources.of(p.Package, packages) {
		if name, _ := sources.Name(file); len(source.Blocks) > 0 {
			files[file] = source.Counting(name)
		}
	}
	binary := p.Binary(1)
	binary.Path = executable(filepath.Join(t.slot.Dir, "count-"+p.filePrefix()+".test"))
	if !binary.Hooked || len(t.userOverlay) > 0 {
		return binary, errors.New("counting needs the hook, and no other overlay")
	}
	_, err := t.goTest(ctx, binary.Path, "", t.currentHook(), files, p.buildTargets()...)
	return binary, err
}
