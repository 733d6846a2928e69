// Package special has the kinds of benchmark that cost more to judge: parallel, waiting and collector-bound.
package special

import (
	"runtime"
	"testing"
	"time"

	"github.com/benchrun/benchrun/tools/accuracy/workloads/knob"
	"github.com/benchrun/benchrun/tools/accuracy/workloads/serial"
)

func BenchmarkParallel(b *testing.B) {
	b.RunParallel(func(pb *testing.PB) {
		piece := serial.Modular()
		for pb.Next() {
			serial.Operation(piece)
		}
	})
}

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
