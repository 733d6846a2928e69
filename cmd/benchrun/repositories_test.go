package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestEditsAreHeadAndTheRepositoryStaysAsItWas(t *testing.T) {
	t.Parallel()
	p := newRepo(t, strings.Replace(spinner, "Cost = 1", "Cost = staged + unstaged + generated", 1)+workBenchmark+`
-- staged.go --
package m

const staged = 0
-- unstaged.go --
package m

import "fmt"

const unstaged = 0

func RejectedByVet() { fmt.Printf("%d", "text") }
-- generated.go --
package m

const generated = 1
-- .gitignore --
generated.go
-- .gitattributes --
*_test.go export-ignore
`)
	p.git("tag", "-a", "-m", "release", "v1")
	p.git("update-ref", "refs/remotes/origin/release/1", "HEAD")
	p.git("checkout", "-q", "--detach")
	p.replace("staged.go", "= 0", "= 100")
	p.git("stash", "-q")
	p.replace("staged.go", "= 0", "= 2")
	p.git("add", "staged.go")
	p.replace("unstaged.go", "= 0", "= 4 + untracked")
	p.writeFile("untracked.go", "package m\n\nconst untracked = 8\n")
	for _, hook := range []string{"post-checkout", "post-index-change", "reference-transaction"} {
		p.writeFile(".git/hooks/"+hook, "#!/bin/sh\ntouch \""+p.path("hook-ran")+"\"\n")
		if err := os.Chmod(p.path(".git/hooks/"+hook), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	before := p.contents(".")
	for _, base := range []string{"v1", "origin/release/1"} {
		p.quick("compare", "-base", base, "-out=../out").wantExit(0).wantValues("Work", "cost/op", 1, 15)
	}
	if diff := cmp.Diff(before, p.contents(".")); diff != "" {
		t.Errorf("the repository changed:\n%s", diff)
	}
	p.quick("compare", "-base=nowhere").wantExit(2).wantText("nowhere")
}

func TestAModuleDeepInALinkedWorktree(t *testing.T) {
	t.Parallel()
	library := newRepo(t, "-- go.mod --\nmodule example.com/sub\n-- sub.go --\npackage sub\n\nconst Cost = 1\n")
	p := newRepo(t, `
-- ../outside/go.mod --
module example.com/outside
-- ../outside/outside.go --
package outside

const Cost = 10
`+inPackage("my module", `
-- go.mod --
module example.com/m

go 1.24

require (
	example.com/outside v0.0.0
	example.com/sub v0.0.0
)

replace example.com/outside => ../../outside

replace example.com/sub => ../sub
`+strings.Replace(spinner, "const Cost = 1", "import (\n\"example.com/outside\"\n\"example.com/sub\"\n)\n\nconst Cost = outside.Cost * sub.Cost", 1)+workBenchmark))
	p.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.dir, "sub")
	p.commit("add the library")
	library.replace("sub.go", "Cost = 1", "Cost = 4")
	moved := library.commit("four")
	p.git("worktree", "add", "-q", "-b", "topic/x", "../linked tree")
	linked := &project{t, p.path("../linked tree"), p.env}
	linked.git("-c", "protocol.file.allow=always", "submodule", "update", "-q", "--init")
	linked.git("-C", "sub", "checkout", "-q", moved)
	linked.commit("move the library")
	linked.quick("compare", "-C", "my module").wantExit(0).wantValues("Work", "cost/op", 10, 40)
}

func TestSeveralModules(t *testing.T) {
	t.Parallel()
	p := newRepo(t, nestedModule("a")+nestedModule("b"))
	p.replace("a/m.go", "Cost = 1", "Cost = 4")
	check := func(r *result) {
		r.wantExit(0).wantValues("a.Work", "cost/op", 1, 4)
		r.wantUnsampled("b.Work")
	}
	check(p.quick("compare"))
	p.writeFile("go.work", "go 1.24\n\nuse (\n./a\n./b\n)\n")
	p.git("add", "go.work")
	p.git("commit", "-q", "-m", "workspace")
	check(p.quick("compare"))
}

func TestRepositoriesThatCannotBeCompared(t *testing.T) {
	t.Parallel()
	p := newModule(t, spinner+workBenchmark)
	p.quick("compare").wantExit(2).wantText("git")
	p.git("init", "-q", "-b", "main")
	p.quick("compare").wantExit(2).wantText("commit")
	p.commit("first")
	p.commit("second")
	p.git("clone", "-q", "--depth=1", "file://"+filepath.ToSlash(p.dir), "../shallow")
	p.quick("gate", "-C", "../shallow").wantExit(2).wantText("shallow", "git fetch")
}

func TestBuildFlagsExecAndCPULists(t *testing.T) {
	t.Parallel()
	needShell(t)
	p := newRepo(t, spinner+`
-- tagged.go --
//go:build fromenv

package m

var Linked string
-- m_test.go --
package m

import (
	"os"
	"runtime"
	"testing"
)

func BenchmarkWork(b *testing.B) {
	for b.Loop() {
		Spin(500)
	}
	b.ReportMetric(float64(Cost*len(Linked+os.Getenv("WRAPPED"))), "cost/op")
	b.ReportMetric(500, "ns/op")
	b.ReportMetric(float64(runtime.GOMAXPROCS(0)), "procs")
}
`)
	p.replace("m.go", "Cost = 1", "Cost = 4")
	p = p.with("GOFLAGS=-tags=fromenv -ldflags=-X=example.com/m.Linked=ab")
	r := p.quick("compare", "-turns", "-cpu=1,3", "-exec=env 'WRAPPED=x y'").wantExit(0)
	r.wantValues("Work/cpu=1", "procs", 1, 1)
	r.wantValues("Work/cpu=3", "procs", 3, 3)
	r.wantValues("Work/cpu=3", "cost/op", 5, 20)
	if got := p.quick("run", "-ldflags", "-X example.com/m.Linked=abc").wantExit(0).row("Work", "cost/op").HeadValue; *got != 12 {
		t.Errorf("got %v, so -ldflags did not replace the one in GOFLAGS", *got)
	}
	p.quick("run", "-exec=no-such-wrapper").wantExit(2).wantText("no-such-wrapper", "-exec")
}
