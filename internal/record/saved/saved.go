// Package saved reads two files of go test -bench output as a run.
package saved

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"time"

	"golang.org/x/perf/benchfmt"

	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

// sides are the labels of the old file and the new.
var sides = [2]string{"base", "head"}

const unpairedNotice = "These are saved outputs, so the samples are unpaired: a change in the machine's load between the two runs looks like a change in the code. benchrun compare measures both sides together."

// Load reads the output of go test -bench, plain, -v or -json, from before and
// after a change. Each file may hold up to MaxBytes.
func Load(oldPath, newPath string) (*record.Run, error) {
	run := &record.Run{Format: record.Format, Kind: record.Diff, Started: time.Now(), Complete: true, Notices: []string{unpairedNotice}}
	var files [2]*file
	for i, path := range []string{oldPath, newPath} {
		f, err := readFile(path)
		if err != nil {
			return nil, err
		}
		files[i] = f
		run.Revisions = append(run.Revisions, record.Revision{Side: sides[i], File: f.name})
		run.Notices = append(run.Notices, f.notices(sides[i])...)
	}
	first := files[1].series[0].machine
	run.Machine = record.Machine{OS: first.os, Arch: first.arch, CPU: first.cpu}
	for _, pkg := range slices.Sorted(maps.Keys(files[1].failedPackages)) {
		if !files[0].failedPackages[pkg] {
			run.Errors = append(run.Errors, fmt.Sprintf("go test failed for %s in %s (head), so results may be missing; mend it and save the output again", pkg, files[1].name))
		}
	}
	for _, m := range matchFiles(files) {
		g := m.group(len(run.Groups))
		if clash := m.clash(); clash != "" {
			g.Scope = record.OtherMachine
			g.Note("not judged: measured on different machines")
			notice := "Some samples come from different machines (" + clash + "), so their rows are not judged. Run both sides on one machine."
			if len(run.Notices) < mostNotices && !slices.Contains(run.Notices, notice) {
				run.Notices = append(run.Notices, notice)
			}
		}
		if g.Entries[0].State == "" && g.Entries[1].State == "" {
			run.Comparisons++
		}
		run.Groups = append(run.Groups, g)
	}
	if !slices.ContainsFunc(run.Groups, func(g *record.Group) bool {
		return g.Entries[0].State != record.Absent && g.Entries[1].State != record.Absent
	}) {
		run.Errors = append(run.Errors, fmt.Sprintf("%s and %s have no benchmark in common; both need the same package and benchmark names", files[0].name, files[1].name))
	}
	applyUnitLines(run, files)
	return run, nil
}

const mostNotices = 20

// applyUnitLines gives units the direction and exactness that either file declares.
func applyUnitLines(run *record.Run, files [2]*file) {
	reader := benchfmt.NewReader(bytes.NewReader(slices.Concat(files[0].unitLines, files[1].unitLines)), "")
	for reader.Scan() {
		if bad, ok := reader.Result().(*benchfmt.SyntaxError); ok && len(run.Notices) < mostNotices {
			run.Notices = append(run.Notices, "A Unit line was ignored: "+bad.Msg+".")
		}
	}
	declared := reader.Units()
	if len(declared) == 0 {
		return
	}
	run.Policy.Better = map[metric.Unit]metric.Direction{}
	for _, g := range run.Groups {
		for _, unit := range g.Units() {
			if m := declared.Get(string(unit), "better"); m != nil && (m.Value == string(metric.Lower) || m.Value == string(metric.Higher)) {
				run.Policy.Better[unit] = metric.Direction(m.Value)
			}
			if m := declared.Get(string(unit), "assume"); m != nil && m.Value == "exact" {
				g.ExactUnits = append(g.ExactUnits, unit)
			}
		}
	}
}
