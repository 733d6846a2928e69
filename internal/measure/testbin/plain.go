package testbin

import (
	"bytes"
	"slices"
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

// read returns the call that the line begins, if any.
func (p *plainReader) read(raw []byte) *call {
	if !bytes.Contains(raw, []byte("Benchmark")) {
		return nil
	}
	line := string(raw)
	// Output that lacks a newline can stand before any of these.
	for mark, state := range map[string]callState{"--- FAIL: ": failed, "--- SKIP: ": skipped} {
		if _, name, ok := strings.Cut(line, mark); ok {
			p.mark(strings.TrimSpace(name), state)
			return nil
		}
	}
	top, last := "Benchmark", &call{}
	if len(p.calls) > 0 {
		top, last = p.calls[0].name, p.calls[len(p.calls)-1]
	}
	if strings.Contains(line, "\t") && p.readResult(line) {
		return nil
	}
	i := strings.Index(line, top)
	if i < 0 || strings.ContainsAny(line[i:], " \t") || len(p.calls) >= mostCalls {
		return nil
	}
	c := &call{name: line[i:], twin: last.twin}
	switch {
	case len(p.calls) == 0:
	case c.name == top && last.state != unfinished:
		c.twin++
	case c.name == last.name || !strings.HasPrefix(c.name, top+"/"):
		return nil
	case last.state == unfinished && c.isBelow(last):
		last.state = parent
	}
	p.calls = append(p.calls, c)
	return c
}

// readResult reads the figures of the latest call, or of one above it. Only
// leaves have figures, so the calls below that one were stray output.
func (p *plainReader) readResult(line string) bool {
	for i, c := range slices.Backward(p.calls) {
		if last := p.calls[len(p.calls)-1]; c != last && !last.isBelow(c) {
			continue
		}
		if at := strings.LastIndex(line, c.name+p.suffix); at >= 0 && c.readFigures(line[at+len(c.name+p.suffix):]) {
			p.calls = p.calls[:i+1]
			return true
		}
	}
	return false
}

func (p *plainReader) mark(name string, state callState) {
	for _, c := range slices.Backward(p.calls) {
		if c.name == name || c.name+p.suffix == name {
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
	c.state, c.result = leaf, Result{N: n, Values: values, Timed: time.Duration(perOp * float64(n))}
	return true
}
