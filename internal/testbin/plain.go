package testbin

import (
	"bytes"
	"slices"
	"strings"
	"time"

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

func (p *plainReader) read(raw []byte) {
	if !bytes.Contains(raw, []byte("Benchmark")) {
		return
	}
	line := string(raw)
	var last *call
	if len(p.calls) > 0 {
		last = p.calls[len(p.calls)-1]
		// Output that lacks a newline can stand before any of these.
		if i := strings.LastIndex(line, last.name+p.suffix); i >= 0 && last.readResult(line[i+len(last.name+p.suffix):]) {
			return
		}
	}
	for mark, state := range map[string]callState{"--- FAIL: ": failed, "--- SKIP: ": skipped} {
		if _, name, ok := strings.Cut(line, mark); ok {
			p.mark(strings.TrimSpace(name), state)
			return
		}
	}
	top := "Benchmark"
	if last != nil {
		top, _, _ = strings.Cut(p.calls[0].name, "/")
		top += "/"
	}
	if i := strings.Index(line, top); i >= 0 && !strings.ContainsAny(line[i:], " \t") && len(p.calls) < mostCalls {
		if last != nil && last.state == unfinished && strings.HasPrefix(line[i:], last.name+"/") {
			last.state = parent
		}
		p.calls = append(p.calls, &call{name: line[i:]})
	}
}

func (p *plainReader) mark(name string, state callState) {
	for _, c := range slices.Backward(p.calls) {
		if c.name == name || c.name+p.suffix == name {
			c.state = state
			return
		}
	}
}

func (c *call) readResult(figures string) bool {
	n, values, ok := record.ParseFigures(strings.Fields(figures))
	if !ok || !strings.HasPrefix(strings.TrimLeft(figures, " "), "\t") {
		return false
	}
	if n == 0 {
		// What a benchmark prints when it skips only once N is above 1.
		c.state = skipped
		return true
	}
	perOp, _ := record.Sample{Values: values}.Value(record.Time)
	c.state, c.result = leaf, Result{N: n, Values: values, Timed: time.Duration(perOp * float64(n))}
	return true
}
