package family

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// A Family is the variants of one interface and the work that they are given.
// F is the type of their constructors, such as func() Set.
type Family[F any] struct {
	Variants  List[F]
	Workloads []Workload[F]
	// Model, if set, is what the variants are held to in place of the first. It is not timed.
	Model F
	Rules []Rule[F]
}

// testSeeds is how many sequences the test draws for each workload.
const testSeeds = 8

// Test has a subtest for each variant, which fails if the variant breaks a
// rule or disagrees in a workload.
func (f Family[F]) Test(t *testing.T) {
	seed, err := f.prepare()
	if err != nil {
		t.Fatal(err)
	}
	for _, v := range f.Variants {
		t.Run("impl="+v.Name, func(t *testing.T) {
			if err := f.check(v.New, seed, testSeeds); err != nil {
				t.Error(err)
			}
		})
	}
	f.eachPair(func(name string, w Workload[F], v Variant[F]) {
		t.Run(name, func(t *testing.T) { w.start(t, v.New, f.reference(), seed) })
	})
}

// Benchmark times every variant on every workload. A variant that [Family.Check]
// rejects fails on all of them, and is never timed.
func (f Family[F]) Benchmark(b *testing.B) {
	seed, err := f.prepare()
	if err != nil {
		b.Fatal(err)
	}
	// All the work is inside the sub-benchmarks, so that selecting one pays for one.
	checks := map[string]func() error{}
	f.eachPair(func(name string, w Workload[F], v Variant[F]) {
		if checks[v.Name] == nil {
			checks[v.Name] = sync.OnceValue(func() error { return f.check(v.New, seed, 1) })
		}
		b.Run(name, func(b *testing.B) {
			if err := checks[v.Name](); err != nil {
				b.Fatal(err)
			}
			w.time(b, v.New, f.reference(), seed)
		})
	})
}

// Check returns every way in which a design breaks a rule or disagrees in a
// [Sequence]. Give it a design that is wrong on purpose, to test the family itself.
func (f Family[F]) Check(design F) error {
	seed, err := f.prepare()
	if err != nil {
		return err
	}
	return f.check(design, seed, testSeeds)
}

func (f Family[F]) check(design F, seed uint64, sequences int) error {
	var found []error
	for _, r := range f.Rules {
		found = append(found, r.violation(design, seed))
	}
	for _, w := range f.Workloads {
		if w.compare != nil {
			reference := f.reference()
			found = append(found, Rule[F]{
				Name: "disagrees with " + reference.Name + " in " + w.Name, Seeds: sequences,
				Check: func(c *Checker, design F) { w.compare(c, design, reference.New) },
			}.violation(design, seed))
		}
	}
	return errors.Join(found...)
}

func (f Family[F]) hasModel() bool { return !reflect.ValueOf(&f.Model).Elem().IsZero() }

func (f Family[F]) reference() Variant[F] {
	if f.hasModel() {
		return Variant[F]{"the model", f.Model}
	}
	return f.Variants[0]
}

func (f Family[F]) eachPair(visit func(name string, w Workload[F], v Variant[F])) {
	for _, w := range f.Workloads {
		for _, v := range slices.Concat(f.Variants, w.Also) {
			visit(w.Name+"/impl="+v.Name, w, v)
		}
	}
}

// prepare refuses a family that would prove nothing or mislabel its results, and returns the seed.
func (f Family[F]) prepare() (seed uint64, err error) {
	switch {
	case len(f.Variants) == 0:
		return 0, errors.New("the family has no variants: list them in Variants")
	case len(f.Rules) == 0 && len(f.Workloads) == 0:
		return 0, errors.New("the family has nothing to run: add a workload or a rule")
	case len(f.Rules) == 0 && len(f.Variants) == 1 && !f.hasModel():
		return 0, errors.New("the family's one variant has nothing to be held to: add another, a Model or a rule")
	}
	for _, w := range f.Workloads {
		if w.Name == "" || w.length < 1 {
			return 0, fmt.Errorf("workload %q: make it with Sequence or Repeat, a name and at least one operation", w.Name)
		}
		names := slices.Concat(f.Variants, w.Also).Names()
		for i, name := range names {
			if name == "" || strings.Contains(name, "/") || slices.Contains(names[:i], name) {
				return 0, fmt.Errorf("variant %q: give each a name of its own, without a slash", name)
			}
		}
	}
	text := os.Getenv("BENCH_SEED")
	if text == "" {
		return 1, nil
	}
	if seed, err = strconv.ParseUint(text, 10, 64); err != nil {
		return 0, fmt.Errorf("BENCH_SEED=%q: set it to a whole number, 0 or more", text)
	}
	return seed, nil
}
