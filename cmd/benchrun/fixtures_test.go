package main

import (
	"testing"
)

// spinner is a product whose cost is known. Tests change Cost.
const spinner = `
-- m.go --
package m

const Cost = 1

var sink uint64

//go:noinline
func Spin(n int) {
	x := sink
	for range n {
		x = x*6364136223846793005 + 1
	}
	sink = x
}
`

// workBenchmark reports Cost as a metric, and a fixed time, so that no noise can blur or delay a verdict.
const workBenchmark = `
-- m_test.go --
package m

import "testing"

func BenchmarkWork(b *testing.B) {
	timed(b)
	b.ReportMetric(500, "ns/op")
}

func timed(b *testing.B) {
	for b.Loop() {
		Spin(500)
	}
	b.ReportMetric(Cost, "cost/op")
}
`

// onTheClock is for rows that are really timed. Equal ones then end soon even on a loaded machine.
const onTheClock = "-threshold=75%"

// eachReader runs a test with the hook, and again on package testing's own output alone.
func eachReader(t *testing.T, p *project, test func(t *testing.T, p *project, hooked bool)) {
	t.Run("hooked", func(t *testing.T) { test(t, &project{t, p.dir, p.env}, true) })
	t.Run("plain", func(t *testing.T) { test(t, (&project{t, p.dir, p.env}).with("BENCHRUN_NO_HOOK=1"), false) })
}
