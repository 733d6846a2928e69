package session

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/benchrun/benchrun/internal/record"
)

// earlierHistory returns the run in the run folder, if there is one, or says why it cannot be extended.
func (r *commitRange) earlierHistory() (*record.Run, error) {
	if _, err := os.Stat(filepath.Join(r.Out, "run.json")); r.Out == "" || errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	old, err := record.Load(r.Out)
	switch {
	case err != nil:
		return nil, err
	case old.Kind != record.History || len(old.Revisions) == 0:
		return nil, r.mismatch("it is a run of benchrun %s", old.Kind)
	case old.Revisions[0].Commit != r.commits[0].Hash:
		return nil, r.mismatch("its base is %s, not %s", old.Revisions[0].Side, r.label(0))
	case old.Settings() != r.Run.Settings():
		return nil, r.mismatch("it was made with %s, not %s", old.Settings(), r.Run.Settings())
	}
	for _, revision := range old.Revisions {
		if _, ok := r.places[revision.Side]; !ok {
			return nil, r.mismatch("it has the commit %s, which is not in this range", revision.Side)
		}
	}
	return old, nil
}

func (r *commitRange) mismatch(format string, args ...any) error {
	return fmt.Errorf("cannot extend the history in %s: %s; it was left as it is, so match it or give -out a new folder", r.Out, fmt.Sprintf(format, args...))
}

// resume reopens the earlier history, and makes its samples part of this run.
func (r *commitRange) resume(old *record.Run) error {
	// Another compiler or GOMAXPROCS would show as a step in the code.
	if was, is := old.Revisions[0], r.Run.Revisions[0]; was.GoVersion != is.GoVersion || !maps.Equal(was.Env, is.Env) {
		return r.mismatch("it was built with %s %v, not %s %v", was.GoVersion, was.Env, is.GoVersion, is.Env)
	}
	// Format 1 did not record these.
	if was, is := old.Revisions[0].Settings, r.Run.Revisions[0].Settings; old.Format > 1 && !maps.Equal(was, is) {
		return r.mismatch("it was run with %v, not %v", was, is)
	}
	for _, g := range old.Groups {
		if g.Procs > 0 && !slices.Contains(r.Plan.Procs, g.Procs) {
			return r.mismatch("it was measured with -cpu %d", g.Procs)
		}
	}
	folder, err := record.Resume(r.Out)
	if err != nil {
		return err
	}
	run, old := r.Run, folder.Run
	if old.Machine != run.Machine {
		run.Notice("earlier points were measured on another machine (%s, %d cores), each against base there", old.Machine.CPU, old.Machine.Cores)
	}
	run.Format, run.Started, run.Groups, run.Comparisons, run.Revisions = record.Format, old.Started, old.Groups, old.Comparisons, old.Revisions
	r.describe(r.base)
	r.describe(r.head)
	for phase, seconds := range old.Seconds {
		run.Spend(phase, time.Duration(seconds*float64(time.Second)))
	}
	for unit, direction := range old.Policy.Better {
		if _, ok := run.Policy.Better[unit]; !ok {
			run.Policy.Better[unit] = direction
		}
	}
	for _, g := range run.Groups {
		// A base that failed while it was sampled gets another try.
		g.Entries[0].State, g.Entries[0].Output = "", ""
	}
	folder.Run, r.Folder = run, folder
	return folder.Save()
}
