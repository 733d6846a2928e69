package worker

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

// plainReader follows the output of -test.v, for binaries without the hook.
// Each benchmark's name comes alone on a line, and again before its figures.
type plainReader struct {
	// suffix is the GOMAXPROCS suffix of result lines.
	suffix string
	calls  []*call
}

// mostCalls bounds memory when a benchmark prints names without end.
const mostCalls = 100_000

// callState is how a benchmark function ended.
type callState string

const (
	unfinished callState = ""
	measured   callState = "measured"
	parent     callState = "parent"
	skipped              = callState(record.Skipped)
	failed               = callState(record.Failed)
)

// call is a benchmark that a process started.
type call struct {
	Benchmark
	state  callState
	result Result
	// output is what was printed from its start until the next one's.
	output excerpt
}

func newPlainReader(procs int) *plainReader {
	if procs == 1 {
		return &plainReader{}
	}
	return &plainReader{suffix: "-" + strconv.Itoa(procs)}
}

// read reports whether the line begins a call.
func (p *plainReader) read(raw []byte) bool {
	if len(p.calls) > 0 {
		p.calls[len(p.calls)-1].output.add(raw)
	}
	if !bytes.Contains(raw, []byte("Benchmark")) {
		return false
	}
	line := string(raw)
	// Output that lacks a newline can stand before any of these.
	for mark, state := range map[string]callState{"--- FAIL: ": failed, "--- SKIP: ": skipped} {
		if _, name, ok := strings.Cut(line, mark); ok {
			p.mark(strings.TrimSpace(name), state)
			return false
		}
	}
	top, last := "Benchmark", &call{}
	if len(p.calls) > 0 {
		top, last = p.calls[0].Name, p.calls[len(p.calls)-1]
	}
	if strings.Contains(line, "\t") && p.readResult(line) {
		return false
	}
	i := strings.Index(line, top)
	if i < 0 || strings.ContainsAny(line[i:], " \t") || len(p.calls) >= mostCalls {
		return false
	}
	c := &call{Benchmark: Benchmark{line[i:], last.Twin}}
	switch {
	case len(p.calls) == 0:
	case c.Name == top && last.state != unfinished:
		c.Twin++
	case c.Name == last.Name || !strings.HasPrefix(c.Name, top+"/"):
		return false
	case last.state == unfinished && c.isBelow(last.Benchmark):
		last.state = parent
	}
	if p.calls = append(p.calls, c); last.state == measured {
		last.output = excerpt{}
	}
	return true
}

// readResult reads the figures of the latest call, or of one above it. Only
// leaves have figures, so the calls below that one were stray output.
func (p *plainReader) readResult(line string) bool {
	for i, c := range slices.Backward(p.calls) {
		if last := p.calls[len(p.calls)-1]; c != last && !last.isBelow(c.Benchmark) {
			continue
		}
		if at := strings.LastIndex(line, c.Name+p.suffix); at >= 0 && c.readFigures(line[at+len(c.Name+p.suffix):]) {
			p.calls = p.calls[:i+1]
			return true
		}
	}
	return false
}

func (p *plainReader) mark(name string, state callState) {
	for _, c := range slices.Backward(p.calls) {
		if c.Name == name || c.Name+p.suffix == name {
			c.state = state
			return
		}
	}
}

func (c *call) readFigures(figures string) bool {
	n, values, ok := record.ParseFigures(strings.Fields(figures))
	if !ok || !strings.HasPrefix(strings.TrimLeft(figures, " "), "\t") {
		return false
	}
	if n == 0 {
		// What a benchmark prints when it skips only once N is above 1.
		c.state = skipped
		return true
	}
	perOp, _ := record.Sample{Values: values}.Value(metric.Time)
	c.state, c.result = measured, Result{N: n, Values: values, Timed: time.Duration(perOp * float64(n))}
	return true
}
