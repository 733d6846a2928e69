package record

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/benchrun/benchrun/internal/metric"
)

// Shards are all the parts of one split run, in order.
type Shards []shard

type shard struct {
	*Run
	dir string
}

func (s shard) String() string { return fmt.Sprintf("shard %d/%d", s.Shard.Index, s.Shard.Count) }

// LoadShards reads the folders of a split run, and refuses any set but the whole of one.
func LoadShards(dirs []string) (Shards, error) {
	var shards Shards
	for _, dir := range dirs {
		run, err := Load(dir)
		if err != nil {
			return nil, err
		}
		if run.Shard == nil {
			return nil, fmt.Errorf("%s is a whole run, not a shard; merge takes only folders made with -shard I/N", dir)
		}
		if run.Shard.Index < 1 || run.Shard.Index > run.Shard.Count {
			return nil, fmt.Errorf("%s is damaged: there is no %s; copy the run folder again", dir, shard{Run: run})
		}
		shards = append(shards, shard{run, dir})
	}
	slices.SortStableFunc(shards, func(a, b shard) int { return cmp.Compare(a.Shard.Index, b.Shard.Index) })
	return shards, shards.check()
}

// Save joins the shards into one run in dir, with their profiles and flame graphs.
func (shards Shards) Save(dir string) (*Run, error) {
	if out, err := os.Stat(dir); err == nil {
		for _, s := range shards {
			if in, err := os.Stat(s.dir); err == nil && os.SameFile(in, out) {
				return nil, fmt.Errorf("-out %s would replace %s; name a new folder", dir, s)
			}
		}
	}
	run := shards.join()
	// Until its samples are written, the folder must not read as a finished run.
	complete := run.Complete
	run.Complete = false
	folder, err := Create(dir, run)
	if err != nil {
		return nil, err
	}
	for _, s := range shards {
		err = errors.Join(err, s.copyProfiles(dir))
	}
	run.Complete = complete && err == nil
	return run, errors.Join(err, folder.Close())
}

func (shards Shards) join() *Run {
	run := *shards[0].Run
	run.Shard, run.Command = nil, WithoutFlags(run.Command, "shard")
	run.Seconds, run.Notices, run.Errors, run.Gaps, run.Groups, run.Changed = map[string]float64{}, nil, nil, nil, nil, nil
	// A merge is a gate even where its shards were made by compare.
	if run.Kind == Compare {
		run.Kind = Gate
	}
	run.Policy.Better = map[metric.Unit]metric.Direction{}
	for _, s := range shards {
		run.Groups = append(run.Groups, s.Groups...)
		run.addChanges(s.Changed)
		run.Comparisons = max(run.Comparisons, s.Comparisons)
		maps.Copy(run.Policy.Better, s.Policy.Better)
		if s.Started.Before(run.Started) {
			run.Started = s.Started
		}
		// The shards ran side by side.
		for phase, seconds := range s.Seconds {
			run.Seconds[phase] = max(run.Seconds[phase], seconds)
		}
		for _, notice := range s.Notices {
			run.Notice("%s", notice)
		}
		for _, gap := range s.Gaps {
			run.Gap("%s", gap)
		}
		for _, reason := range s.Errors {
			run.Errors = append(run.Errors, fmt.Sprintf("%s: %s", s, reason))
		}
		if !s.Complete {
			run.Complete = false
			run.Errors = append(run.Errors, fmt.Sprintf("%s did not finish; run it again", s))
		}
	}
	slices.SortFunc(run.Groups, func(a, b *Group) int { return cmp.Compare(a.ID, b.ID) })
	if slices.ContainsFunc(shards, func(s shard) bool { return s.platform() != shards[0].platform() }) {
		var places []string
		for _, s := range shards {
			places = append(places, fmt.Sprintf("%s on %s", s, s.platform()))
		}
		run.Notice("the shards ran on different machines, so compare ratios between benchmarks and not times: %s", strings.Join(places, "; "))
		run.Machine.CPU, run.Machine.Cores = "several machines", 0
	}
	return &run
}

func (s shard) platform() string {
	m := s.Machine
	text := fmt.Sprintf("%s, %d cores, %s/%s", cmp.Or(m.CPU, "an unnamed CPU"), m.Cores, m.OS, m.Arch)
	if len(s.Revisions) > 0 {
		text += ", " + s.Revisions[0].GoVersion
	}
	return text
}

// copyProfiles copies the files that the shard's entries name, and forgets those that it lacks.
func (s shard) copyProfiles(dir string) error {
	// A shard may come from an untrusted job, so no path or link may lead out of its folder.
	from, err := os.OpenRoot(s.dir)
	if err != nil {
		return err
	}
	defer from.Close()
	for _, g := range s.Groups {
		carry := func(name, folder string) bool {
			data, readErr := fs.ReadFile(from.FS(), name)
			if readErr != nil || !strings.HasPrefix(name, folder) {
				g.Note(fmt.Sprintf("some of its profiles were missing from %s", s))
				return false
			}
			path := filepath.Join(dir, filepath.FromSlash(name))
			err = cmp.Or(err, os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, data, 0o666))
			return true
		}
		for _, e := range g.Entries {
			e.Profiles = slices.DeleteFunc(e.Profiles, func(p Profile) bool { return !carry(p.Path, "profiles/") })
			for i, p := range e.Profiles {
				if p.Flame != "" && !carry(p.Flame, "flames/") {
					e.Profiles[i].Flame = ""
				}
			}
		}
	}
	if err != nil {
		return writeError(err)
	}
	return nil
}
