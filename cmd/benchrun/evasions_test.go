package main

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/benchrun/benchrun/internal/compare"
)

func TestABrokenBaseGivesWayToItsNearestAncestor(t *testing.T) {
	t.Parallel()
	p := newRepo(t, spinner+workBenchmark+`
-- late_test.go --
package m

import "testing"

func BenchmarkLate(b *testing.B) {
	for i := range b.N {
		if Spin(500); Cost == 2 && i > 0 {
			b.Fatal("late")
		}
	}
	b.ReportMetric(500, "ns/op")
	b.ReportMetric(Cost, "cost/op")
}
`)
	works := p.git("rev-parse", "HEAD")
	p.replace("m.go", "Cost = 1", "Cost = 2")
	p.commit("fails late")
	p.replace("m.go", "Cost = 2", "Cost = 8")
	p.quick("gate", "-bench=Late", "-out=../out").wantExit(exitGateFailed).wantText(works[:12]).wantValues("Late", "cost/op", 1, 8)
	p.benchrun("report", "-format=json", "../out").wantValues("Late", "cost/op", 1, 8)

	p.replace("m.go", "Cost = 8", "Cost = ")
	p.commit("does not compile")
	p.writeFile("go.mod", "module example.com/m\n\nrequire (\n")
	p.commit("cannot be listed")
	p.git("checkout", works, ".")
	p.replace("m.go", "Cost = 1", "Cost = 8")
	p.quick("gate", "-bench=Work").wantExit(exitGateFailed).wantText("nearest ancestor").wantValues("Work", "cost/op", 2, 8)

	never := newRepo(t, strings.Replace(spinner, "Cost = 1", "Cost = ", 1)+workBenchmark)
	never.write(spinner)
	never.quick("gate").wantExit(exitDone).wantVerdict("Work", "ns/op", compare.Added)
}

func TestABenchmarkThatThePatchDropsIsStillMeasured(t *testing.T) {
	t.Parallel()
	one := func(name, body string) string {
		return "-- " + strings.ToLower(name) + "_test.go --\npackage m\n\nimport \"testing\"\n\nfunc Benchmark" + name + "(b *testing.B) {\n" + body + "\nBenchmarkWork(b)\n}\n"
	}
	p := newRepo(t, spinner+workBenchmark+one("Deleted", "")+one("Skipped", "// here")+one("Tagged", "")+one("Obsolete", "Old()")+
		one("Refused", "if Cost > 1 { b.Skip() }")+"-- old.go --\npackage m\n\nfunc Old() {}\n"+
		inPackage("only", workBenchmark)+"-- only/use_test.go --\npackage m\n\nimport root \"example.com/m\"\n\nconst Cost = root.Cost\n\nvar Spin = root.Spin\n")
	p.git("rm", "-qr", "deleted_test.go", "obsolete_test.go", "old.go", "only")
	p.replace("skipped_test.go", "// here", "b.Skip()")
	p.replace("tagged_test.go", "package m", "//go:build never\n\npackage m")
	p.replace("m.go", "Cost = 1", "Cost = 4")
	r := p.quick("gate").wantExit(exitGateFailed).wantText("the change removes or skips Deleted, Skipped, Tagged")
	for _, name := range []string{"Deleted", "Skipped", "Tagged", "only.Work"} {
		r.wantValues(name, "cost/op", 1, 4)
	}
	if row := r.wantVerdict("Obsolete", "ns/op", compare.Removed); row.Missing != "" {
		t.Errorf("a benchmark of code that is gone lacks evidence: %s", row.Missing)
	}
	if row := r.wantVerdict("Refused", "ns/op", compare.Skipped); row.Missing == "" {
		t.Error("a benchmark that the product now makes skip needs no evidence")
	}
}

func TestAMovedPackageIsComparedWithItsOldSelf(t *testing.T) {
	t.Parallel()
	p := newRepo(t, inPackage("old", spinner+workBenchmark+`
-- outer_test.go --
package m_test

import (
	"testing"

	"example.com/m/old"
)

func BenchmarkOuter(b *testing.B) { m.BenchmarkWork(b) }
`))
	p.git("mv", "old", "new")
	p.git("rm", "-qf", "new/outer_test.go")
	p.replace("new/m.go", "Cost = 1", "Cost = 4")
	p.replace("new/m.go", "package m", "package n")
	p.replace("new/m_test.go", "package m", "package n")
	r := p.quick("gate").wantExit(exitGateFailed)
	r.wantNote(r.wantValues("new.Work", "cost/op", 1, 4), "moved")
	r.wantValues("new.Outer", "cost/op", 1, 4)
}

func TestALoosenedPolicyLeadsTheReport(t *testing.T) {
	t.Parallel()
	p := newRepo(t, spinner+workBenchmark+"-- more_test.go --\npackage m\n\nimport \"testing\"\n\nfunc BenchmarkIdle(b *testing.B) { b.ReportMetric(1, \"ns/op\") }\n")
	p.replace("m.go", "Cost = 1", "Cost = 4")
	p.writeFile(".benchrun.toml", "[[exclude]]\nbenchmark = 'Work'\n")
	r := p.quick("gate", "-format=text", "-out=../out").wantExit(exitDone)
	if top := strings.Join(strings.SplitN(r.stdout, "\n", 5)[:4], "\n"); !strings.Contains(top, "loosens") || !strings.Contains(top, "Work is worse") {
		t.Errorf("the report starts with:\n%s", top)
	}
	p.benchrun("report", "-format=json", "../out").wantText(`"waived"`).wantBenchmarks("Idle")
}

