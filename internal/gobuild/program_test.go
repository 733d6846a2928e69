package gobuild

import (
	"bytes"
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/benchrun/benchrun/internal/system/cache"
)

const module = `
-- go.mod --
module example.com/m

go 1.24
-- a/a.go --
package a

import _ "example.com/m/used"
-- a/a_test.go --
package a_test

import _ "example.com/m/fortests"
-- used/used.go --
package used
-- fortests/fortests.go --
package fortests
-- unused/unused.go --
package unused
`

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(t *testing.T, archive string) *Toolchain {
	dir := must(filepath.EvalSymlinks(t.TempDir()))
	if err := os.CopyFS(dir, must(txtar.FS(txtar.Parse([]byte(archive))))); err != nil {
		t.Fatal(err)
	}
	toolchain := must(Open(t.Context(), Site{Dir: dir, Env: append(os.Environ(), "GOFLAGS=", "GOWORK=off")}, Options{Cache: must(cache.OpenDir(t.TempDir()))}))
	t.Cleanup(toolchain.Close)
	return toolchain
}

func TestListAndLink(t *testing.T) {
	toolchain := open(t, module)
	dir := toolchain.Dir
	listing := must(toolchain.List(t.Context(), []string{"./...", "./typo"}))
	if len(listing.Packages) != 1 || len(listing.Untested) != 3 || len(listing.Unmatched) != 1 {
		t.Fatalf("got %+v, want one package with tests, three without, and one complaint", listing)
	}
	pkg := listing.Packages[0]
	if got := slices.Sorted(maps.Keys(pkg.Inputs)); !slices.Equal(got, []string{"example.com/m/a", "example.com/m/fortests", "example.com/m/used"}) {
		t.Errorf("the inputs are %q", got)
	}

	program := pkg.Program(0, dir)
	if err := errors.Join(program.Link(t.Context(), 1), program.Link(t.Context(), 2)); err != nil {
		t.Fatal(err)
	}
	if bytes.Equal(must(os.ReadFile(program.Binary(1).Path)), must(os.ReadFile(program.Binary(2).Path))) {
		t.Error("two layouts are the same binary")
	}
	if err := os.WriteFile(filepath.Join(dir, "used", "used.go"), []byte(`package used; func init() { println("saved again") }`), 0o666); err != nil {
		t.Fatal(err)
	}
	if err := program.Link(t.Context(), 3); err != nil || bytes.Contains(must(os.ReadFile(program.Binary(3).Path)), []byte("saved again")) {
		t.Errorf("a later layout holds an edit that the first lacks, or gave %v", err)
	}
	if _, err := program.goLink(t.Context(), 4); !errors.Is(err, ErrSourceChanged) {
		t.Errorf("building edited source gave %v", err)
	}
}

func TestAPatchLeavesOtherFunctionsWhereTheyWere(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("addresses are read from ELF")
	}
	patch := "-- used/more.go --\npackage used\n" + strings.Repeat("func init() { println(1); println(2) }\n", 5)
	// By side, the addresses in layouts 2 and 3.
	var sides [][]map[string]uint64
	for _, archive := range []string{module, module + patch} {
		toolchain := open(t, archive)
		program := must(toolchain.List(t.Context(), []string{"./a"})).Packages[0].Program(0, toolchain.Dir)
		if err := errors.Join(program.Link(t.Context(), 2), program.Link(t.Context(), 3)); err != nil {
			t.Fatal(err)
		}
		if output, err := exec.CommandContext(t.Context(), program.Binary(3).Path).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		sides = append(sides, []map[string]uint64{must(program.Addresses(2)), must(program.Addresses(3))})
	}
	const region = 1 << 15
	base, head := sides[0], sides[1]
	for claim, holds := range map[string]func(function string) bool{
		"have one offset on both sides":   func(f string) bool { return (base[0][f]-head[0][f])%region == 0 && (base[1][f]-head[1][f])%region == 0 },
		"move with the seed":              func(f string) bool { return base[0][f]%region/64 != base[1][f]%region/64 },
		"visit both halves of their line": func(f string) bool { return base[0][f]/32%2 != base[1][f]/32%2 },
	} {
		count := 0
		for function := range base[0] {
			if holds(function) {
				count++
			}
		}
		if count < len(base[0])*9/10 {
			t.Errorf("only %d of %d functions %s", count, len(base[0]), claim)
		}
	}
}

func TestABrokenPackageSpoilsNoOtherOfItsBatch(t *testing.T) {
	toolchain := open(t, module+"-- b/b_test.go --\npackage b\n-- c/c_test.go --\npackage c\n\nvar _ int = \"\"\n-- d/a/a_test.go --\npackage a\n")
	var programs []*Program
	for _, pkg := range must(toolchain.List(t.Context(), []string{"./..."})).Packages {
		programs = append(programs, pkg.Program(0, toolchain.Dir))
	}
	batches := Batches(programs)
	if len(batches) != 2 || len(batches[0]) != 3 {
		t.Fatalf("got %d batches, want a second for the package whose name is taken", len(batches))
	}
	for _, batch := range []Batch{batches[0][:2], batches[0]} {
		for i, err := range batch.Link(t.Context()) {
			if _, missing := os.Stat(batch[i].path(1)); (err != nil) != (batch[i].Name == "c") || (missing != nil) != (err != nil) {
				t.Errorf("%s: %v, and its binary: %v", batch[i].ImportPath, err, missing)
			}
		}
	}
}
