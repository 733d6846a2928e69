//go:build unix

package main

import (
	"strings"
	"testing"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/metric"
)

const slowParents = `
-- cost.go --
package m

var Cost = 4000

//go:noinline
func Work(n int) (x uint64) {
	for range n {
		x = x*31 + x>>3 + 1
	}
	return x
}
-- m_test.go --
package m

import (
	"fmt"
	"os"
	"syscall"
	"testing"
	"time"
)

// note leaves a mark through a system call, which does not count as writing a shared file.
func note(mark string) {
	fd, _ := syscall.Open(os.Getenv("SETUP_LOG"), os.O_APPEND|os.O_WRONLY, 0)
	syscall.Write(fd, []byte(mark))
	syscall.Close(fd)
}

func BenchmarkTable(b *testing.B) {
	note("(")
	defer note(")")
	time.Sleep(60 * time.Millisecond)
	for i := range 12 {
		b.Run(fmt.Sprint("loop=", i), func(b *testing.B) {
			for b.Loop() {
				Work(4000)
			}
		})
	}
	b.Run("changed", func(b *testing.B) {
		for range b.N {
			Work(Cost)
		}
	})
	b.Run("breaks", func(b *testing.B) {
		for range b.N {
			Work(4000)
		}
		if b.N > 1 && Cost > 4000 {
			b.Fatal("wrong sum")
		}
	})
}

// Its leaves come in another order each time.
func BenchmarkShuffled(b *testing.B) {
	time.Sleep(60 * time.Millisecond)
	for name, cost := range map[string]int{"a": 4000, "b": Cost} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Work(cost)
			}
		})
	}
}
`

func TestASlowParentIsSetUpOnceForAllItsLeaves(t *testing.T) {
	t.Parallel()
	p := newRepo(t, slowParents)
	p.replace("cost.go", "4000", "64000")
	p.writeFile("../setups", "")
	r := p.with("SETUP_LOG=" + p.path("../setups")).quick("compare").wantExit(exitError)
	r.wantVerdict("Table/changed", metric.Time, compare.Worse)
	r.wantVerdict("Shuffled/b", metric.Time, compare.Worse)
	if row := r.wantVerdict("Table/breaks", metric.Time, compare.Failed); !strings.Contains(row.Output, "wrong sum") {
		t.Errorf("the failure's output is %q", row.Output)
	}
	samples := 0
	for _, row := range r.Rows {
		if strings.HasPrefix(row.Benchmark, "Table/loop=") && row.Unit == metric.Time {
			if samples += 2 * row.Samples; row.Verdict.Changed() {
				t.Errorf("%s is %s", row.Benchmark, row.Verdict)
			}
		}
	}
	marks := p.read("../setups")
	if setups := strings.Count(marks, "("); setups == 0 || setups >= samples || setups != strings.Count(marks, ")") {
		t.Errorf("%d samples took %d set-ups and %d clean-ups: %s", samples, setups, strings.Count(marks, ")"), r)
	}
}
