package family_test

import (
	"flag"
	"go/build"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/benchrun/benchrun/family"
)

type (
	setFamily = family.Family[func() Set]
	setList   = family.List[func() Set]
)

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want an error with %q", err, part)
		}
	}
}

type panicky struct{ mapSet }

func (s panicky) Remove(key int) bool {
	if len(s.mapSet) == 3 {
		panic("three keys")
	}
	return s.mapSet.Remove(key)
}

func TestAFailingSequenceIsShortened(t *testing.T) {
	for _, seed := range []string{"1", "77", "123456789"} {
		t.Setenv("BENCH_SEED", seed)
		wantError(t, sets.Check(newWordSet), "disagrees with map", "seed "+seed+",", "steps to 2)")
		wantError(t, sets.Check(func() Set { return panicky{mapSet{}} }), "panic: three keys", "steps to 4)")
	}
}

func TestAModelReplacesTheFirstVariant(t *testing.T) {
	f := setFamily{Variants: setList{{Name: "word", New: newWordSet}}, Model: newMapSet, Workloads: sets.Workloads}
	wantError(t, f.Check(newWordSet), "disagrees with the model")
}

func TestAFamilyThatProvesNothingIsRefused(t *testing.T) {
	for want, f := range map[string]setFamily{
		"no variants":           {Workloads: sets.Workloads},
		"nothing to run":        {Variants: sets.Variants},
		"nothing to be held to": {Variants: sets.Variants[:1], Workloads: sets.Workloads},
		"name of its own":       {Variants: setList{sets.Variants[0], sets.Variants[0]}, Workloads: sets.Workloads},
		"Sequence or Repeat":    {Variants: sets.Variants, Workloads: []family.Workload[func() Set]{{Name: "bare"}}},
	} {
		wantError(t, f.Check(newMapSet), want)
	}
	t.Setenv("BENCH_SEED", "-1")
	wantError(t, sets.Check(newMapSet), "BENCH_SEED")
}

// timed runs a family's benchmark, and returns how many variants got timed and their allocations per operation.
func timed(t *testing.T, variants setList, w family.Workload[func() Set]) (pairs int, allocations uint64) {
	benchtime := flag.Lookup("test.benchtime").Value
	defer func(before string) { _ = benchtime.Set(before) }(benchtime.String())
	if err := benchtime.Set("1000x"); err != nil {
		t.Fatal(err)
	}
	w.After = func(*testing.B) { pairs++ }
	result := testing.Benchmark(setFamily{Variants: variants, Workloads: []family.Workload[func() Set]{w}}.Benchmark)
	return pairs, result.MemAllocs
}

func TestOnlyAVariantThatAgreesIsTimed(t *testing.T) {
	fill := family.Repeat("fill", 200, func(_ testing.TB, newSet func() Set, rng *rand.Rand) func() bool {
		s := newSet()
		return func() bool { return s.Add(rng.IntN(100)) }
	})
	variants := setList{{Name: "sorted", New: newSortedSet}, {Name: "word", New: newWordSet}}
	for _, w := range []family.Workload[func() Set]{sets.Workloads[0], fill} {
		if pairs, allocations := timed(t, variants, w); pairs != 1 || allocations != 0 {
			t.Errorf("%s: timed %d variants with %d allocations, want one with none", w.Name, pairs, allocations)
		}
	}
}

func TestImportsOnlyTheStandardLibrary(t *testing.T) {
	pkg, err := build.ImportDir(".", 0)
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range pkg.Imports {
		if strings.Contains(path, ".") {
			t.Errorf("family imports %s", path)
		}
	}
}
