// Package headroom is the family of limit checks: whether an ask fits under
// the limits of its queues, its user and its group, at every level of a tree.
// It computes on any table of the resources family.
package headroom

import (
	"github.com/benchrun/benchrun/family"
	"github.com/benchrun/benchrun/impls/resources"
)

// A Checker is one design for checking headroom. Its answers are always those
// of a fresh computation. It learns of changed limits and usage from the
// counters of the ledger and its accounts.
type Checker interface {
	// Submitted notes a new pending ask of the application.
	Submitted(app *App, amount resources.Ref)
	// Admits reports whether any pending ask of the application fits.
	Admits(app *App) bool
	// Room returns the application's headroom, valid until the next call.
	Room(app *App) resources.Ref
}

// A Constructor makes a checker for a ledger that has no applications yet.
type Constructor func(*Ledger) Checker

// Variants are the designs, baseline first.
var Variants = family.List[Constructor]{
	{Name: "uncached", New: newUncached},
	{Name: "cached", New: newCached},
	{Name: "watch", New: newWatch},
}

// narrow sets dst to the least of start and what the accounts have left.
func (l *Ledger) narrow(dst, start resources.Ref, accounts []*account) {
	ops := l.ops[:0]
	for _, a := range accounts {
		if a.limit != unlimited {
			ops = append(ops, resources.Op{Dst: a.left, Left: a.limit, Right: a.usage})
		}
	}
	l.table.SubExisting(ops)
	for i := range ops {
		ops[i] = resources.Op{Dst: dst, Left: start, Right: ops[i].Dst}
		start = dst
	}
	if len(ops) == 0 {
		ops = append(ops, resources.Op{Dst: dst, Left: start, Right: start})
	}
	l.table.Min(ops)
	l.ops = ops
}

// firstFit returns the index of the first amount that fits in room, or -1.
// Batches grow, so that an early fit wastes little and a long run of refusals
// makes few calls.
func (l *Ledger) firstFit(room resources.Ref, amounts []resources.Ref) int {
	for done, size := 0, 2; done < len(amounts); size = min(4*size, len(l.fits)) {
		batch := amounts[done:min(done+size, len(amounts))]
		l.table.FitInMaxUndef(room, batch, l.fits[:])
		for i, fits := range l.fits[:len(batch)] {
			if fits {
				return done + i
			}
		}
		done += len(batch)
	}
	return -1
}

// stateOf returns a checker's record for the application, from a slice that it
// keeps by application id.
func stateOf[S any](states *[]S, app *App, fresh func() S) *S {
	for len(*states) <= app.id {
		*states = append(*states, fresh())
	}
	return &(*states)[app.id]
}
