package plan

import (
	"slices"
	"strings"
	"testing"

	"github.com/benchrun/benchrun/internal/measure/worker"
	"github.com/benchrun/benchrun/internal/record"
)

func TestSplitVariant(t *testing.T) {
	for _, c := range []struct{ name, by, group, variant string }{
		{"A/impl=x/n=1", "impl", "A/n=1", "x"},
		{"A/simpl=x", "impl", "A/simpl=x", ""},
		{"A/impl=", "impl", "A/impl=", ""},
		{"A/impl=a=b", "impl", "A", "a=b"},
		{"A/n=1/x", ByLast, "A/n=1", "x"},
		{"A", ByLast, "A", ""},
		{"A/x", ByName, "all", "A/x"},
	} {
		if group, variant := splitVariant(c.name, c.by); group != c.group || variant != c.variant {
			t.Errorf("%s by %s gives %q and %q", c.name, c.by, group, variant)
		}
	}
}

func TestAFailedParentGetsARowOnlyWhereNoLeafTellsOfIt(t *testing.T) {
	// A name that ends in ! failed.
	for _, c := range []struct{ base, head, want string }{
		{"P/a P/b", "P!", "P/a P/b"},
		{"P!", "P/a", "P/a"},
		{"P/a P/b", "P! P/a", "P/a P/b"},
		{"P/a", "P! P/a", "P/a P"},
		{"P!", "P!", "P"},
		{"P", "P/a", "P P/a"},
		{"Pa/a", "P!", "Pa/a P"},
	} {
		var packages []*testPackage
		for _, names := range []string{c.base, c.head} {
			var leaves []*worker.Leaf
			for name := range strings.FieldsSeq(names) {
				leaf := &worker.Leaf{Name: strings.TrimSuffix(name, "!")}
				if leaves = append(leaves, leaf); leaf.Name != name {
					leaf.Failure = &worker.Failure{State: record.Failed}
				}
			}
			packages = append(packages, &testPackage{tops: []string{"P"}, leaves: map[discovery][]*worker.Leaf{{"P", 1}: leaves}})
		}
		v, err := new(Planner).discoverOn(t.Context(), packages, "P", 1)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, id := range v.order {
			got = append(got, id.Name)
		}
		if !slices.Equal(got, strings.Fields(c.want)) {
			t.Errorf("%s against %s gives rows %q, want %s", c.head, c.base, got, c.want)
		}
	}
}
