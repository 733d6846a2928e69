// Package conform runs a family's conformance suite on its variants. A suite
// returns what it finds as an error, so that the suite itself can be tested.
package conform

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/benchrun/benchrun/impls"
)

// A Case checks one rule against a variant's constructor.
type Case[F any] struct {
	Rule  string
	Check func(c *Checker, design F)
}

// A Suite is the cases that every variant of a family passes.
type Suite[F any] []Case[F]

// Random returns one case for each of the first few seeds.
func Random[F any](seeds uint64, check func(c *Checker, design F, rng *rand.Rand)) Suite[F] {
	var suite Suite[F]
	for seed := range seeds {
		suite = append(suite, Case[F]{
			Rule:  fmt.Sprintf("agrees with the model on seed %d", seed),
			Check: func(c *Checker, design F) { check(c, design, rand.New(rand.NewPCG(seed, seed))) },
		})
	}
	return suite
}

// Violations returns the first violation of each case, joined.
func (s Suite[F]) Violations(design F) error {
	var all []error
	for _, rule := range s {
		var c Checker
		if rule.Check(&c, design); c.err != nil {
			all = append(all, fmt.Errorf("%s: %w", rule.Rule, c.err))
		}
	}
	return errors.Join(all...)
}

// Passes fails the test for each variant that breaks a rule.
func (s Suite[F]) Passes(t *testing.T, variants impls.List[F]) {
	for _, v := range variants {
		t.Run(v.Name, func(t *testing.T) {
			if err := s.Violations(v.New); err != nil {
				t.Error(err)
			}
		})
	}
}

// Catches fails the test for each broken variant that breaks no rule.
func (s Suite[F]) Catches(t *testing.T, broken impls.List[F]) {
	for _, v := range broken {
		t.Run(v.Name, func(t *testing.T) {
			if s.Violations(v.New) == nil {
				t.Error("the suite passed a broken variant")
			}
		})
	}
}

// A Checker keeps the first violation of a case.
type Checker struct{ err error }

// OK reports whether the case has found nothing so far.
func (c *Checker) OK() bool { return c.err == nil }

// Equal expects got to be deeply equal to want.
func (c *Checker) Equal(what string, got, want any) {
	if c.err == nil && !reflect.DeepEqual(got, want) {
		c.err = fmt.Errorf("%s (-want +got):\n%s", what, cmp.Diff(want, got))
	}
}

// Is expects an error to match want, which may be nil.
func (c *Checker) Is(what string, got, want error) {
	if c.err == nil && !errors.Is(got, want) {
		c.err = fmt.Errorf("%s: got error %q, want %q", what, fmt.Sprint(got), fmt.Sprint(want))
	}
}
