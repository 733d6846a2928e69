package cycle

import (
	"github.com/benchrun/benchrun/impls/asks"
	"github.com/benchrun/benchrun/impls/headroom"
	"github.com/benchrun/benchrun/impls/nodes"
)

// A pod is one PodSpec as each family sees it.
type pod struct {
	ask    asks.Ask
	demand headroom.Ask
	bound  nodes.Pod

	spec    *PodSpec
	app     *application
	host    *host
	due     int  // the tick of its release
	retryAt int  // the tick before which it is not worth another node search
	next    *pod // in a line or a wheel
}

// A line is pods waiting to arrive, first in first out.
type line struct{ first, last *pod }

func (l *line) push(p *pod) {
	if p.next = nil; l.first == nil {
		l.first = p
	} else {
		l.last.next = p
	}
	l.last = p
}

func (l *line) pop() *pod {
	p := l.first
	l.first = p.next
	return p
}

// A wheel is running pods by the tick of their release. It is longer than any stay.
type wheel []*pod

func (w wheel) slot(tick int) **pod { return &w[tick%len(w)] }

func (w wheel) add(p *pod) {
	slot := w.slot(p.due)
	p.next, *slot = *slot, p
}

func (w wheel) remove(p *pod) {
	link := w.slot(p.due)
	for *link != p {
		link = &(*link).next
	}
	*link = p.next
}
