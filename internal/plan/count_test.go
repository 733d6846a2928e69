package plan

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/benchrun/benchrun/internal/gobuild"
	"github.com/benchrun/benchrun/internal/measure/worker"
	"github.com/benchrun/benchrun/internal/record"
	"github.com/benchrun/benchrun/internal/source"
	"github.com/benchrun/benchrun/internal/system/cache"
	"github.com/benchrun/benchrun/tools/accuracy/plants"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// plantedRepo has the plants' base committed, and their head in its working tree.
func plantedRepo(t *testing.T) string {
	dir := t.TempDir()
	write := func(head bool) {
		for _, f := range plants.Files(head) {
			path := filepath.Join(dir, f.Name)
			if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, f.Data, 0o666)); err != nil {
				t.Fatal(err)
			}
		}
	}
	write(false)
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	for _, args := range []string{"init -q", "add -A", "-c user.name=test -c user.email=test@example.com commit -qm base"} {
		must(exec.Command("git", append([]string{"-C", dir}, strings.Fields(args)...)...).Output())
	}
	write(true)
	return dir
}

func TestOnlyWhatRunsNoChangeIsTheSameWork(t *testing.T) {
	if testing.Short() {
		t.Skip("builds and runs real benchmarks")
	}
	t.Setenv("BENCHRUN_CACHE", t.TempDir())
	ctx, store, runner := t.Context(), must(cache.Open()), must(worker.NewRunner(nil))
	defer runner.Close()
	runner.Bench = "."
	p := &Planner{Runner: runner, Run: &record.Run{Kind: record.Gate}, Progress: func(string, int, int, string) {}, Options: Options{
		// The rare and the late path come after 200,000 operations.
		Bench: ".", Benchtime: "250000x", Iterations: 250_000, Procs: []int{1}, Timeout: time.Minute, Jobs: 2, Build: gobuild.Options{Cache: store},
	}}
	defer p.Close()
	repo := must(source.Open(ctx, plantedRepo(t), store))
	load := func(label string, spec source.Spec) *Code {
		return must(p.LoadTree(ctx, label, must(repo.Checkout(ctx, label, spec)), nil))
	}
	jobs := must(p.Comparison(ctx, load("base", source.Spec{Commit: must(repo.Resolve(ctx, "HEAD")).Hash}), load("head", source.Spec{})))
	if err := p.Count(ctx, jobs); err != nil || len(jobs) < 40 {
		t.Fatal(len(jobs), err, p.Run.Notices)
	}
	for _, job := range jobs {
		// It takes the check to see what Sibling pays for.
		name := job.Group.Name
		want := plants.IsEqual(name) && name != "EqualFill" || name == "Sibling"
		if got := job.Group.Length == record.Check; got != want || len(job.Sides) != 2 {
			t.Errorf("%s has %d sides, and is the same work: %t; %s", name, len(job.Sides), got, job.Group.Entries[1].Output)
		}
	}

	changes := map[string]record.Change{}
	for _, c := range p.Changes() {
		changes[strings.TrimPrefix(c.Function, "example.com/plants/")] = c.Change
	}
	for function, want := range map[string]string{
		"local.guiltyConstant": "Constant", "local.guiltyClosure": "Closure", "local.guiltyRare_compact": "Rare", "local.guiltyLate_path": "Late",
		"local.guiltyInlined": "Inlined", "local.inliner": "Inlined", "assembly.guiltyAssembly": "Assembly", "other.GuiltyPackage": "Package",
		"local.Never": "", "local.unmet": "", "local.guiltySetUp_input": "", "local.(*grown).New": "", "file.Unused": "",
	} {
		if c, listed := changes[function]; !listed || strings.Join(c.Benchmarks, " ") != want {
			t.Errorf("%s should be run by %q: %+v", function, want, c)
		}
	}
	for _, function := range []string{"Renumbered", "second", "instance", "makeGrown", "guarded", "tenSteps"} {
		if c, listed := changes["local."+function]; listed {
			t.Errorf("%s has not changed: %+v", function, c)
		}
	}
	for function, want := range map[string]string{
		"guiltyTooDear": "no longer inlines (cost ", "guiltyDirective": "no longer inlines (marked go:noinline)",
		"guiltyEscape": "buffer now escapes to the heap, through kept = &buffer (local.go:", "guiltyBounds": "bounds checks go from 0 to 2 in a loop",
		"guiltyVariable": "uses local.limit, which changed",
	} {
		if got := changes["local."+function].Compiler; !slices.ContainsFunc(got, func(text string) bool { return strings.HasPrefix(text, want) }) {
			t.Errorf("%s lacks %q: %q", function, want, got)
		}
	}
}
