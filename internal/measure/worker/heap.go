package worker

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aclements/go-moremath/stats"

	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

// A Follow asks for the live heap during a call and after it.
type Follow struct {
	// Bytes is about how much the call will allocate, and Time how long it will take.
	Bytes float64
	Time  time.Duration
}

// MostMisses is how often a followed call is made again because it Missed.
const MostMisses = 5

// Followed makes a request with its live heap followed. First comes a call of warm operations,
// which fills caches and pools, and shows how far the other will go.
func (r Request) Followed(warm int, call func(Request) (Result, error)) (first, second Result, err error) {
	first, err = call(Request{N: warm, Edge: r.Edge, OpNanos: r.OpNanos, Company: r.Company, Follow: &Follow{}})
	if err == nil {
		r.Follow = first.Forecast(r.N)
		second, err = call(r)
	}
	return first, second, err
}

// markPlaces are the parts of a call at which its live heap is read: an early set and a late one,
// more than a doubling apart, since a map may grow no more often than that.
var markPlaces = []float64{0.36, 0.38, 0.40, 0.42, 0.86, 0.88, 0.90, 0.92}

// leastMarked is the N below which one operation's own working set would be most of what marks see.
const leastMarked = 16

func (r Request) addFollow(m message) {
	f, places := r.Follow, markPlaces
	m["follow"] = strconv.FormatInt(int64(max(f.Time/400, 50*time.Microsecond)), 10)
	if r.Profile == record.Kept {
		places = []float64{0.5} // which leaves the other half of the call for taking the profile
	}
	for _, place := range places {
		if r.N >= leastMarked && f.Bytes > 0 {
			m["marks"] += " " + strconv.FormatInt(int64(place*f.Bytes), 10)
		}
	}
}

// A Heap is the live heap of a call that was followed.
type Heap struct {
	// After is its size once the call has returned, and Allocated all that the call allocated.
	After, Allocated float64
	// Marks are from while it ran.
	Marks []Mark
}

// lateMarks leaves out those so near the end that the call's objects may have been dead already.
func (h *Heap) lateMarks() []Mark {
	late := h.Marks[min(len(h.Marks), len(markPlaces)/2):]
	return slices.DeleteFunc(slices.Clone(late), func(m Mark) bool { return m.Allocated > 0.99*h.Allocated })
}

// markable reports whether a call was followed, and is of the kind that gets marks.
func (r Result) markable() bool {
	return r.Heap != nil && r.N >= leastMarked && r.Heap.Allocated > metric.Retained.Strays()
}

// Missed reports whether a call that allocates was over before its marks could be taken, as a brief one may be on a busy machine.
func (r Result) Missed() bool { return r.markable() && len(r.Heap.lateMarks()) < 2 }

// MissedMidway is Missed for a call that takes a profile, which has one mark.
func (r Result) MissedMidway() bool { return r.markable() && len(r.Heap.Marks) == 0 }

// A Mark is the live heap once so many bytes had been allocated.
type Mark struct{ Allocated, Live float64 }

func (m message) heap() *Heap {
	if m["live"] == "" {
		return nil
	}
	h := &Heap{After: float64(m.number("live")), Allocated: float64(m.number("allocated"))}
	for numbers := strings.Fields(strings.Trim(m["marks"], "[]")); len(numbers) > 1; numbers = numbers[2:] {
		allocated, _ := strconv.ParseFloat(numbers[0], 64) // the hook wrote them
		live, _ := strconv.ParseFloat(numbers[1], 64)
		h.Marks = append(h.Marks, Mark{allocated, live})
	}
	return h
}

// Growth is how many bytes a call kept, given the heap after the call before. That is what outlives
// it, or if more, what its own objects gained while it ran, scaled to the whole of it.
func (h *Heap) Growth(before *Heap) float64 {
	outlives := max(0, h.After-before.After)
	if len(h.lateMarks()) < 2 {
		return outlives
	}
	var at, live [2][]float64
	for set, marks := range [][]Mark{h.Marks[:len(markPlaces)/2], h.lateMarks()} {
		for _, mark := range marks {
			at[set], live[set] = append(at[set], mark.Allocated), append(live[set], mark.Live)
		}
	}
	// Marks also hold what an operation was working on, so every late one must be above every early one.
	if slices.Min(live[1]) <= slices.Max(live[0]) {
		return outlives
	}
	gained := (stats.Mean(live[1]) - stats.Mean(live[0])) * h.Allocated / (stats.Mean(at[1]) - stats.Mean(at[0]))
	// What outlives the call is exact, and the marks see that too.
	if outlives > 0.8*gained {
		return outlives
	}
	return max(outlives, min(gained, h.Allocated))
}

// Forecast is how to follow a call of n operations that comes after this one, which was followed too.
func (r Result) Forecast(n int) *Follow {
	if r.Heap == nil {
		return &Follow{}
	}
	scale := float64(n) / float64(r.N)
	return &Follow{Bytes: scale * r.Heap.Allocated, Time: time.Duration(scale * float64(r.Window.Span))}
}
