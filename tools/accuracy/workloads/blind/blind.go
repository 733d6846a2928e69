// Package blind has the changes that short samples of CPU time on one shared core would misjudge.
// knob.Changed turns each from its base form to its head form.
package blind

import (
	"math/rand/v2"
	"os"
	"runtime"
	"sync"
	"time"

	"github.com/benchrun/benchrun/tools/accuracy/workloads/knob"
)

// Spin is about a nanosecond of arithmetic a step.
//
//go:noinline
func Spin(steps int) {
	x := uint64(steps)
	for range steps {
		x = x*6364136223846793005 + x>>17
	}
	if x == 1 {
		runtime.Gosched() // keeps the result in use, with no shared write
	}
}

// pick returns the value for this side.
func pick(base, head int) int {
	if knob.Changed {
		return head
	}
	return base
}

// Sleep works, and at head also sleeps when i is a multiple of every.
func Sleep(i, every int) {
	Spin(160_000)
	if knob.Changed && i%every == 0 {
		time.Sleep(time.Millisecond)
	}
}

var global sync.Mutex

// Lock works, at head under a global lock.
func Lock() {
	if knob.Changed {
		global.Lock()
		defer global.Unlock()
	}
	Spin(2000)
}

// Split works, at head on two goroutines.
func Split() {
	parts := pick(1, 2)
	var others sync.WaitGroup
	for range parts - 1 {
		others.Go(func() { Spin(1_000_000 / parts) })
	}
	Spin(1_000_000 / parts)
	others.Wait()
}

// Node is a list cell.
type Node struct {
	Next *Node
	Load [5]int
}

// List allocates a list.
func List(length int) (head *Node) {
	for range length {
		head = &Node{Next: head}
	}
	return head
}

// Garbage works and allocates, at head twice as much.
func Garbage() *Node {
	Spin(1000)
	return List(pick(50, 100))
}

// Cycle returns a random cycle through 400 KB, or at head through 4 MB.
func Cycle() []uint32 {
	next := make([]uint32, pick(100_000, 1_000_000))
	for i := range next {
		next[i] = uint32(i)
	}
	random := rand.New(rand.NewPCG(3, 5))
	for i := len(next) - 1; i > 0; i-- {
		j := random.IntN(i)
		next[i], next[j] = next[j], next[i]
	}
	return next
}

// Brief is a fraction of a microsecond of work, at head 80% more.
func Brief() { Spin(pick(200, 360)) }

// Append is a little work, and at head a compaction when i is a multiple of four million.
func Append(i int) {
	if Spin(20); knob.Changed && i%4_000_000 == 0 {
		Spin(20_000_000)
	}
}

// Store writes a file that is twice as long at head.
func Store(path string) error { return os.WriteFile(path, make([]byte, pick(1000, 2000)), 0o600) }

// Digest works in proportion to the file's length.
func Digest(path string) error {
	data, err := os.ReadFile(path)
	Spin(50 * len(data))
	return err
}
