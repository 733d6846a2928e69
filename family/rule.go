package family

import (
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
)

// A Rule is something that holds for every variant.
type Rule[F any] struct {
	Name  string
	Check func(c *Checker, design F)
	// Seeds is how many times a random rule runs, each with its own seed. Zero means once.
	Seeds int
}

// A Checker keeps the first thing that one run of a rule finds wrong. The zero
// Checker is ready to use. It belongs to one goroutine.
type Checker struct {
	seed uint64
	err  error
	rng  *rand.Rand

	replaying bool  // only the steps in script are taken, and they are logged
	script    []int // ascending
	taken     []int
	log       []string
}

// Err returns what the checker has found, or nil.
func (c *Checker) Err() error { return c.err }

// Equal expects got to be deeply equal to want.
func (c *Checker) Equal(what string, got, want any) {
	if c.err == nil && !reflect.DeepEqual(got, want) {
		c.err = fmt.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

// Is expects an error to match want, which may be nil.
func (c *Checker) Is(what string, got, want error) {
	if c.err == nil && !errors.Is(got, want) {
		c.err = fmt.Errorf("%s: got error %q, want %q", what, fmt.Sprint(got), fmt.Sprint(want))
	}
}

func newRand(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

// Rand returns the generator for a rule's set-up.
func (c *Checker) Rand() *rand.Rand {
	if c.rng == nil {
		c.rng = newRand(c.seed)
	}
	return c.rng
}

// Steps yields up to n numbered steps, and stops once the checker has found
// something. A failing rule is run again with steps left out, so a step must
// draw only from the generator that comes with it, and be valid in any state.
func (c *Checker) Steps(n int) iter.Seq2[int, *rand.Rand] {
	return func(yield func(int, *rand.Rand) bool) {
		source := new(rand.PCG)
		rng := rand.New(source)
		take := func(step int) bool {
			const spread = 0x9e3779b97f4a7c15 // so that neighbouring steps start far apart
			source.Seed(c.seed, uint64(step+1)*spread)
			c.taken = append(c.taken, step)
			return c.err == nil && yield(step, rng) && c.err == nil
		}
		for i := 0; i < n && (!c.replaying || i < len(c.script)); i++ {
			step := i
			if c.replaying {
				step = c.script[i]
			}
			if !take(step) {
				return
			}
		}
	}
}

// Logf says what a step does, for the report of a failing sequence.
func (c *Checker) Logf(format string, args ...any) {
	if c.replaying {
		c.log = append(c.log, fmt.Sprintf(format, args...))
	}
}

func (r Rule[F]) run(c *Checker, design F) (checked *Checker) {
	defer func() {
		if p := recover(); p != nil && c.err == nil {
			c.err = fmt.Errorf("panic: %v", p)
		}
		checked = c
	}()
	r.Check(c, design)
	return c
}

// violation reports the first seed on which a design breaks the rule.
func (r Rule[F]) violation(design F, first uint64) error {
	for i := range uint64(max(r.Seeds, 1)) {
		c := r.run(&Checker{seed: first + i}, design)
		switch {
		case c.err == nil:
		case len(c.taken) > 0:
			short := r.shorten(c, design)
			return fmt.Errorf("%s: %w (seed %d, shortened from %d steps to %d)%s",
				r.Name, short.err, c.seed, len(c.taken), len(short.taken), listing(short.log))
		case c.rng != nil:
			return fmt.Errorf("%s: %w (seed %d)", r.Name, c.err, c.seed)
		default:
			return fmt.Errorf("%s: %w", r.Name, c.err)
		}
	}
	return nil
}

// Shortening ends after this many runs, or this many steps in all.
const (
	mostReplays     = 2000
	mostReplaySteps = 2_000_000
)

// shorten leaves out ever smaller blocks of steps, wherever the rule still fails without them.
func (r Rule[F]) shorten(failed *Checker, design F) *Checker {
	replays, steps := 0, 0
	stillFails := func(script []int) bool {
		c := r.run(&Checker{seed: failed.seed, replaying: true, script: script}, design)
		replays, steps = replays+1, steps+len(c.taken)
		if c.err != nil {
			failed = c
		}
		return c.err != nil
	}
	stillFails(failed.taken)
	for block := len(failed.taken) / 2; block > 0; block = (block + min(block-1, 1)) / 2 {
		for at := 0; at < len(failed.taken) && replays < mostReplays && steps < mostReplaySteps; {
			if !stillFails(slices.Concat(failed.taken[:at], failed.taken[min(at+block, len(failed.taken)):])) {
				at += block
			}
		}
	}
	return failed
}

// listing is the end of a log, one indented line to a step.
func listing(log []string) string {
	const mostLines = 40
	if cut := len(log) - mostLines; cut > 0 {
		log = append([]string{fmt.Sprintf("(%d more)", cut)}, log[cut:]...)
	}
	return strings.Join(append([]string{""}, log...), "\n\t")
}
