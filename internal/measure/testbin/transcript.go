package testbin

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

// callState is how a benchmark function ended, in the hook's words.
type callState string

const (
	unfinished callState = ""
	leaf       callState = "leaf"
	parent     callState = "parent"
	skipped    callState = "skipped"
	failed     callState = "failed"
)

// call is a benchmark that a process started.
type call struct {
	name   string
	twin   int
	state  callState
	result Result
	began  time.Time
	took   time.Duration
	// output is what was printed while it ran. It is kept only if that went badly.
	output excerpt
}

// unitMetadata is the benchmark format's way to say which way a unit improves.
var unitMetadata = regexp.MustCompile(`^Unit\s+(\S+)\s.*\bbetter=(higher|lower)\b`)

// longestLine bounds memory when a benchmark prints without end.
const longestLine = 64 << 10

// transcript reads a process's output as it comes.
type transcript struct {
	token   []byte
	partial []byte
	tail    excerpt
	plain   plainReader

	hooked []*call
	// open has the latest call and those above it, which share what is printed.
	open []*call
	// running has the latest call of each name.
	running map[string]*call
	files   Files
	better  map[metric.Unit]metric.Direction
	ready   chan struct{}
	// served takes each call that a serving process has finished.
	served chan call
	// began is called as each benchmark begins.
	began func()
}

func newTranscript(token string, procs int) *transcript {
	t := &transcript{token: []byte(token + " "), running: map[string]*call{}, better: map[metric.Unit]metric.Direction{}, ready: make(chan struct{}, 1), served: make(chan call, 1), began: func() {}}
	if procs != 1 {
		t.plain.suffix = "-" + strconv.Itoa(procs)
	}
	return t
}

func (t *transcript) Write(data []byte) (int, error) {
	for rest := data; len(rest) > 0; {
		var piece []byte
		var ended bool
		piece, rest, ended = bytes.Cut(rest, []byte("\n"))
		t.partial = append(t.partial, piece...)
		if len(t.partial) > 2*longestLine {
			// A result may still follow on this line, so its end is what matters.
			t.partial = append(t.partial[:0], t.partial[len(t.partial)-longestLine:]...)
		}
		if ended {
			t.flush()
		}
	}
	return len(data), nil
}

func (t *transcript) flush() {
	line := bytes.TrimRight(t.partial, "\r")
	t.partial = t.partial[:0]
	if message, ok := bytes.CutPrefix(line, t.token); ok {
		t.hear(string(message))
	} else if len(line) > 0 {
		t.tail.add(line)
		for _, c := range t.open {
			c.output.add(line)
		}
		if bytes.HasPrefix(line, []byte("Unit ")) && len(t.better) < mostCalls {
			if m := unitMetadata.FindSubmatch(line); m != nil {
				t.better[metric.Unit(m[1])] = metric.Direction(m[2])
			}
		}
		if t.hooked == nil {
			if c := t.plain.read(line); c != nil {
				t.begin(c)
			}
		}
	}
}

func (t *transcript) begin(c *call) {
	t.began()
	t.open = append(slices.DeleteFunc(t.open, func(before *call) bool {
		// A panic is printed late, perhaps after the next benchmark has begun.
		over := before.state != unfinished && (before.state != parent || !c.isBelow(before))
		if over && (before.state == leaf || before.state == parent) {
			before.output = excerpt{}
		}
		return over || len(t.open) > mostOpen
	}), c)
}

// mostOpen is deeper than benchmarks nest. Output that imitates their names could open any number.
const mostOpen = 32

func (c *call) isBelow(other *call) bool {
	return c.twin == other.twin && strings.HasPrefix(c.name, other.name+"/")
}

// calls returns the benchmarks in the order that they began. The hook's word,
// which no output can imitate, is taken over what package testing printed.
func (t *transcript) calls() []*call {
	if t.hooked != nil {
		return t.hooked
	}
	return t.plain.calls
}

func (t *transcript) hear(message string) {
	verb, rest, _ := strings.Cut(message, " ")
	switch verb {
	case "begin":
		c := &call{name: rest, began: time.Now()}
		top, _, _ := strings.Cut(rest, "/")
		if before := t.running[top]; before != nil {
			if c.twin = before.twin; top == rest {
				c.twin++
			}
		}
		t.hooked, t.running[rest] = append(t.hooked, c), c
		t.begin(c)
	case "end":
		if name, figures, _ := strings.Cut(rest, " "); t.running[name] != nil {
			c := t.running[name]
			c.end(figures)
			c.took = time.Since(c.began)
		}
	case "served":
		if c := t.running[rest]; c != nil {
			select {
			case t.served <- *c:
			default:
			}
		}
	case "ready":
		select {
		case t.ready <- struct{}{}:
		default:
		}
	case "open", "stat":
		var dir, name string
		if _, err := fmt.Sscanf(rest, "%q %q", &dir, &name); err == nil {
			if !filepath.IsAbs(name) {
				name = filepath.Join(dir, name)
			}
			t.files.add(filepath.Clean(name), verb == "open")
		}
	}
}

// end reads the hook's report of one call.
func (c *call) end(figures string) {
	var (
		state                    callState
		r                        Result
		w                        Window
		allocs, memory, setBytes float64
	)
	reader := strings.NewReader(figures)
	_, err := fmt.Fscan(reader, &state, &r.N, &r.Timed, &allocs, &memory, &setBytes,
		&w.Call, &w.First, &w.Main, &w.Intervals, &w.Span, &w.Armed, &w.Parallel, &w.Sockets,
		&w.CPU, &w.Others, &w.Blocked, &w.Collection, &w.Headroom, &w.Live, &w.Runnable)
	_, extra, ok := record.ParseFigures(append([]string{"0"}, strings.Fields(figures[len(figures)-reader.Len():])...))
	if err != nil || !ok || state == leaf && r.N < 1 {
		return
	}
	c.state = state
	if state != leaf {
		return
	}
	n, timed := float64(r.N), max(r.Timed, time.Nanosecond)
	r.Values = []record.Value{{Unit: metric.Time, Amount: float64(timed) / n}}
	if setBytes > 0 {
		r.Values = append(r.Values, record.Value{Unit: metric.Throughput, Amount: setBytes * n / 1e6 / timed.Seconds()})
	}
	r.Values = append(r.Values, record.Value{Unit: metric.Bytes, Amount: memory / n}, record.Value{Unit: metric.Allocs, Amount: allocs / n})
	slices.SortFunc(extra, func(a, b record.Value) int { return cmp.Compare(a.Unit, b.Unit) })
	for _, v := range extra {
		r.Values = slices.DeleteFunc(r.Values, func(own record.Value) bool { return own.Unit == v.Unit })
		// Reporting 0 ns/op is how a benchmark says that its time means nothing.
		if v.Unit != metric.Time || v.Amount != 0 {
			r.Values = append(r.Values, v)
		}
	}
	for i, v := range r.Values {
		// Digits past these are noise, and would triple the size of the samples.
		r.Values[i].Amount, _ = strconv.ParseFloat(strconv.FormatFloat(v.Amount, 'g', 8, 64), 64)
	}
	r.Window = &w
	c.result = r
}
