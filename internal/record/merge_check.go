package record

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// check refuses shards that are mismatched, repeated or missing. They are in order.
func (shards Shards) check() error {
	if len(shards) == 0 {
		return errors.New("merge takes the folders of all shards, as in: benchrun merge shard-1 shard-2")
	}
	first := shards[0]
	for i, s := range shards[1:] {
		if what, want, got := first.difference(s); what != "" {
			return fmt.Errorf("%s in %s does not match %s in %s: its %s %s, not %s; run every shard with the same command on the same commits",
				s, s.dir, first, first.dir, what, got, want)
		}
		if before := shards[i]; before.Shard.Index == s.Shard.Index {
			return fmt.Errorf("%s is repeated, in %s and in %s; name each shard once", s, before.dir, s.dir)
		}
	}
	if absent := first.Shard.Count - len(shards); absent > 0 {
		const mostNamed = 10
		var names []string
		for index := 1; len(names) < min(absent, mostNamed); index++ {
			if !slices.ContainsFunc(shards, func(s shard) bool { return s.Shard.Index == index }) {
				names = append(names, fmt.Sprintf("shard %d/%d", index, first.Shard.Count))
			}
		}
		if absent > mostNamed {
			names = append(names, fmt.Sprintf("%d more", absent-mostNamed))
		}
		return fmt.Errorf("missing: %s; name the folders of all %d shards, and repeat any job that left none", strings.Join(names, ", "), first.Shard.Count)
	}
	return nil
}

// difference names the first thing in which two shards cannot be parts of one run.
func (s shard) difference(other shard) (what, mine, theirs string) {
	for _, trait := range []struct {
		what string
		of   func(shard) string
	}{
		{"kind is", func(s shard) string { return string(s.Kind) }},
		{"number of shards is", func(s shard) string { return strconv.Itoa(s.Shard.Count) }},
		{"commits are", shard.code},
		{"policy is", shard.rules},
		{"flags are", func(s shard) string { return s.Settings() }},
		{"plan of benchmarks is", func(s shard) string { return s.Shard.Plan }},
	} {
		if mine, theirs = trait.of(s), trait.of(other); mine != theirs {
			return trait.what, mine, theirs
		}
	}
	for unit, direction := range s.Policy.Better {
		if opposite := other.Policy.Better[unit]; opposite != "" && opposite != direction {
			return "policy for " + string(unit) + " is", string(direction), string(opposite)
		}
	}
	return "", "", ""
}

func (s shard) code() string {
	var sides []string
	for _, r := range s.Revisions {
		side := fmt.Sprintf("%s %.12s", r.Side, cmp.Or(r.Commit, "outside git"))
		if r.File != "" {
			side += " with " + r.File
		}
		if r.Dirty {
			side += " with uncommitted changes"
		}
		sides = append(sides, side)
	}
	return "(" + strings.Join(sides, ", ") + ")"
}

// rules is the policy without the directions, some of which a shard learns only from its own benchmarks.
func (s shard) rules() string {
	p := s.Policy
	p.Threshold, p.Better = p.BaseThreshold(), nil
	text, _ := json.Marshal(p) // it was read from JSON
	return string(text)
}
