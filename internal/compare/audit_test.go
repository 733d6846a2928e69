package compare

import (
	"testing"

	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

// addRound gives base 100 ns/op, and head that times the ratio.
func addRound(base, head *record.Entry, length record.Length, layout int, ratio float64) {
	for e, amount := range map[*record.Entry]float64{base: 100, head: 100 * ratio} {
		e.Samples = append(e.Samples, record.Sample{
			Method: record.Shared, Length: length, Round: len(e.Samples), Layout: layout, N: 1, Values: []record.Value{{Unit: metric.Time, Amount: amount}},
		})
	}
}

func TestAuditsThatEndedOneRegimeCannotEndTheNextAlone(t *testing.T) {
	base, head := &record.Entry{Side: "base"}, &record.Entry{Side: "head"}
	for i := range 3 {
		addRound(base, head, record.Full, 2+i, 1.045)
	}
	for i := range 9 {
		addRound(base, head, record.Medium, 2+i, 1+0.001*float64(i%3-1))
	}
	g := &record.Group{Method: record.Shared, Length: record.Medium, Audited: true, Entries: []*record.Entry{base, head}}
	for _, want := range []Finding{Doubtful, Disagrees} {
		if row := JudgeGroup(&record.Run{Kind: record.Gate}, g).Rows[0]; row.finding != want || row.Verdict != Unclear {
			t.Errorf("finding %d and verdict %s, want %d and unclear", row.finding, row.Verdict, want)
		}
		addRound(base, head, record.Full, 5, 1.045)
	}
}

func TestAuditsCountTogether(t *testing.T) {
	for name, c := range map[string]struct {
		rounds  int
		short   float64
		audits  []float64
		finding Finding
		verdict Verdict
	}{
		"none":                           {9, 1, nil, Unaudited, Unclear},
		"one that agrees":                {9, 1.05, []float64{1.04}, Agrees, Worse},
		"one that sees no change":        {9, 1.035, []float64{1.005}, Doubtful, Unclear},
		"scattered about the samples":    {9, 1, []float64{1.06, 0.95}, Agrees, Same},
		"scattered, and off":             {9, 1, []float64{1.15, 0.99, 1.04}, Doubtful, Unclear},
		"one near among several further": {9, 1, []float64{1.043, 1.026, 1.047}, Disagrees, Unclear},
		"near, but past the threshold":   {9, 1.01, []float64{1.035}, Doubtful, Unclear},
		"one stray among three":          {9, 1.045, []float64{0.89, 1.044, 1.042}, Agrees, Worse},
		"against a single sample":        {1, 1, []float64{1.043, 1.026, 1.047}, Doubtful, Unclear},
	} {
		base, head := &record.Entry{Side: "base"}, &record.Entry{Side: "head"}
		for i := range c.rounds {
			addRound(base, head, record.Short, 2+i, c.short+0.001*float64(i%3-1))
		}
		for i, ratio := range c.audits {
			addRound(base, head, record.Full, 2+i, ratio)
		}
		g := &record.Group{Method: record.Shared, Audited: true, Entries: []*record.Entry{base, head}}
		if row := JudgeGroup(&record.Run{Kind: record.Gate}, g).Rows[0]; row.finding != c.finding || row.Verdict != c.verdict {
			t.Errorf("%s: finding %d and verdict %s, want %d and %s", name, row.finding, row.Verdict, c.finding, c.verdict)
		}
	}
}
