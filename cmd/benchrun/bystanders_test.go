package main

import (
	"fmt"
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
		fmt.Fprintf(&files, "-- p%d/p_test.go --\npackage p\n\nimport \"testing\"\n\nfunc BenchmarkIdle(b *testing.B) { b.Fatal(\"it ran\") }\n", i)
	}
	p := newRepo(t, files.String())
	p.writeFile("README.md", "a good deal longer than it was\n")
	r := p.quick("gate").wantExit(exitGateFailed)
	r.wantVerdict("Read", "letters/op", compare.Worse)
	r.wantVerdict("p8.Idle", record.Time, compare.Same)
}
