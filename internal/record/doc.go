// Package record is the run folder: what was measured, and how. Reports and the gate
// read nothing else, so a saved run can be judged again anywhere.
//
// A [Run] has a [Group] for each benchmark, and that an [Entry] for each side, baseline
// first. An entry holds every [Sample] that was taken, each with its round and its
// [Regime]: the method and length that it was taken under. Nothing is ever withdrawn.
// When a benchmark moves to a more faithful regime, the judge reads that one's samples.
//
// [Create] starts a [Folder], to which samples are appended as they arrive, and [Load]
// reads one of any released [Format]. The record holds no verdict.
package record
