package main

import (
	"testing"

	"github.com/benchrun/benchrun/internal/record"
)

const needyBenchmarks = `
-- testdata/size --
7
-- needs_test.go --
//go:build extra

package m

import (
	"flag"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

var ready, word = false, flag.String("word", "", "")

func TestMain(m *testing.M) {
	ready = true
	os.Exit(m.Run())
}

func TestNeverRuns(t *testing.T) { t.Fatal("a unit test ran") }

func must(b *testing.B, err error) {
	if err != nil {
		b.Fatal(err)
	}
}

func BenchmarkAsUnderGoTest(b *testing.B) {
	_, file, _, _ := runtime.Caller(0)
	for _, dir := range []string{".", filepath.Dir(file), os.Getenv("PWD")} {
		_, err := os.ReadFile(filepath.Join(dir, "testdata", "size"))
		must(b, err)
	}
	if !ready || !testing.Short() || *word != "hello" {
		b.Fatal("TestMain, -short or -args was lost")
	}
	BenchmarkWork(b)
}

// The socket's fixed name stands for a fixed port, which parallel tests could not have.
func BenchmarkListens(b *testing.B) {
	must(b, os.Chdir(os.Getenv("SHARED_DIR")))
	l, err := net.Listen("unix", "socket")
	must(b, err)
	defer l.Close()
	timed(b)
}

func BenchmarkLocks(b *testing.B) {
	name := filepath.Join(os.Getenv("SHARED_DIR"), "lock")
	f, err := os.OpenFile(name, os.O_CREATE|os.O_EXCL, 0o600)
	must(b, err)
	defer os.Remove(name)
	defer f.Close()
	timed(b)
}
`

func TestBenchmarksGetWhatTheyNeed(t *testing.T) {
	t.Parallel()
	p := newRepo(t, spinner+workBenchmark+needyBenchmarks)
	p.replace("m.go", "Cost = 1", "Cost = 4")
	r := p.with("SHARED_DIR="+p.path("..")).quick("compare", onTheClock, "-tags=extra", "-short", "-args", "-word=hello").wantExit(0)
	r.wantValues("AsUnderGoTest", "cost/op", 1, 4)
	for _, name := range []string{"Listens", "Locks"} {
		if r.wantValues(name, "cost/op", 1, 4).Method != record.Turns {
			t.Errorf("%s was not measured in turns", name)
		}
	}
}

func TestALeafWhoseParentChecksItsSiblingsIsMeasured(t *testing.T) {
	t.Parallel()
	p := newRepo(t, spinner+workBenchmark+`
-- siblings_test.go --
package m

import "testing"

func BenchmarkSums(b *testing.B) {
	var forward, backward int
	b.Run("forward", func(b *testing.B) { BenchmarkWork(b); forward = 1 })
	b.Run("backward", func(b *testing.B) {
		for range b.N {
			Spin(500)
		}
		b.ReportMetric(Cost, "cost/op")
		backward = 1
	})
	if forward != backward {
		b.Fatal("the sums differ")
	}
}
`)
	p.replace("m.go", "Cost = 1", "Cost = 4")
	r := p.quick("compare", onTheClock, "-bench=Sums", "-no-profile=false").wantExit(0)
	for _, name := range []string{"Sums/forward", "Sums/backward"} {
		r.wantValues(name, "cost/op", 1, 4)
	}
}
