package headroom

import (
	"math"
	"slices"

	"github.com/benchrun/benchrun/impls/resources"
)

// Wildcard is the user or group name that stands for all the others.
const Wildcard = "*"

const unlimited resources.Ref = -1

// An account is the usage of one queue, or of one user or group in one queue.
type account struct {
	limit   resources.Ref // or unlimited
	usage   resources.Ref
	left    resources.Ref // limit less usage, as last computed
	leftAt  uint64        // left is current if this is greater than changed
	changed uint64        // the ledger's clock when the room last changed
	grown   uint64        // the ledger's clock when the room may last have grown
}

// A Queue is one level of the tree. Its usage includes its descendants'.
type Queue struct {
	parent      *Queue
	own         *account
	users       map[string]*account
	userLimits  map[string]resources.Ref
	groups      map[string]*account
	groupLimits []string // the groups with a limit, in the order they got it
}

// Usage returns the queue's live total. Callers must not change it.
func (q *Queue) Usage() resources.Ref { return q.own.usage }

// AddQueue adds a queue without limits under parent, or a root if that is nil.
func (l *Ledger) AddQueue(parent *Queue) *Queue {
	return &Queue{
		parent: parent, own: l.newAccount(),
		users: map[string]*account{}, userLimits: map[string]resources.Ref{}, groups: map[string]*account{},
	}
}

func (l *Ledger) newAccount() *account {
	return &account{limit: unlimited, usage: l.table.New(), left: l.table.New()}
}

func (l *Ledger) accountIn(accounts map[string]*account, name string) *account {
	if accounts[name] == nil {
		accounts[name] = l.newAccount()
	}
	return accounts[name]
}

// store puts a limit into old's place, or a new one. No amounts, or nothing
// but zeros, mean no limit.
func (l *Ledger) store(old resources.Ref, limit []resources.Amount) (resources.Ref, error) {
	if !slices.ContainsFunc(limit, func(a resources.Amount) bool { return a.Value != 0 }) {
		return unlimited, nil
	}
	if old == unlimited {
		old = l.table.New()
	}
	return old, l.table.Put(old, limit)
}

func (l *Ledger) setLimit(a *account, limit []resources.Amount) error {
	stored, err := l.store(a.limit, limit)
	if err == nil {
		l.relimit(a, stored)
	}
	return err
}

func (l *Ledger) relimit(a *account, limit resources.Ref) {
	l.clock++
	l.grown, l.limitsSet = l.clock, l.clock
	a.limit, a.changed, a.grown = limit, l.clock, l.clock
}

// SetMax sets or lifts a queue's maximum. The root's is the cluster's capacity.
func (l *Ledger) SetMax(q *Queue, limit []resources.Amount) error { return l.setLimit(q.own, limit) }

// SetUserLimit sets or lifts a user's limit in a queue. The Wildcard's applies
// separately to each user who has none there.
func (l *Ledger) SetUserLimit(q *Queue, user string, limit []resources.Amount) error {
	old, ok := q.userLimits[user]
	if !ok {
		old = unlimited
	}
	stored, err := l.store(old, limit)
	if err != nil {
		return err
	}
	if q.userLimits[user] = stored; stored == unlimited {
		delete(q.userLimits, user)
	}
	for name, a := range q.users {
		if name == user || user == Wildcard {
			l.relimit(a, q.limitOf(name))
		}
	}
	return nil
}

func (q *Queue) limitOf(user string) resources.Ref {
	for _, name := range []string{user, Wildcard} {
		if limit, ok := q.userLimits[name]; ok {
			return limit
		}
	}
	return unlimited
}

// SetGroupLimit sets or lifts a group's limit in a queue. The Wildcard's is one
// pool, shared by the applications tied to it.
func (l *Ledger) SetGroupLimit(q *Queue, group string, limit []resources.Amount) error {
	a := l.accountIn(q.groups, group)
	if err := l.setLimit(a, limit); err != nil {
		return err
	}
	if a.limit == unlimited {
		q.groupLimits = slices.DeleteFunc(q.groupLimits, func(name string) bool { return name == group })
	} else if !slices.Contains(q.groupLimits, group) {
		q.groupLimits = append(q.groupLimits, group)
	}
	return nil
}

// groupFor picks an application's one group: from the leaf upward, the first
// limited group that the user is in, or else that level's wildcard.
func (q *Queue) groupFor(memberOf []string) (string, bool) {
	for ; q != nil; q = q.parent {
		for _, group := range q.groupLimits {
			if group != Wildcard && slices.Contains(memberOf, group) {
				return group, true
			}
		}
		if slices.Contains(q.groupLimits, Wildcard) {
			return Wildcard, true
		}
	}
	return "", false
}

// boundless returns the value that limits nothing: nil where the table has it,
// and otherwise the largest amount of every type.
func boundless(table resources.Table) (resources.Ref, error) {
	r := table.New()
	amounts := table.Get(r)
	for i := range amounts {
		amounts[i].Value = math.MaxInt64
	}
	return r, table.Put(r, amounts)
}
