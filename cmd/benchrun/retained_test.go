package main

import (
	"strings"
	"testing"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/metric"
)

const keepers = `
-- keep.go --
package m

import "sync"

type Node struct {
	older *Node
	data  [248]byte
}

var chain, last *Node

func Leak() {
	last = &Node{} // leaks
	if Cost > 1 {
		last.older, chain = chain, last
	}
}

type Log struct{ newest *Node }

func (l *Log) Add() {
	last = &Node{} // grows
	if Cost > 1 {
		last.older, l.newest, last = l.newest, last, nil
	}
}

var ring [2000]*Node
var next int

func Cache() {
	if last = new(Node); Cost > 1 {
		ring[next%len(ring)] = last
		next++
	}
}

var pool = sync.Pool{New: func() any { return new([1 << 18]byte) }}

func Pooled() {
	if last = new(Node); Cost > 1 {
		pool.Put(pool.Get())
	}
}
-- keep_test.go --
package m

import "testing"

func run(b *testing.B, op func()) {
	for range b.N {
		op()
		Spin(2000)
	}
	b.ReportMetric(500, "ns/op")
}

func BenchmarkLeak(b *testing.B)   { run(b, Leak) }
func BenchmarkOwn(b *testing.B)    { run(b, new(Log).Add) }
func BenchmarkCache(b *testing.B)  { run(b, Cache) }
func BenchmarkPooled(b *testing.B) { run(b, Pooled) }

var results []*Node

func BenchmarkPiles(b *testing.B) {
	run(b, func() { Cache(); results = append(results, new(Node)) })
}
`

func TestRetainedMemory(t *testing.T) {
	t.Parallel()
	p := newRepo(t, spinner+keepers)
	p.replace("m.go", "Cost = 1", "Cost = 2")
	r := p.quick("gate", "-benchtime=25000x", "-no-profile=false").wantExit(exitGateFailed)
	for name, line := range map[string]string{"Leak": "// leaks", "Own": "// grows"} {
		row := r.wantVerdict(name, metric.Retained, compare.Worse)
		if *row.BaseValue != 0 || *row.HeadValue < 180 || *row.HeadValue > 300 {
			t.Errorf("%s retains %v and %v bytes, want 0 and about 256", name, *row.BaseValue, *row.HeadValue)
		}
		if len(row.Causes) == 0 || !strings.HasSuffix(row.Causes[0].Source, line) {
			t.Errorf("the causes of %s are %+v, want the line marked %s", name, row.Causes, line)
		}
	}
	for _, name := range []string{"Cache", "Pooled"} {
		if row := r.wantVerdict(name, metric.Retained, compare.Same); *row.HeadValue != 0 {
			t.Errorf("%s retains %v bytes", name, *row.HeadValue)
		}
	}
	if row := r.wantVerdict("Piles", metric.Retained, compare.Same); *row.BaseValue < 256 {
		t.Errorf("what the benchmark piles up reads as %v bytes", *row.BaseValue)
	}
	p.quick("run", "-bench=Leak", "-benchtime=5000x", "-no-profile=false", "-format=text").wantExit(exitDone).wantText("of retained memory · Leak (keep.go:13)")
}
