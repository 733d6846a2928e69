package saved

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/benchrun/benchrun/internal/compare"
)

// BenchmarkDiff reads and judges two files of 5 MB each.
func BenchmarkDiff(b *testing.B) {
	const lines = 60_000
	for _, samples := range []int{10, 25, 6000} {
		b.Run(fmt.Sprintf("samples=%d", samples), func(b *testing.B) {
			random := rand.New(rand.NewPCG(1, 2))
			var paths [2]string
			for side := range paths {
				var text strings.Builder
				for i := range lines {
					fmt.Fprintf(&text, "BenchmarkCase/n=%d-8 \t 1000000\t%10.0f ns/op\t%8d B/op\t%8d allocs/op\n", i/samples, 1000+30*random.NormFloat64(), 128, 2)
				}
				paths[side] = write(b, "bench.txt", text.String())
			}
			for b.Loop() {
				run, err := Load(paths[0], paths[1])
				if err != nil {
					b.Fatal(err)
				}
				compare.Judge(run)
			}
		})
	}
}
