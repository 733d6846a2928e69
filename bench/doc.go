// Package bench holds the seeded workloads and the benchmarks of the suite,
// named Benchmark<Family>/op=<operation>/<size keys>/impl=<name>.
//
// With -short only a representative set of rows runs. BENCH_SEED picks the
// workloads (default 1), and BENCH_TRACE names a folder with a cluster trace
// for the cycle to replay.
package bench
