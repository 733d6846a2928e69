package gobuild

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/benchrun/benchrun/internal/system/proc"
)

// Program is one package's test binary, in any number of layouts. Different
// layouts may be linked at the same time.
type Program struct {
	*Package
	// Salt moves the program to other layouts than those of an equal program.
	Salt int
	// Top is the folder that messages give paths relative to.
	Top string

	stamp    string
	relinker relinker
}

// ErrSourceChanged says that a layout would not hold the code of the first.
var ErrSourceChanged = errors.New("the source was edited during the run")

// Program returns the package's test binary, not yet linked.
func (p *Package) Program(salt int, top string) *Program {
	return &Program{Package: p, Salt: salt, Top: top, stamp: p.sourceStamp()}
}

// Shuffles reports whether the program's layouts differ.
func (p *Program) Shuffles() bool { return p.Toolchain.shuffles() }

// path is where Link puts a layout. It is stable, so that the go command skips
// a link that an earlier run has done.
func (p *Program) path(layout int) string {
	return executable(filepath.Join(p.Toolchain.slot.Dir, fmt.Sprintf("%s%d.test", p.filePrefix(), p.Salt+layout)))
}

func executable(path string) string {
	if runtime.GOOS == "windows" {
		return path + ".exe"
	}
	return path
}

func (p *Program) filePrefix() string {
	// The go command would not link again for a library that it does not know of.
	return fmt.Sprintf("%s-%.6x-", filepath.Base(p.Dir), sha256.Sum256(fmt.Append(nil, p.ImportPath, p.includeStamps())))
}

// Link builds one layout. Layouts count from 1.
func (p *Program) Link(ctx context.Context, layout int) error {
	if layout > 1 && p.relink(ctx, layout) {
		return nil
	}
	_, err := p.goLink(ctx, layout)
	return err
}

// goLink has the go command build a layout, and returns what it logged.
func (p *Program) goLink(ctx context.Context, layout int, flags ...string) (string, error) {
	t := p.Toolchain
	ldflags := ""
	// The first layout is go test's own, so that a benchmark fails there only if it would under go test.
	if p.Shuffles() && p.Salt+layout > 1 {
		ldflags = fmt.Sprintf(" -randlayout=%d", p.Salt+layout)
	}
	hook := t.currentHook()
	log, err := t.goTest(ctx, p.path(layout), ldflags, hook, p.includeStamps(), append(flags, p.buildTargets()...)...)
	switch {
	case err != nil && t.dropBrokenHook(ctx, hook):
		return p.goLink(ctx, layout, flags...)
	case layout > 1 && p.sourceStamp() != p.stamp:
		return "", ErrSourceChanged
	}
	return log, err
}

// goTest has the go command build test binaries, with some files in place of those on disk.
func (t *Toolchain) goTest(ctx context.Context, path, ldflags string, hook overlay, files map[string][]byte, words ...string) (log string, _ error) {
	saved, err := t.saveFiles(files)
	if err != nil {
		return "", err
	}
	overlay, err := t.overlayFlag(hook, saved)
	if err != nil {
		return "", err
	}
	// As under go test, there is no debug data; profiles carry their own symbols.
	args := slices.Concat([]string{"test", "-c", "-vet=off", "-o", path, overlay}, t.flags.plain, t.flags.linkFlags("-s -w"+ldflags), words)
	_, log, err = t.execute(ctx, nil, t.goCommand, args...)
	return log, err
}

// buildTargets names the package to the go command.
func (p *Package) buildTargets() []string {
	if p.ImportPath == "command-line-arguments" {
		return append(joinAll(p.Dir, p.TestFiles), p.Inputs[p.ImportPath].source.Go...)
	}
	if strings.HasPrefix(p.ImportPath, "_/") {
		return []string{p.Dir}
	}
	return []string{p.ImportPath}
}

// sourceStamp changes when any file of the binary is saved.
func (p *Package) sourceStamp() string {
	files := p.TestSources()
	for _, input := range p.Inputs {
		files = append(files, input.Files...)
	}
	slices.Sort(files)
	sum := sha256.New()
	for _, file := range files {
		if info, err := os.Stat(file); err == nil {
			fmt.Fprintln(sum, info.Size(), info.ModTime().UnixNano())
		}
	}
	return string(sum.Sum(nil))
}

// Binary is a test binary and how go test would start it.
type Binary struct {
	Path, Dir       string
	Env, Exec, Args []string
	// Root is the folder that quoted output gives paths relative to.
	Root string
	// MaxProcs, if set, is its side's own GOMAXPROCS.
	MaxProcs int
	// Hooked is set if it was built with the hook.
	Hooked bool
}

// Binary says how go test would start a layout.
func (p *Program) Binary(layout int) Binary {
	t := p.Toolchain
	path := filepath.Join(t.GOROOT, "bin") + string(os.PathListSeparator) + os.Getenv("PATH")
	procs, _ := strconv.Atoi(proc.Getenv(t.runEnv, "GOMAXPROCS")) // as for the runtime, anything else is unset
	return Binary{
		Path: p.path(layout), Dir: p.Dir, Root: p.Top, Exec: t.flags.exec, Args: t.flags.test,
		Env: slices.Concat(t.env, t.runEnv, []string{"PWD=" + p.Dir, "PATH=" + path}), MaxProcs: max(0, procs), Hooked: len(t.currentHook()) > 0,
	}
}
