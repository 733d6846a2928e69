package asks

import (
	"encoding/binary"
	"math/bits"
	"math/rand/v2"
)

// keyTable finds asks by key. It hashes a key once for a swap or a removal,
// where a Go map needs a lookup and then a write. Its groups are at most half
// full on average, so an operation nearly always reads one cache line and
// takes the same branches.
type keyTable struct {
	groups []keyGroup // a power of two of them
	held   int
	seed   [2]uint64
}

type keyGroup struct {
	// tags has a byte for each ask: zero if the place is free, or else seven
	// bits of the hash under a set top bit. Its last byte counts the asks that
	// found the group full and went on, and stays at 255 once it gets there.
	tags uint64
	asks [groupSize]*Ask
}

const (
	groupSize = 7
	lowBits   = 0x0001010101010101
	topBits   = lowBits << 7
	onePassed = 1 << (8 * groupSize)
	maxPassed = 255 * onePassed
)

func tagOf(hash uint64) uint64 { return hash>>57 | 0x80 }

// matches sets the top bit of each byte that has the hash's tag, and at times
// that of another taken place.
func (g *keyGroup) matches(hash uint64) uint64 {
	differ := g.tags ^ tagOf(hash)*lowBits
	return (differ - lowBits) &^ differ & topBits
}

func firstPlace(marks uint64) int { return bits.TrailingZeros64(marks) >> 3 }

// hash folds in 16 bytes with each wide multiplication. The seed is random, so
// no set of keys collides in every table.
func (t *keyTable) hash(key string) uint64 {
	state := t.seed[0] + uint64(len(key))*t.seed[1]
	var x, y uint64
	switch n := len(key); {
	case n >= 8:
		for rest := key; len(rest) > 16; rest = rest[16:] {
			state = fold(load64(rest)^t.seed[1], load64(rest[8:])^state)
		}
		x, y = load64(key[max(n-16, 0):]), load64(key[n-8:])
	case n >= 4:
		x, y = load32(key), load32(key[n-4:])
	case n > 0:
		x, y = uint64(key[0])<<8|uint64(key[n/2]), uint64(key[n-1])
	}
	return fold(x^t.seed[1], y^state)
}

func fold(x, y uint64) uint64 {
	high, low := bits.Mul64(x, y)
	return high ^ low
}

func load32(s string) uint64 { return uint64(binary.LittleEndian.Uint32([]byte(s))) }
func load64(s string) uint64 { return binary.LittleEndian.Uint64([]byte(s)) }

func (t *keyTable) group(at uint64) *keyGroup { return &t.groups[at&uint64(len(t.groups)-1)] }

func (t *keyTable) Reset(room int) {
	clear(t.groups)
	if t.held = 0; len(t.groups)*groupSize <= 2*room {
		t.groups = make([]keyGroup, max(4, 1<<bits.Len(uint(2*room/groupSize))))
		t.seed = [2]uint64{rand.Uint64(), rand.Uint64()}
	}
}

func (t *keyTable) Put(a *Ask) (replaced *Ask) {
	if 2*t.held >= len(t.groups)*groupSize {
		t.grow()
	}
	hash := t.hash(a.Key)
	g := t.group(hash)
	if g.matches(hash) != 0 || g.tags >= onePassed {
		replaced = t.Take(a.Key)
	}
	for at := hash + 1; g.tags&topBits == topBits; at++ {
		if g.tags < maxPassed {
			g.tags += onePassed
		}
		g = t.group(at)
	}
	place := firstPlace(^g.tags & topBits)
	g.tags |= tagOf(hash) << (8 * place & 63)
	g.asks[place] = a
	t.held++
	return replaced
}

func (t *keyTable) grow() {
	old := t.groups
	t.groups = nil
	t.Reset(t.held)
	for i := range old {
		for taken := old[i].tags & topBits; taken != 0; taken &= taken - 1 {
			t.Put(old[i].asks[firstPlace(taken)])
		}
	}
}

// Find is rare enough that it needs no search of its own.
func (t *keyTable) Find(key string) *Ask {
	a := t.Take(key)
	if a != nil {
		t.Put(a)
	}
	return a
}

func (t *keyTable) Take(key string) *Ask {
	hash := t.hash(key)
	for at := hash; ; at++ {
		g := t.group(at)
		for m := g.matches(hash); m != 0; m &= m - 1 {
			place := firstPlace(m)
			if a := g.asks[place]; a.Key == key {
				g.asks[place] = nil
				g.tags &^= 0xff << (8 * place & 63)
				t.held--
				t.unpass(hash, at)
				return a
			}
		}
		if g.tags < onePassed || at-hash == uint64(len(t.groups)) {
			return nil
		}
	}
}

// unpass takes an ask off the counts of the groups that it passed.
func (t *keyTable) unpass(from, to uint64) {
	for ; from != to; from++ {
		if g := t.group(from); g.tags < maxPassed {
			g.tags -= onePassed
		}
	}
}
