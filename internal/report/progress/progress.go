// Package progress shows how far a run has come: a bar on a terminal, and a plain line now and then in a log.
package progress

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// Step is a point in one phase of a run.
type Step struct {
	Phase       string
	Done, Total int
	// Left is the time still needed, or 0 if unknown.
	Left time.Duration
	What string
}

// Display shows steps. It is safe for concurrent use.
type Display struct {
	mu    sync.Mutex
	w     io.Writer
	width int

	bar     *progressbar.ProgressBar
	printed map[string]bool
	last    time.Time
}

// logEvery is how often a log gets another line of the same phase.
const logEvery = 10 * time.Second

// New returns a display that writes to w.
func New(w io.Writer) *Display {
	return &Display{w: w, width: Width(w), printed: map[string]bool{}}
}

// Width returns the width of the terminal that w is, or 0 if it is none.
func Width(w io.Writer) int {
	if file, ok := w.(*os.File); ok && os.Getenv("TERM") != "dumb" {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil {
			return width
		}
	}
	return 0
}

// Show brings the display up to date.
func (d *Display) Show(s Step) {
	d.mu.Lock()
	defer d.mu.Unlock()
	text := s.Phase
	if s.Total > 0 {
		text += fmt.Sprintf(" %d/%d", s.Done, s.Total)
	}
	if s.Left > 0 {
		text += fmt.Sprintf(", about %v left", max(time.Second, s.Left.Round(time.Second)))
	}
	if s.What != "" {
		text += ": " + s.What
	}
	if d.width == 0 {
		if !d.printed[s.Phase] || time.Since(d.last) >= logEvery {
			d.printed[s.Phase], d.last = true, time.Now()
			fmt.Fprintln(d.w, "benchrun:", text)
		}
		return
	}
	const steps, barWidth = 1000, 20
	if d.bar == nil {
		d.bar = progressbar.NewOptions(steps, progressbar.OptionSetWriter(d.w), progressbar.OptionSetWidth(barWidth),
			progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false), progressbar.OptionShowDescriptionAtLineEnd(),
			progressbar.OptionThrottle(100*time.Millisecond))
		d.last = time.Now()
	}
	part := float64(s.Done) / float64(max(1, s.Total))
	if s.Left > 0 {
		// Benchmarks are sampled side by side and finish late, so time tells more than their count.
		part = float64(time.Since(d.last)) / float64(time.Since(d.last)+s.Left)
	} else {
		d.last = time.Now()
	}
	// A line that wraps cannot be drawn over.
	runes := []rune(strings.ToValidUTF8(text, "?"))
	d.bar.Describe(string(runes[:min(len(runes), max(0, d.width-barWidth-12))]))
	_ = d.bar.Set(min(steps-1, int(part*steps))) // a closed terminal is no reason to stop
}

// Say prints a line that stays.
func (d *Display) Say(format string, args ...any) {
	d.Clear()
	fmt.Fprintf(d.w, "benchrun: "+format+"\n", args...)
}

// Clear removes the bar, so that results start on a clean line.
func (d *Display) Clear() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.bar != nil {
		_ = d.bar.Clear()
		d.bar = nil
	}
}
