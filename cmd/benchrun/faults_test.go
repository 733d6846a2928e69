package main

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/benchrun/benchrun/internal/compare"
)

func needShell(t *testing.T) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("needs a shell and signals")
	}
}

// await waits for something that is bound to happen.
func (p *project) await(what string, happened func() bool) {
	p.t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !happened(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.t.Fatalf("still waiting for %s", what)
		}
	}
}

// running reports whether a process with text in its command line has inherited the project's cache. It sees none outside Linux.
func (p *project) running(text string) bool {
	dirs, _ := filepath.Glob("/proc/[0-9]*")
	for _, dir := range dirs {
		env, _ := os.ReadFile(dir + "/environ")
		line, _ := os.ReadFile(dir + "/cmdline")
		if bytes.Contains(env, []byte("BENCHRUN_CACHE="+p.path("../cache"))) && bytes.Contains(line, []byte(text)) {
			return true
		}
	}
	return false
}

func (p *project) wantNoProcess() {
	p.t.Helper()
	p.await("all child processes to end", func() bool { return !p.running("") })
}

// contents returns every file under a folder, .git included.
func (p *project) contents(dir string) map[string]string {
	p.t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(p.path(dir)), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = p.read(dir + "/" + name)
		}
		return err
	})
	if err != nil {
		p.t.Fatal(err)
	}
	return files
}

// stallingBenchmark runs as usual until the file in STALL has a sample, and then hangs with a child.
const stallingBenchmark = `
-- stall_test.go --
package m

import (
	"os"
	"os/exec"
	"testing"
)

func BenchmarkStall(b *testing.B) {
	if samples, _ := os.ReadFile(os.Getenv("STALL")); len(samples) > 0 {
		os.WriteFile(os.Getenv("STALLED"), nil, 0o600)
		exec.Command("sleep", "600").Run()
	}
	BenchmarkWork(b)
}
`

func TestASignalEndsEverythingAndKeepsTheSamples(t *testing.T) {
	t.Parallel()
	needShell(t)
	p := newRepo(t, spinner+workBenchmark+stallingBenchmark)
	p.replace("m.go", "Cost = 1", "Cost = 4")
	p = p.with("TMPDIR=" + p.path(".."))
	before := p.contents(".")
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGKILL} {
		out := "../" + signal.String()
		r := p.with("STALL="+p.path(out+"/samples/head.txt"), "STALLED="+p.path(out+".stalled")).start(quickly("gate", "-bench=Stall", "-turns", "-benchtime=100x", "-out", out)...)
		p.await("the benchmark to hang", func() bool { _, err := os.Stat(p.path(out + ".stalled")); return err == nil })
		if err := r.cmd.Process.Signal(signal); err != nil {
			t.Fatal(err)
		}
		if r.wait(); signal != syscall.SIGKILL {
			r.wantExit(2).wantText("interrupted").wantValues("Stall", "cost/op", 1, 4)
		}
		p.wantNoProcess()
		p.benchrun("report", "-format=json", out).wantExit(0).wantText("interrupted").wantValues("Stall", "cost/op", 1, 4)
	}
	if diff := cmp.Diff(before, p.contents(".")); diff != "" {
		t.Errorf("the checkout changed:\n%s", diff)
	}
}

func TestARunKilledAtAnyMomentHarmsNothing(t *testing.T) {
	t.Parallel()
	needShell(t)
	p := newRepo(t, spinner+workBenchmark)
	p.replace("m.go", "Cost = 1", "Cost = 4")
	p = p.with("TMPDIR=" + p.path(".."))
	before := p.contents(".")
	for delay := 10 * time.Millisecond; delay < 2*time.Second; delay *= 2 {
		r := p.start(quickly("compare", "-out=../out")...)
		time.Sleep(delay)
		_ = r.cmd.Process.Kill() // it may have finished
		r.wait()
		p.wantNoProcess()
	}
	p.await("the killed runs' scratch folders to go", func() bool {
		left, _ := filepath.Glob(p.path("../br*/*"))
		return left == nil
	})
	if diff := cmp.Diff(before, p.contents(".")); diff != "" {
		t.Errorf("the checkout changed:\n%s", diff)
	}
	p.quick("compare", "-out=../out").wantExit(0).wantValues("Work", "cost/op", 1, 4)
}

func TestARunLeavesOthersScratchFoldersAndSurvivesTheLossOfItsOwn(t *testing.T) {
	t.Parallel()
	p := newModule(t, spinner+workBenchmark+`
-- ../br123/benchrun.lock --
another run's
-- tidy_test.go --
package m

import (
	"os"
	"path/filepath"
	"testing"
)

func BenchmarkTidy(b *testing.B) {
	os.RemoveAll(filepath.Dir(os.TempDir()))
	BenchmarkWork(b)
}
`)
	p.with("TMPDIR="+p.path("..")).quick("run", "-turns", "-bench=Tidy").wantExit(exitDone).row("Tidy", "cost/op")
	p.read("../br123/benchrun.lock")
}

