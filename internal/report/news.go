package report

import (
	"cmp"

	"github.com/benchrun/benchrun/internal/compare"
)

// news orders rows, worst first.
type news int

const (
	broken news = iota
	worse
	overLimit
	accepted
	stillBroken
	removed
	newlySkipped
	edited
	suspect
	unsampled
	unclear
	better
	same
	added
	skipped
	measured
	unaffected
)

// tone is the colour of a piece of news, and its CSS class.
type tone string

const (
	bad   tone = "bad"
	doubt tone = "doubt"
	good  tone = "good"
	faint tone = "faint"
)

var newsStyle = [...]struct {
	label string
	tone  tone
}{
	broken:       {"failed", bad},
	worse:        {"worse", bad},
	overLimit:    {"over the limit", bad},
	accepted:     {"worse but accepted", doubt},
	stillBroken:  {"failing at base", doubt},
	removed:      {"removed", doubt},
	newlySkipped: {"newly skipped", doubt},
	edited:       {"edited", doubt},
	suspect:      {"suspect", doubt},
	unsampled:    {"not sampled", doubt},
	unclear:      {"unclear", doubt},
	better:       {"better", good},
	same:         {"same", ""},
	added:        {"added", ""},
	skipped:      {"skipped", faint},
	measured:     {"measured", ""},
	unaffected:   {"unaffected", faint},
}

func newsOf(r *compare.Row) news {
	if r.Max != nil && r.Accepted == "" && r.Verdict != compare.Worse {
		return overLimit
	}
	switch r.Verdict {
	case compare.Failed:
		if r.Blocks == compare.Error {
			return broken
		}
		return stillBroken
	case compare.Worse:
		if r.Accepted != "" {
			return accepted
		}
		return worse
	case compare.Removed:
		return removed
	case compare.Skipped:
		if r.NewlySkipped {
			return newlySkipped
		}
		return skipped
	case compare.Edited:
		return edited
	case compare.Unclear:
		if r.Suspect {
			return suspect
		} else if r.Samples == 0 && r.HeadValue == nil {
			return unsampled
		}
		return unclear
	case compare.Better:
		return better
	case compare.Same:
		if r.HeadValue == nil {
			return unaffected
		}
		return same
	case compare.Added:
		return added
	}
	return measured
}

func toneOf(r *compare.Row) tone {
	if r.Blocks != "" {
		return bad
	}
	return newsStyle[newsOf(r)].tone
}

// worstFirst puts rows that block before the rest, then worse news, then larger changes.
func worstFirst(a, b *compare.Row) int {
	free := func(r *compare.Row) int {
		if r.Blocks == "" {
			return 1
		}
		return 0
	}
	return cmp.Or(free(a)-free(b), int(newsOf(a)-newsOf(b)), cmp.Compare(weight(b), weight(a)))
}

// weight is the size of a change, or of the one that an unclear row's samples hint at.
func weight(r *compare.Row) float64 {
	if r.Verdict.Changed() || r.Verdict == compare.Unclear && hasBounds(r) {
		return r.Size()
	}
	return 0
}
