package main

import (
	"testing"

	"github.com/benchrun/benchrun/internal/compare"
)

// usesRoot is a module whose benchmark measures the root module's code.
const usesRoot = `
-- bench/go.mod --
module example.com/bench

go 1.24

require example.com/m v0.0.0

replace example.com/m => ../
-- bench/m.go --
package m

import root "example.com/m"

const Cost = root.Cost

var Spin = root.Spin
`

func nestedModule(name string) string {
	return inPackage(name, "\n-- go.mod --\nmodule example.com/"+name+"\n\ngo 1.24\n"+spinner+workBenchmark)
}

func newMonorepo(t *testing.T) *project {
	return newRepo(t, "-- go.mod --\nmodule example.com/m\n\ngo 1.24\n"+spinner+usesRoot+inPackage("bench", workBenchmark)+nestedModule("sdk")+
		"-- idle/go.mod --\nmodule example.com/idle\n-- idle/a_test.go --\npackage a\nimport \"testing\"\nfunc BenchmarkIdle(*testing.B) { doesNotBuild() }\n")
}

func TestEveryModuleIsCoveredFromTheRoot(t *testing.T) {
	t.Parallel()
	p := newMonorepo(t)
	p.replace("sdk/m.go", "Cost = 1", "Cost = 4")
	r := p.quick("gate").wantExit(exitGateFailed)
	r.wantValues("sdk.Work", "cost/op", 1, 4)
	r.wantUnsampled("bench.Work")
	r.wantUnsampled("Idle")
	for _, pattern := range []string{"./sdk", "./sdk/...", "example.com/sdk/..."} {
		p.quick("gate", pattern).wantExit(exitGateFailed).wantBenchmarks("Work")
	}
	p.quick("gate", "-format=text", "./...").wantExit(exitError).wantText("Inconclusive", "leaves out (sdk)", "name no package")
	p.quick("run", "-bench=Work").wantExit(exitDone).row("sdk.Work", "cost/op")

	slow := p.commit("slow")
	p.commit("nothing")
	if r := p.quick("bisect", "-base=HEAD~2", "-bench=Work").wantExit(exitDone); r.Culprit != slow {
		t.Errorf("want the culprit %s: %s", slow, r)
	}
	if rows := p.quick("history", "-base=HEAD~2", "-bench=Work").wantExit(exitDone).rows("sdk.Work", "cost/op"); len(rows) != 2 || rows[0].Verdict != compare.Worse {
		t.Errorf("the history has %+v", rows)
	}
}

func TestModulesThatDependOnAChangedOneAreCovered(t *testing.T) {
	t.Parallel()
	p := newMonorepo(t)
	p.replace("m.go", "Cost = 1", "Cost = 4")
	p.quick("gate").wantExit(exitGateFailed).wantValues("bench.Work", "cost/op", 1, 4)

	// From inside a module, one beside it that uses it through a workspace.
	p.git("checkout", ".")
	p.write("-- go.work --\ngo 1.24\n\nuse (\n./bench\n./sdk\n)\n-- bench/go.mod --\nmodule example.com/bench\n\ngo 1.24\n")
	p.replace("bench/m.go", "example.com/m", "example.com/sdk")
	p.commit("workspace")
	p.replace("sdk/m.go", "Cost = 1", "Cost = 4")
	r := p.quick("gate", "-C", "sdk").wantExit(exitGateFailed)
	r.wantValues("bench.Work", "cost/op", 1, 4)
	r.wantBenchmarks("Work")
}
