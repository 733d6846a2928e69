package session

import (
	"crypto/sha256"
	"fmt"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/measure"
	"github.com/benchrun/benchrun/internal/record"
)

// checksPerComparison is how many checked pairs count as one. A check raises no alarm: it can
// only send its pair on to fresh samples, which far fewer than one in so many equal pairs come to.
const checksPerComparison = 50

// comparisons counts the pairs of sides that could raise an alarm.
func comparisons(run *record.Run, jobs []*measure.Job) int {
	sampled, checked := 0, 0
	for _, job := range jobs {
		sides := len(job.Sides)
		pairs := max(0, sides-1)
		if compare.Ranked(run) {
			pairs = sides * (sides - 1) / 2
		}
		if job.Group.Length == record.Check {
			checked += pairs
		} else {
			sampled += pairs
		}
	}
	return sampled + (checked+checksPerComparison-1)/checksPerComparison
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
