package worker

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

// ended is a process without the hook that printed output, a byte at a time, and then exited.
func ended(output string, exit error) *process {
	p := &process{
		runner: &Runner{Better: map[metric.Unit]metric.Direction{}}, plain: newPlainReader(2), exit: exit, tempDir: "/scratch/1",
		token: []byte("token"), messages: make(chan message, len(output)+1),
	}
	for i := range len(output) {
		_, _ = p.Write([]byte{output[i]})
	}
	p.readLine()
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

var transcripts = []struct {
	name, output string
	exit         error
	want         []string
	crash        string
}{
	{
		name:   "a panic is blamed on its leaf, which keeps those before",
		output: "BenchmarkA\nBenchmarkA/x\nBenchmarkA/x-2 \t1\t7 ns/op\nBenchmarkA/y\npanic: in /scratch/1/y\n", exit: errors.New("exit status 2"),
		want: []string{"BenchmarkA/x [{ns/op 7}]", "BenchmarkA/y failed: panic: in $TMPDIR/y\nexit status 2"}, crash: "BenchmarkA/y",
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
		leaves, crash := ended(c.output, c.exit).plainLeaves("BenchmarkA")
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
		leaves, _ := ended(output, nil).plainLeaves("BenchmarkA")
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

func FuzzMessage(f *testing.F) {
	f.Add("\tresult\tname\tBenchmarkA\tn\t2\ttimed\t10\tsetbytes\t8\tmetric x/op\tNaN")
	f.Fuzz(func(t *testing.T, line string) {
		m := parseMessage(line)
		if again := parseMessage("\t" + strings.TrimSuffix(m.String(), "\n")); m[""] != "" && !maps.Equal(m, again) {
			t.Errorf("%q came back as %q", m, again)
		}
		r := m.result(0)
		if r.N < 1 || slices.ContainsFunc(r.Values, func(v record.Value) bool { return math.IsNaN(v.Amount) || math.IsInf(v.Amount, 0) }) {
			t.Errorf("%q gave %+v", line, r)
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
