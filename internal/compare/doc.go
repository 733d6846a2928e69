// Package compare turns a run's samples into intervals, verdicts, ranks and an
// outcome. It does no I/O, and is the only place where a verdict is decided.
//
// [Judge] makes a [Result] of a run: a [Table] for each benchmark, and in it a [Row] for each
// side and unit. A row is judged in four steps.
//
//  1. The two sides' samples are paired by round, so that the machine's mood cancels (pair.go).
//  2. The pairs' log ratios give an estimate and an interval. Rounds that share a link
//     layout count as one observation (estimate.go).
//  3. The interval is held against the threshold (verdict.go), and the verdict against a
//     run of go test's own length (audit.go).
//  4. The policy says whether the row blocks the change, or lacks evidence (evidence.go).
//
// Sampling uses the same judge: [Table.Questions] lists what more rounds could decide. So a
// saved run, judged again anywhere, gets the verdicts that ended its sampling.
package compare
