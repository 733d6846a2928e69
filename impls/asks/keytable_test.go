package asks

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// A zero seed sends every key that starts with eight zero bytes to one group,
// which takes its count of passing asks to the limit.
func TestKeyTableAgreesWithAMap(t *testing.T) {
	for name, c := range map[string]struct {
		key     func(i int) string
		collide bool
	}{
		"every length": {key: func(i int) string { return strings.Repeat("x", i%50) + fmt.Sprint(i/50) }},
		"one hash":     {key: func(i int) string { return fmt.Sprintf("%s%08d", make([]byte, 8), i) }, collide: true},
	} {
		t.Run(name, func(t *testing.T) {
			const keys = 700
			var table keyTable
			var want keyMap
			table.Reset(0)
			want.Reset(0)
			if c.collide {
				table.Reset(keys)
				table.seed = [2]uint64{}
			}
			rng := rand.New(rand.NewPCG(1, 0))
			for step := range 20_000 {
				var got, expected *Ask
				switch a := ask(c.key(rng.IntN(keys)), 0, 0); rng.IntN(4) {
				case 0:
					got, expected = table.Take(a.Key), want.Take(a.Key)
				case 1:
					got, expected = table.Find(a.Key), want.Find(a.Key)
				default:
					got, expected = table.Put(a), want.Put(a)
				}
				if got != expected {
					t.Fatalf("step %d: got %v, want %v", step, got, expected)
				}
			}
		})
	}
}
