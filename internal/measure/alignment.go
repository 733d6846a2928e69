package measure

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/gobuild/hook"
	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

const (
	// wideSpread is the noise of a round above which alignment is worth looking into.
	wideSpread = 0.06
	// alignmentRounds is how many rounds it takes to draw each combination of halves.
	alignmentRounds = 13
	halfCacheLine   = 32
)

// followAlignment records, for the sides of a noisy and open comparison, where
// each layout put the hottest function. Package compare takes that luck out.
func (e *Engine) followAlignment(ctx context.Context, job *Job) error {
	if job.Group.Method != record.Shared {
		return nil
	}
	noisy := map[*record.Entry]bool{}
	for _, q := range e.questions(job) {
		if q.Unit == metric.Time && q.Rounds >= alignmentRounds && compare.Spread(q.Base, q.Head, record.Shared) > wideSpread {
			noisy[q.Base], noisy[q.Head] = true, true
		}
	}
	for _, s := range job.Sides {
		// Samples from an earlier job may be of other binaries than these layouts.
		if s.hottest == nil && (!noisy[s.Entry] || !s.Layouts.Shuffles() || job.firstRound > 0) {
			continue
		}
		err := e.occupy(ctx, job, "pilot", 1, func() error {
			if s.hottest == nil {
				s.hottest = new(e.findHottest(ctx, job, s))
			}
			known, used := s.Entry.Alignment, len(job.layouts[record.Shared])
			for *s.hottest != "" && len(known) < used {
				var address uint64
				var err error
				layout := s.Layouts.fit(len(known) + 1)
				if e.unlocked(func() { address, err = s.Layouts.Address(layout, *s.hottest) }); err != nil {
					break // the plain estimate is only slower
				}
				known += strconv.FormatUint(address/halfCacheLine%2, 10)
			}
			s.Entry.Alignment = known
			return context.Cause(ctx)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// findHottest returns "" if a short profile names no function.
func (e *Engine) findHottest(ctx context.Context, job *Job, s *Side) string {
	spec := e.spec(job, s, 1, s.opsIn(60*time.Millisecond), hook.CPUProfile)
	spec.Hook.Profile = filepath.Join(e.Scratch, fmt.Sprint("hottest-", job.Group.ID))
	defer os.Remove(spec.Hook.Profile)
	if _, err := e.run(ctx, spec); err != nil {
		return ""
	}
	function, _ := e.Hottest(spec.Hook.Profile)
	return function
}
