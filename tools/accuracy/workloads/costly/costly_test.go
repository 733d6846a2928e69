// Package costly has the serial benchmarks that cost most to judge: one that waits, and one that is bound by the collector.
package costly

import (
	"runtime"
	"testing"
	"time"

	"github.com/benchrun/benchrun/tools/accuracy/workloads/knob"
	"github.com/benchrun/benchrun/tools/accuracy/workloads/serial"
)

// Timers fire about once a millisecond, so each unit is a sleep of its own.
func BenchmarkWaiting(b *testing.B) {
	for b.Loop() {
		serial.Operation(func() int {
			time.Sleep(time.Millisecond)
			return knob.Units
		})
	}
}

func BenchmarkCollector(b *testing.B) {
	live, piece := serial.Directory(), serial.Cells()
	for b.Loop() {
		serial.Operation(piece)
	}
	runtime.KeepAlive(live)
}