func TestWhatFailsOnlyInTheCopiesIsNoEvidence(t *testing.T) {
	t.Parallel()
	p := newRepo(t, spinner+workBenchmark+`
-- picky_test.go --
package m

import (
	"os"
	"testing"
)

func BenchmarkAlwaysFails(b *testing.B) { panic("always") }

func BenchmarkAlwaysSkips(b *testing.B) { b.Skip() }

func BenchmarkPicky(b *testing.B) {
	if dir, _ := os.Getwd(); dir != os.Getenv("CHECKOUT") {
		b.Skip()
	}
	BenchmarkWork(b)
}
`)
	p = p.with("CHECKOUT=" + p.dir)
	p.replace("m.go", "Cost = 1", "Cost = 1.001")
	r := p.quick("gate").wantExit(exitError)
	if len(r.Reasons) != 1 || !strings.HasPrefix(r.Reasons[0], "Picky: ") {
		t.Errorf("want only Picky to lack evidence: %q", r.Reasons)
	}
}

func TestABenchmarkMayUseGitAndPathsThatLeaveTheRepository(t *testing.T) {
	t.Parallel()
	p := newRepo(t, spinner+workBenchmark+`
-- ../data --
-- git_test.go --
package m

import (
	"flag"
	"os"
	"os/exec"
	"strings"
	"testing"
)

var data = flag.String("data", "", "")

func BenchmarkGit(b *testing.B) {
	if _, err := os.Stat(*data); err != nil {
		b.Fatal(err)
	}
	for _, args := range []string{"describe --tags", "ls-files --error-unmatch m.go", "log --oneline"} {
		if out, err := exec.Command("git", strings.Fields(args)...).CombinedOutput(); err != nil {
			b.Fatal(args, string(out))
		}
	}
	for _, args := range []string{"commit --allow-empty -m x", "branch -D other", "config user.name x", "push origin HEAD:pushed", "gc --prune=now"} {
		exec.Command("git", strings.Fields(args)...).Run()
	}
	BenchmarkWork(b)
}
`)
	p.git("tag", "v1")
	p.git("branch", "other")
	p.git("remote", "add", "origin", p.dir)
	p.replace("m.go", "Cost = 1", "Cost = 4")
	before := p.contents(".")
	// As in a hook, where git has these set.
	hooked := p.with("GIT_DIR="+p.path(".git"), "GIT_INDEX_FILE="+p.path(".git/index"))
	hooked.quick("gate", "-bench=Git", "-turns", "-benchtime=1x", "-out=../out", "-args", "-data=../data").wantExit(exitGateFailed).wantValues("Git", "cost/op", 1, 4)
	if diff := cmp.Diff(before, p.contents(".")); diff != "" {
		t.Errorf("the repository changed:\n%s", diff)
	}
}

func TestAPrivateModuleThatBaseCannotDownloadIsNoPass(t *testing.T) {
	t.Parallel()
	const sum = " h1:47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU=\n"
	p := newRepo(t, "-- go.mod --\nmodule example.com/m\n\ngo 1.24\n\nrequire example.com/dep.git v1.0.0\n-- go.sum --\nexample.com/dep.git v1.0.0"+sum+
		"example.com/dep.git v1.0.0/go.mod"+sum+spinner+workBenchmark+"-- uses.go --\npackage m\n\nimport _ \"example.com/dep.git\"\n")
	p.write("-- go.mod --\nmodule example.com/m\n\ngo 1.24\n-- uses.go --\npackage m\n")
	// Git may use no network, and says so on a line of its own.
	p.with("GOPRIVATE=example.com", "GIT_ALLOW_PROTOCOL=file", "GOMODCACHE="+p.path("../modules")).quick("gate").wantExit(exitError).wantText("could not be downloaded")
}

func TestSecretsAreBlankedInNamesAndOutput(t *testing.T) {
	t.Parallel()
	p := newModule(t, spinner+workBenchmark+`
-- secret_test.go --
package m

import (
	"net/url"
	"os"
	"testing"
)

func BenchmarkNamed(b *testing.B) {
	b.Run(os.Getenv("API_TOKEN"), BenchmarkWork)
	b.Run(os.Getenv("OTHER_TOKEN"), BenchmarkWork)
	b.Run("postgres", BenchmarkWork)
}

func BenchmarkFails(b *testing.B) {
	b.Fatalf("%s %q %s", os.Getenv("DB_PASS"), os.Getenv("MYSQL_PWD"), url.QueryEscape(os.Getenv("MYSQL_PWD")))
}
`).with("API_TOKEN=hunter one", "OTHER_TOKEN=hunter2two", "DB_PASS=hunter3", `MYSQL_PWD=a"b&\hunter4`, "POSTGRES_PASSWORD=postgres")
	r := p.quick("run", "-bench=Named|Fails", "-out=../out", "-no-profile=false").wantExit(exitError)
	r.wantBenchmarks("Named/[redacted]", "Named/[redacted]#01", "Named/postgres", "Fails")
	for name, text := range p.contents("../out") {
		if strings.Contains(name+text+r.stdout+r.stderr, "hunter") {
			t.Errorf("%s, or the output, holds a secret", name)
		}
	}
}
