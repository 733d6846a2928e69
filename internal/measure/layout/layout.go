// Package layout keeps the link layouts of a test binary. Equal code differs by several percent
// from one to the next, so rounds are spread over many, and a verdict is about their mean.
package layout

import (
	"context"
	"errors"
	"math"
	"os"
	"sync"
	"time"

	"github.com/benchrun/benchrun/internal/gobuild"
)

// Program is a test binary that can be linked in several layouts, counted from 1. It is safe for concurrent use.
type Program interface {
	// Prepare does what all links have in common, and so is no part of any one's time.
	Prepare(ctx context.Context)
	Link(ctx context.Context, layout int) error
	Binary(layout int) gobuild.Binary
	Shuffles() bool
	// Addresses returns where each function starts in a layout.
	Addresses(layout int) (map[string]uint64, error)
}

// A Pool is a program whose first layout is linked. Only Alignment is safe for concurrent use.
type Pool struct {
	Program
	// Broken says why no more can be linked.
	Broken error
	// LinkTime is what the latest link took, and Bytes the size of all but the first.
	LinkTime time.Duration
	Bytes    int64

	// linked has an element for each layout after the first that has been begun.
	linked []bool

	mu sync.Mutex
	// halves has a digit for each layout that has been read, by function.
	halves map[string][]byte
	read   int
}

// Ready counts the layouts up to the first that is not linked.
func (p *Pool) Ready() int {
	ready := 0
	for ready < len(p.linked) && p.linked[ready] {
		ready++
	}
	return 1 + ready
}

// Limit is how many layouts there can be.
func (p *Pool) Limit() int {
	if p.Broken != nil || !p.Shuffles() {
		return p.Ready()
	}
	return math.MaxInt
}

// Begin returns the next layout that is not yet being linked, if that is at most wanted.
func (p *Pool) Begin(wanted int) (layout int, ok bool) {
	if layout = len(p.linked) + 2; layout > min(wanted, p.Limit()) {
		return 0, false
	}
	p.linked = append(p.linked, false)
	return layout, true
}

// End takes note of how a link went.
func (p *Pool) End(layout int, took time.Duration, err error) {
	if p.linked[layout-2], p.LinkTime = err == nil, took; p.Broken == nil {
		p.Broken = err
	}
	if info, err := os.Stat(p.Binary(layout).Path); err == nil {
		p.Bytes += info.Size()
	}
}

// Alignment has a digit for each layout up to a linked one: the half of a cache line in which a function starts.
// It is short where that cannot be read, which only makes the estimate slower.
func (p *Pool) Alignment(function string, upTo int) string {
	const halfLine = 32
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.halves == nil {
		p.halves = map[string][]byte{}
	}
	for ; p.read < upTo; p.read++ {
		addresses, _ := p.Addresses(p.read + 1)
		for name, address := range addresses {
			if digits := p.halves[name]; len(digits) == p.read {
				p.halves[name] = append(digits, byte('0'+address/halfLine%2))
			}
		}
	}
	return string(p.halves[function])
}

// Single is a program that benchrun does not link, and that so has one layout.
type Single struct{}

// Prepare does nothing.
func (Single) Prepare(context.Context) {}

// Link is never asked for.
func (Single) Link(context.Context, int) error { return errors.ErrUnsupported }

// Binary is empty: a command's leaf says how to run it.
func (Single) Binary(int) gobuild.Binary { return gobuild.Binary{} }

// Shuffles reports false.
func (Single) Shuffles() bool { return false }

// Addresses are not known.
func (Single) Addresses(int) (map[string]uint64, error) { return nil, errors.ErrUnsupported }
