package asks

import (
	"hash/maphash"
	"math/bits"
)

// keyTable is an Index that hashes a key once for a swap or a removal, where a
// Go map needs a lookup and then a write. It probes linearly in a table that is
// at most a third full, and closes a gap at once, so it never has to clean up.
type keyTable struct {
	slots []keySlot // a power of two of them
	held  int
	seed  maphash.Seed
}

type keySlot struct {
	hash uint64
	ask  *Ask
}

func (t *keyTable) Reset(room int) {
	clear(t.slots)
	if t.held = 0; len(t.slots) <= 3*room {
		t.slots, t.seed = make([]keySlot, max(64, 1<<bits.Len(uint(3*room)))), maphash.MakeSeed()
	}
}

// probe returns the key's slot, or the empty one where it would go.
func (t *keyTable) probe(hash uint64, key string) uint64 {
	mask := uint64(len(t.slots) - 1)
	for i := hash & mask; ; i = (i + 1) & mask {
		if s := &t.slots[i]; s.ask == nil || s.hash == hash && s.ask.Key == key {
			return i
		}
	}
}

func (t *keyTable) Put(a *Ask) *Ask {
	if 3*t.held >= len(t.slots) {
		t.grow()
	}
	hash := maphash.String(t.seed, a.Key)
	s := &t.slots[t.probe(hash, a.Key)]
	replaced := s.ask
	*s = keySlot{hash, a}
	t.held += flag(replaced == nil)
	return replaced
}

func (t *keyTable) grow() {
	old := t.slots
	t.slots = make([]keySlot, 2*len(old))
	for _, s := range old {
		if s.ask != nil {
			t.slots[t.probe(s.hash, s.ask.Key)] = s
		}
	}
}

func (t *keyTable) Find(key string) *Ask {
	return t.slots[t.probe(maphash.String(t.seed, key), key)].ask
}

func (t *keyTable) Take(key string) *Ask {
	gap, slots := t.probe(maphash.String(t.seed, key), key), t.slots
	a, mask := slots[gap].ask, uint64(len(slots)-1)
	if a == nil {
		return nil
	}
	for i := (gap + 1) & mask; slots[i].ask != nil; i = (i + 1) & mask {
		// An entry may move back as far as the slot that its hash names.
		if (i-slots[i].hash)&mask >= (i-gap)&mask {
			slots[gap], gap = slots[i], i
		}
	}
	slots[gap].ask = nil
	t.held--
	return a
}

func (t *keyTable) All(visit func(*Ask)) {
	for _, s := range t.slots {
		if s.ask != nil {
			visit(s.ask)
		}
	}
}
