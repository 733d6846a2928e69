package main

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/record"
)

func TestInALargeRepositoryOnlyPossibleReadersAreBuilt(t *testing.T) {
	t.Parallel()
	var files strings.Builder
	files.WriteString(`
-- README.md --
short
-- reader/reader_test.go --
package reader

import (
	"os"
	"testing"
)

func BenchmarkRead(b *testing.B) {
	text, _ := os.ReadFile("../README.md")
	for b.Loop() {
	}
	b.ReportMetric(float64(len(text)), "letters/op")
}
`)
	for i := range 9 {
		fmt.Fprintf(&files, "-- p%d/p_test.go --\n// Made by \"notes.md\".\npackage p\n\nimport \"testing\"\n\nfunc BenchmarkIdle(b *testing.B) { b.Fatal(\"it ran\") }\n", i)
	}
	p := newRepo(t, files.String())
	p.writeFile("README.md", "a good deal longer than it was\n")
	r := p.quick("gate").wantExit(exitGateFailed)
	r.wantVerdict("Read", "letters/op", compare.Worse)
	r.wantVerdict("p8.Idle", record.Time, compare.Same)
}

func TestAChangeThatTheLinkerDropsIsNotSampled(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("only ELF binaries are compared")
	}
	p := newRepo(t, `
-- lib/lib.go --
package lib

var Limit = 1

func Used() float64 { return 1 }

func Unused() float64 { return 2 }
-- m_test.go --
package m

import (
	"testing"

	"example.com/m/lib"
)

func BenchmarkWork(b *testing.B) {
	for b.Loop() {
	}
	b.ReportMetric(500, "ns/op")
	b.ReportMetric(lib.Used()*float64(lib.Limit), "cost/op")
}
`)
	p.replace("lib/lib.go", "return 2", "return 3")
	p.replace("lib/lib.go", "var Limit", "// This moves every line.\nvar Limit")
	p.quick("gate").wantExit(exitDone).wantUnsampled("Work")
	// Only the binary's data differs now.
	p.replace("lib/lib.go", "Limit = 1", "Limit = 4")
	p.quick("gate").wantExit(exitGateFailed).wantValues("Work", "cost/op", 1, 4)
}