func TestTwoRunsAtOnce(t *testing.T) {
	t.Parallel()
	p := newRepo(t, spinner+workBenchmark)
	p.git("checkout", "-q", "-b", "two")
	p.replace("m.go", "Cost = 1", "Cost = 2")
	p.commit("two")
	p.replace("m.go", "Cost = 2", "Cost = 4")
	committed, edited := p.start(quickly("compare", "-head=two")...), p.start(quickly("compare")...)
	committed.wait().wantExit(0).wantValues("Work", "cost/op", 1, 2)
	edited.wait().wantExit(0).wantValues("Work", "cost/op", 1, 4)
	if runs, _ := filepath.Glob(p.path(".benchrun/*/run.json")); len(runs) != 2 {
		t.Errorf("want a folder for each run, got %q", runs)
	}
	if status := p.git("status", "--porcelain"); status != "M m.go" {
		t.Errorf("the run folders show in git status:\n%s", status)
	}
}

func TestRunFolderFaults(t *testing.T) {
	t.Parallel()
	p := newModule(t, spinner+workBenchmark)
	p.writeFile("../mine/notes.txt", "mine")
	p.quick("run", "-out=../mine").wantExit(2).wantText("notes.txt", "-out")
	p.quick("run", "-out=../mine/notes.txt").wantExit(2).wantText("-out")
	p.benchrun("report", "../mine").wantExit(2).wantText("not a run folder")
	if diff := cmp.Diff(map[string]string{"notes.txt": "mine"}, p.contents("../mine")); diff != "" {
		t.Errorf("the user's folder changed:\n%s", diff)
	}

	p.quick("run", "-out=../out").wantExit(0)
	saved := p.contents("../out")
	p.quick("run", "-out=../out", "-bench=Typo").wantExit(2)
	if !cmp.Equal(saved, p.contents("../out")) {
		t.Error("a mistyped command replaced the earlier run")
	}
	const samples = "samples/all.unranked.txt"
	p.writeFile("../out/"+samples, saved[samples][:len(saved[samples])*2/3])
	if r := p.benchrun("report", "-format=json", "../out").wantText("cut short"); r.Outcome != compare.Error || r.row("Work", "ns/op").Samples == 0 {
		t.Errorf("want the remaining samples, and no pass: %s", r)
	}
	p.writeFile("../out/run.json", saved["run.json"][:100])
	p.benchrun("report", "../out").wantExit(2).wantText("run.json is damaged")
	p.writeFile("../out/run.json", strings.Replace(saved["run.json"], `"format": 2`, `"format": 99`, 1))
	p.benchrun("report", "../out").wantExit(2).wantText("upgrade benchrun")
}

func TestACheckoutThatTakesNoRunFolder(t *testing.T) {
	t.Parallel()
	// Permissions do not stop root, but a file in the folder's place stops anyone.
	p := newModule(t, spinner+workBenchmark+"-- .benchrun --\n-- ../tmp/keep --\n")
	p.with("TMPDIR="+p.path("../tmp"), "TMP="+p.path("../tmp")).quick("run").wantExit(0).wantText("saved in " + p.path("../tmp"))
}

func TestSavedRunsHoldNoSecretsOrMachinePaths(t *testing.T) {
	t.Parallel()
	p := newRepo(t, spinner+workBenchmark+`
-- leak_test.go --
package m

import (
	"os"
	"testing"
)

func BenchmarkFails(b *testing.B) { b.Fatal(os.Getenv("DEPLOY_TOKEN"), os.Getenv("DATABASE_URL")) }

func BenchmarkPanicsLater(b *testing.B) {
	if b.N > 1 {
		panic(os.Getenv("DEPLOY_TOKEN") + b.TempDir())
	}
}
`)
	p.replace("m.go", "Cost = 1", "Cost = 4")
	p.git("diff", "--output=../fix.diff")
	r := p.with("DEPLOY_TOKEN=hunter-one", "DATABASE_URL=postgres://me:hunter-two@db/x", "PLAIN=hunter-three", "GOFLAGS=-ldflags=-X=main.apiKey=hunter-four").
		quick("gate", "-C", p.dir, "-patch", p.path("../fix.diff"), "-out", p.path("../out"), "-ldflags=-X main.password=hunter-five", p.dir).wantExit(1)
	files := p.contents("../out")
	files["stdout"] = r.stdout
	for name, text := range files {
		for _, private := range []string{"hunter", p.path("..")} {
			if i := strings.Index(text, private); i >= 0 {
				t.Errorf("%s holds %q", name, text[max(0, i-40):min(len(text), i+120)])
			}
		}
	}
}

func TestAFullDiskIsNotTheCodesFault(t *testing.T) {
	t.Parallel()
	needShell(t)
	p := newRepo(t, spinner+workBenchmark)
	p.replace("m.go", "Cost = 1", "Cost = 4")
	// Only base's link fails, which would block nothing if it counted as a broken base.
	p.writeFile("../full.sh", `case "$1 $2" in *link" -o") grep -q 'Cost = 1' m.go && { echo "link: no space left on device" >&2; exit 1; };; esac; exec "$@"`)
	p.quick("gate", "-toolexec=sh "+p.path("../full.sh")).wantExit(2).wantText("no space left", "BENCHRUN_CACHE")
}

func TestDiffShowsNoMachinePaths(t *testing.T) {
	t.Parallel()
	p := newModule(t, "-- old.txt --\nBenchmarkA 1 5 ns/op\n-- ../new.txt --\nBenchmarkA 1 6 ns/op\n")
	p.benchrun("diff", "-format=markdown", p.path("old.txt"), p.path("../new.txt")).wantText("benchrun diff old.txt new.txt")
}
