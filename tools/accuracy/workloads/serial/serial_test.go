package serial

import "testing"

var sink int

func withLoop(b *testing.B, piece func() int) {
	for b.Loop() {
		Operation(piece)
	}
}

// withN is the older style, in which set-up runs once for each call.
func withN(b *testing.B, piece func() int) {
	b.ResetTimer()
	for range b.N {
		sink += Operation(piece)
	}
}

func BenchmarkModular(b *testing.B)   { withLoop(b, Modular()) }
func BenchmarkMatrix(b *testing.B)    { withN(b, Matrix()) }
func BenchmarkTokens(b *testing.B)    { withLoop(b, Tokens()) }
func BenchmarkSearch(b *testing.B)    { withN(b, Search()) }
func BenchmarkWindow(b *testing.B)    { withLoop(b, Window()) }
func BenchmarkCells(b *testing.B)     { withLoop(b, Cells()) }
func BenchmarkLabels(b *testing.B)    { withN(b, Labels()) }
func BenchmarkTimers(b *testing.B)    { withLoop(b, Timers()) }
func BenchmarkDirectory(b *testing.B) { withLoop(b, Directory()) }
func BenchmarkStream(b *testing.B)    { withLoop(b, Stream()) }
