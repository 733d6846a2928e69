// Package plan turns code into jobs for package measure: it builds the test binaries,
// discovers their benchmarks, and decides which sides are measured together.
//
// A [Planner] takes a [Code] for each side. A ranking has one, whose benchmarks are
// grouped by the ranked element of their names (ranking.go). A comparison has several,
// and its plan narrows step by step, the cheapest evidence first:
//
//  1. Packages are matched across the sides, moved ones too (matched.go).
//  2. The compiler's listing says which functions differ (compile.go), and watching which
//     changed files a benchmark reads (reads.go). One that meets neither is unaffected.
//  3. The rest are run once, to name their sub-benchmarks (discover.go).
//  4. Counting says which of them run a changed function (count.go). The others get only a check.
//  5. Where a benchmark itself was edited, one version is ported to every side (porting.go).
//
// Whatever cannot be shown to be unaffected is measured.
package plan
