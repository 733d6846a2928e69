package worker

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

// A message is one line to or from the hook, by key. Its verb is under "". Package hook describes the exchange.
type message map[string]string

// parseMessage reads what follows the token.
func parseMessage(text string) message {
	m := message{}
	for words := strings.Split(text, "\t"); len(words) > 1; words = words[2:] {
		m[words[0]] = words[1]
	}
	return m
}

func (m message) String() string {
	line := m[""]
	for key, value := range m {
		if key != "" {
			line += "\t" + key + "\t" + value
		}
	}
	return line + "\n"
}

func (m message) number(key string) int64 {
	n, _ := strconv.ParseInt(m[key], 10, 64) // a key that is left out is 0
	return n
}

// callOf is the message that makes a request of a leaf, which is nil if nothing is known of it.
func callOf(leaf *Leaf, r Request) message {
	m := message{"": "call", "profile": string(r.Profile), "path": r.Path}
	for key, n := range map[string]int64{
		"n": int64(r.N), "repeats": int64(r.Repeats), "core": int64(r.Core), "edge": int64(r.Edge),
		"prefault": r.Prefault, "opnanos": int64(math.Ceil(r.OpNanos)),
	} {
		if n != 0 {
			m[key] = strconv.FormatInt(n, 10)
		}
	}
	loop := leaf != nil && leaf.First.Window.Loop
	for key, on := range map[string]bool{
		"loop": loop, "pin": r.Pin, "account": r.Account, "confine": r.Confine,
		"meet": r.Meet != nil, "settle": r.Settle, "nogc": r.NoGC, "collect": r.Collect,
	} {
		if on {
			m[key] = "true"
		}
	}
	if r.Follow != nil {
		r.addFollow(m)
	}
	return m
}

// result reads the figures of a leaf's call, as go test would print them but unrounded.
func (m message) result(wall time.Duration) Result {
	duration := func(key string) time.Duration { return time.Duration(m.number(key)) }
	r := Result{N: int(max(1, m.number("n"))), Timed: max(1, duration("timed")), Wall: wall, Heap: m.heap(), Window: &Window{
		Loop: m["loop"] == "true", Parallel: m["parallel"] == "true", Pinned: m["pinned"] == "true",
		First: int(m.number("first")), Main: int(m.number("main")), Intervals: int(m.number("intervals")), Span: duration("span"),
		Heap: m.number("heap"), Goal: m.number("goal"), Collections: int(m.number("collections")),
		Own: duration("own"), Others: duration("others"), Idle: duration("idle"),
	}}
	n := float64(r.N)
	amounts := map[metric.Unit]float64{
		metric.Time: float64(r.Timed) / n, metric.Bytes: float64(m.number("bytes")) / n, metric.Allocs: float64(m.number("allocs")) / n,
	}
	if size := float64(m.number("setbytes")); size > 0 {
		amounts[metric.Throughput] = size * n / 1e6 / r.Timed.Seconds()
	}
	for key, value := range m {
		if unit, ok := strings.CutPrefix(key, "metric "); ok {
			amounts[metric.Named(unit)], _ = strconv.ParseFloat(value, 64)
		}
	}
	for unit, amount := range amounts {
		// Reporting 0 ns/op is how a benchmark says that its time means nothing.
		if !math.IsNaN(amount) && !math.IsInf(amount, 0) && (unit != metric.Time || amount != 0) {
			r.Values = append(r.Values, record.Value{Unit: unit, Amount: amount})
		}
	}
	slices.SortFunc(r.Values, func(a, b record.Value) int {
		return cmp.Or(metric.Compare(a.Unit, b.Unit), cmp.Compare(a.Unit, b.Unit))
	})
	return r
}

// state reads how a call ended. It is "" for one that went well.
func (m message) state() record.State {
	if state := record.State(m["state"]); state == record.Failed || state == record.Skipped {
		return state
	}
	return ""
}

// A walk follows a process through its benchmarks, and tells twins apart.
type walk struct {
	// tops counts how often each top-level name has been met.
	tops map[string]int
	twin int
}

func (w *walk) meet(m message) Benchmark {
	name := m["name"]
	if m[""] == "at" && !strings.Contains(name, "/") {
		if w.tops == nil {
			w.tops = map[string]int{}
		}
		w.twin = w.tops[name]
		w.tops[name]++
	}
	return Benchmark{name, w.twin}
}
