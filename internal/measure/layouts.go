package measure

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/benchrun/benchrun/internal/measure/testbin"
	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

// Program is a test binary that can be linked in several layouts, counted from 1.
type Program interface {
	Link(ctx context.Context, layout int) error
	Binary(layout int) testbin.Binary
	Shuffles() bool
	// Address returns where a function starts in a layout.
	Address(layout int, function string) (uint64, error)
}

// Layouts is a program whose first layout is linked. Equal code differs by
// several percent from one layout to the next, so each round takes a new one
// for as long as linking is affordable.
type Layouts struct {
	Program

	// linked has an element for each layout after the first that has been begun.
	linked []*link
	// ready counts the leading ones that are there.
	ready    int
	linkTime time.Duration
	// broken says why no more can be linked.
	broken error
	// unfit has the layouts for which the first stands in.
	unfit map[int]bool
}

func (l *Layouts) fit(layout int) int {
	if l.unfit[layout] {
		return 1
	}
	return layout
}

// link is one layout in the making.
type link struct {
	done chan struct{}
	ok   bool
}

const (
	// fewLayouts are linked whatever they cost, since fewer could prove no change in a large run.
	fewLayouts = 13
	// turnLayouts are usually enough for sides in turns, where the machine's noise
	// outweighs the layout's. Beyond them, every second round gets a new one.
	turnLayouts = 28
	mostLayouts = 96
	// cheapLinking is the time that one program's further layouts may take.
	cheapLinking = 20 * time.Second
	// mostEffort times mostLayouts is the last look.
	mostEffort = 3.375
	// mostLinkedBytes is the disk that a run's further layouts may take.
	mostLinkedBytes = 8 << 30
)

func (l *Layouts) count() int { return 1 + l.ready }

// layoutLimit is how many layouts a program may have for a job.
func (e *Engine) layoutLimit(job *Job, l *Layouts) int {
	// A finer threshold needs more of them, by its square.
	finer := record.DefaultThreshold / e.Folder.Run.Policy.ThresholdFor(job.Group, metric.Time)
	effort := min(max(1, finer*finer), mostEffort)
	switch {
	case l.broken != nil || !l.Shuffles():
		return l.count()
	case l.linkTime.Seconds() > effort*cheapLinking.Seconds() || e.linkedBytes > mostLinkedBytes:
		return max(fewLayouts, l.count())
	case job.Group.Method == record.Turns:
		return min(max(turnLayouts, (job.round-job.firstRound)/2), mostLayouts)
	}
	return int(effort * mostLayouts)
}

// nextLayout picks the layout that the job has used least with this method, or its team's.
func (job *Job) nextLayout(b *batch) int {
	available := math.MaxInt
	for _, s := range b.sides {
		available = min(available, s.Layouts.count())
	}
	if b.long {
		return 1 + len(job.length.rounds)%available
	}
	uses := job.layouts[b.method]
	uses = append(uses, make([]int, max(0, available-len(uses)))...)
	i := slices.Index(uses, slices.Min(uses[:available]))
	if job.team.id > 0 {
		i = (job.team.sweeps - 1) % available
	}
	uses[i]++
	job.layouts[b.method] = uses
	return i + 1
}
