package report

import (
	"slices"
	"strings"
)

// glossary explains the words of a report. Those of the methods are among its facts.
var glossary = []fact{
	{"base", "the code before the change; head is the code after it"},
	{"baseline", "the variant that the others are held against"},
	{"interval", "where the true figure lies, with at least 95% confidence"},
	{"threshold", "the smallest change that counts"},
	{"worse", "proven to have lost more than the threshold"},
	{"better", "proven to have gained more than the threshold"},
	{"same", "the whole interval is within the threshold, or it runs nothing that changed"},
	{"unclear", "the interval holds both a change that counts and one that does not, or a long run did not confirm it"},
	{"lacks evidence", "a gate cannot pass until this row is settled"},
	{"accepted", "the policy file lets this loss through"},
	{"blocks", "it fails the gate, though it is not worse"},
	{"suspect", "so fast that the work was probably optimised away"},
	{"edited", "the benchmark itself changed, so the two figures are of different work"},
	{"unaffected", "it runs the same code on the same files, and was not sampled"},
	{"not gated", "its unit has no direction that is better"},
	{"tie", "shown to be the same, within the threshold"},
	{"not yet ordered", "the samples show neither an order nor a tie"},
	{"runner-up", "the second fastest"},
	{"geometric mean", "the average of ratios, in which a halving and a doubling cancel"},
	{"∝", "grows as: n^1.0 is in proportion to n, and n^0.0 not at all"},
	{"step", "a jump between two measured commits whose intervals do not overlap"},
	{"drift", "the whole change from base to the last commit"},
	{"estimated", "the function changed, but its part is too small for the profile to measure"},
	{"touched by the patch", "the patch edits this function"},
	{"audit", "one run of go test's own length, which must agree with the short samples"},
	{"n=", "in a method, the number of paired samples"},
	{"can see", "the smallest change that the samples could have shown"},
}

// termsIn returns the glossary's entries for the words that a report uses.
func termsIn(report string) []fact {
	isLetter := func(at int) bool { return at >= 0 && at < len(report) && report[at]|0x20-'a' <= 'z'-'a' }
	return slices.DeleteFunc(slices.Clone(glossary), func(term fact) bool {
		word := string(term.name)
		for from := 0; ; {
			i := strings.Index(report[from:], word)
			if i < 0 {
				return true
			}
			if from += i + len(word); !isLetter(from-len(word)-1) && !isLetter(from) {
				return false
			}
		}
	})
}

// terms explains what the document says, but not the names in it.
func (d *document) terms(more ...string) []fact {
	var words strings.Builder
	say := func(phrases ...phrase) {
		for _, p := range phrases {
			words.WriteString(p.render(strings.ToLower, func(string) string { return " " }) + " ")
		}
	}
	say(d.headline, d.tally, "threshold interval")
	say(slices.Concat(d.findings, d.next, mapped(more, prose))...)
	for _, s := range d.sections {
		say(mapped(s.columns, func(c column) phrase { return c.title })...)
		for _, it := range s.items {
			for _, l := range it.lines {
				say(mapped(l.cells, func(c cell) phrase { return c.text })...)
			}
		}
	}
	for _, e := range d.reasons {
		say(mapped(e.causes, func(c cause) phrase { return c.text })...)
	}
	return termsIn(words.String())
}
