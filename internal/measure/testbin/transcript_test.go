package testbin

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// ended is a process that printed output, a byte at a time, and then exited.
func ended(output string, exit error) *process {
	p := &process{out: newTranscript("T", 2), exit: exit, tempDir: "/scratch/1"}
	for i := range len(output) {
		_, _ = p.out.Write([]byte{output[i]})
	}
	p.out.flush()
	return p
}

func describe(leaves []*Leaf) (lines []string) {
	for _, l := range leaves {
		line := fmt.Sprint(l.Name, strings.Repeat("'", l.Twin), " ", l.First.Values)
		if l.Failure != nil {
			line = fmt.Sprint(l.Name, " ", l.Failure.State, ": ", l.Failure.Output)
		}
		lines = append(lines, line)
	}
	return lines
}

func endLine(name string, state callState) string {
	return fmt.Sprintf("T end %s %s 2 10 1 8 0 1 1 1 1 10 false false false 0 0 0 0 0 0 0\n", name, state)
}

var transcripts = []struct {
	name, output string
	exit         error
	want         []string
	crash        string
}{
	{
		name:   "a panic is blamed on its own leaf, though the next began first",
		output: "T begin BenchmarkA\nT begin BenchmarkA/x\nT begin BenchmarkA/y\npanic: in x\n", exit: errors.New("exit status 2"),
		want: []string{"BenchmarkA/x failed: panic: in x\nexit status 2"}, crash: "BenchmarkA/x",
	},
	{
		name: "each leaf is quoted alone",
		output: "T begin BenchmarkA\nT begin BenchmarkA/x\nno disk in /scratch/1/d\n" + endLine("BenchmarkA/x", failed) +
			"T begin BenchmarkA/y\nnot today\n" + endLine("BenchmarkA/y", skipped) + endLine("BenchmarkA", failed),
		exit: errors.New("exit status 1"),
		want: []string{"BenchmarkA/x failed: no disk in $TMPDIR/d", "BenchmarkA/y skipped: not today"},
	},
	{
		name:   "a parent that dies after a leaf failed is a failure of its own",
		output: "T begin BenchmarkA\nT begin BenchmarkA/x\n" + endLine("BenchmarkA/x", failed), exit: errors.New("killed"),
		want: []string{"BenchmarkA failed: killed", "BenchmarkA/x failed: "}, crash: "BenchmarkA",
	},
	{
		name:   "a parent that dies keeps the leaves before",
		output: "T begin BenchmarkA\nT begin BenchmarkA/x\n" + endLine("BenchmarkA/x", leaf), exit: errors.New("killed"),
		want: []string{"BenchmarkA failed: killed", "BenchmarkA/x [{ns/op 5} {B/op 4} {allocs/op 0.5}]"}, crash: "BenchmarkA",
	},
	{
		name:   "a crash before any benchmark",
		output: "no database\n", exit: errors.New("exit status 1"),
		want: []string{"BenchmarkA failed: no database\nexit status 1"},
	},
	{
		name:   "plain output with twins, noise and CRLF",
		output: "BenchmarkA\r\nBenchmarkA\r\nBenchmarkB-2 \t1\t9 ns/op\r\nnoiseBenchmarkA-2 \t1\t5 ns/op\r\nBenchmarkA\r\nBenchmarkA/x\r\nBenchmarkA/x-2 \t1\t7 ns/op\r\n",
		want:   []string{"BenchmarkA [{ns/op 5}]", "BenchmarkA/x' [{ns/op 7}]"},
	},
}

func TestLeavesOfATranscript(t *testing.T) {
	for _, c := range transcripts {
		leaves, crash := ended(c.output, c.exit).leaves("BenchmarkA")
		if diff := cmp.Diff(c.want, describe(leaves)); diff != "" || crash != c.crash {
			t.Errorf("%s: it died in %q\n%s", c.name, crash, diff)
		}
	}
}

func FuzzTranscript(f *testing.F) {
	for _, c := range transcripts {
		f.Add(c.output)
	}
	f.Fuzz(func(t *testing.T, output string) {
		leaves, _ := ended(output, nil).leaves("BenchmarkA")
		for _, l := range leaves {
			if l.Failure == nil && l.First.N < 1 {
				t.Errorf("%s has a result without iterations", l.Name)
			}
			for _, v := range l.First.Values {
				if math.IsNaN(v.Amount) || math.IsInf(v.Amount, 0) {
					t.Errorf("%s has %v", l.Name, v)
				}
			}
		}
	})
}

func TestAnExcerptKeepsBothEnds(t *testing.T) {
	var e excerpt
	for i := range 100_000 {
		e.add(fmt.Appendf(nil, "line %d", i))
	}
	if text := e.String(); !strings.HasPrefix(text, "line 0\n") || !strings.HasSuffix(text, "line 99999") || len(text) > 4*excerptHalf {
		t.Errorf("got %d bytes:\n%s", len(text), text)
	}
}
