package metric

import (
	"slices"
	"testing"
)

func TestWhatIsSaidOfTimeCoversThroughputAndNotTheReverse(t *testing.T) {
	if !Time.Covers(Throughput) || Throughput.Covers(Time) || Time.Covers(Bytes) || Time.Covers("frames/s") {
		t.Error("only MB/s follows ns/op")
	}
}

func TestUnitsSortAsGoTestPrintsThem(t *testing.T) {
	units := []Unit{Allocs, "z/op", Bytes, Throughput, "a/op", Time}
	slices.SortStableFunc(units, Compare)
	if want := []Unit{Time, Throughput, "z/op", "a/op", Bytes, Allocs}; !slices.Equal(units, want) {
		t.Errorf("got %q", units)
	}
}
