package session

import (
	"crypto/sha256"
	"fmt"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/measure"
	"github.com/benchrun/benchrun/internal/record"
)

// comparisons counts the pairs of a job's sides that could raise an alarm.
func comparisons(run *record.Run, job *measure.Job) int {
	sides := len(job.Sides)
	if compare.Ranked(run) {
		return sides * (sides - 1) / 2
	}
	return max(0, sides-1)
}

// takeShard deals the jobs out like cards and keeps this shard's. Every shard
// plans the whole run, so all deal alike, and a digest of the deal lets merge check that they did.
func (s *Session) takeShard(jobs []*measure.Job) []*measure.Job {
	var mine []*measure.Job
	digest := sha256.New()
	// Jobs that cost no sampling are dealt apart, so that the others spread evenly.
	dealt := map[bool]int{}
	for _, job := range jobs {
		sampled := job.Group.Scope != record.Unaffected
		shard := dealt[sampled]%s.Shard.Count + 1
		dealt[sampled]++
		fmt.Fprintln(digest, shard, job.Group.Package, job.Group.Name)
		if shard == s.Shard.Index {
			mine = append(mine, job)
		}
	}
	s.Run.Shard = &record.Shard{Index: s.Shard.Index, Count: s.Shard.Count, Plan: fmt.Sprintf("%.8x", digest.Sum(nil))}
	return mine
}
