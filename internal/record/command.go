package record

import (
	"slices"
	"strconv"
	"strings"
)

// Settings is the part of the command that says what is measured and how.
// Samples may be pooled only from runs that agree in it.
func (r *Run) Settings() string {
	words := WithoutFlags(r.Command, "base", "head", "patch", "shard", "seed", "budget", "timeout", "threshold", "precision", "jobs", "profile")
	words = slices.DeleteFunc(words, func(word string) bool {
		return slices.Contains([]string{"./...", "-strict", "-no-profile", "-profile-block", "-profile-mutex"}, word)
	})
	return strconv.Quote(strings.Join(words, " "))
}

// WithoutFlags returns a copy of a run's Command without the named flags, each of which takes a value.
func WithoutFlags(command []string, names ...string) []string {
	var kept []string
	for i := 0; i < len(command); i++ {
		name, isFlag := strings.CutPrefix(command[i], "-")
		switch {
		case command[i] == "-args":
			return append(kept, command[i:]...)
		case isFlag && slices.Contains(names, name):
			i++
		default:
			kept = append(kept, command[i])
		}
	}
	return kept
}
