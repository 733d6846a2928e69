// Package family tests and benchmarks interchangeable implementations of one
// interface from a single list, so that a fast wrong one never ranks first.
//
// A [Family] has variants, each a name and a constructor, and workloads. The
// usual workload is a [Sequence]: one function draws a random operation, and
// another applies it to a variant and returns what the variant answered.
//
//	type op struct{ Add bool; Key int }
//
//	var sets = family.Family[func() Set]{
//		Variants: family.List[func() Set]{{Name: "map", New: newMapSet}, {Name: "sorted", New: newSortedSet}},
//		Workloads: []family.Workload[func() Set]{family.Sequence("keys=100", 10_000,
//			func(rng *rand.Rand) op { return op{rng.IntN(2) == 0, rng.IntN(100)} },
//			func(s Set, o op) bool {
//				if o.Add {
//					return s.Add(o.Key)
//				}
//				return s.Remove(o.Key)
//			})},
//	}
//
//	func TestSets(t *testing.T)      { sets.Test(t) }
//	func BenchmarkSets(b *testing.B) { sets.Benchmark(b) }
//
// # The test
//
// [Family.Test] gives every variant the same operations, and holds its answers
// to those of the first variant, or of the family's Model. At a difference or a
// panic it leaves out as many operations as it can, and reports the rest with
// their seed. A [Rule] adds what a comparison cannot say: an edge case with a
// known answer, or a model that has another interface.
//
// # The benchmark
//
// [Family.Benchmark] has a sub-benchmark WORKLOAD/impl=VARIANT for each pair,
// which is how benchrun and benchstat know what to rank. Each first checks its
// variant, and fails if that disagrees. The timed loop only calls the operation:
// drawing, checking and warming up are over before the timer starts.
//
// Use [Repeat] where a workload must build large state first, or where a
// constructor takes arguments.
//
// # Seeds
//
// Everything random follows from the environment variable BENCH_SEED, 1 by
// default. Set it to the seed in a report to see that failure again, or to a
// new number to judge a design on workloads that it was not tuned to.
package family
