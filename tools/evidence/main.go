// Evidence publishes the suite's studies: it takes run folders named for their
// families, and rewrites results/ and profiles/ from them. Run it with make evidence.
package main

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/record"
	"github.com/benchrun/benchrun/internal/report"
)

func main() {
	if err := publish(".", os.Getenv("BENCH_SEED"), os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "evidence:", err)
		os.Exit(2)
	}
}

// study is one family's judged run.
type study struct {
	name, dir string
	*compare.Result
}

func publish(root, seed string, dirs []string) error {
	if len(dirs) == 0 || seed == "" {
		return errors.New("name the run folders and set BENCH_SEED to the seed that they used, as make evidence does")
	}
	var studies []study
	// Nothing published is removed until every new study is known to be whole.
	for _, dir := range dirs {
		run, err := record.Load(dir)
		if err != nil {
			return err
		}
		run.Command = append([]string{"env", "BENCH_SEED=" + seed}, run.Command...)
		s := study{filepath.Base(dir), dir, compare.Judge(run)}
		all := s.contests(isAblation)
		unmeasured := slices.ContainsFunc(s.Tables, func(t *compare.Table) bool { return !racesOurs(t) && !isWhole(t) })
		if s.Outcome != compare.Pass || unmeasured || 10*len(sized(all)) < 9*len(all) || !slices.ContainsFunc(run.Groups, isProfiled) {
			return fmt.Errorf("%s did not finish, lacks its profiles or has too many rows with no interval; see benchrun report %s, and measure it again with make evidence STUDIES=%[1]s", s.name, dir)
		}
		studies = append(studies, s)
	}
	overview := summary(studies, seed)
	results, profiles := filepath.Join(root, "results"), filepath.Join(root, "profiles")
	if err := errors.Join(os.RemoveAll(results), os.RemoveAll(profiles)); err != nil {
		return err
	}
	for _, s := range studies {
		if err := s.save(filepath.Join(results, s.name)); err != nil {
			return err
		}
	}
	return os.WriteFile(filepath.Join(results, "README.md"), []byte(overview), 0o666)
}

func isProfiled(g *record.Group) bool {
	return slices.ContainsFunc(g.Entries, func(e *record.Entry) bool { return len(e.Profiles) > 0 })
}

// save writes the study as a run folder whose profiles lie under profiles/.
func (s study) save(out string) error {
	folder, err := record.Create(out, s.Run)
	if err != nil {
		return err
	}
	for _, t := range s.Tables {
		for _, e := range t.Group.Entries {
			for i := range e.Profiles {
				p := &e.Profiles[i]
				moved := path.Join("../../profiles", s.name, path.Base(p.Path))
				err = errors.Join(err, copyFile(filepath.Join(s.dir, p.Path), filepath.Join(out, moved)))
				// Flame graph pages are large and mostly pprof's own code; go tool pprof -http draws them again.
				p.Path, p.Flame = moved, ""
			}
		}
	}
	return errors.Join(err, folder.Close(), report.Save(out, s.Result))
}

func copyFile(from, to string) error {
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if _, err := os.Stat(to); err == nil {
		return fmt.Errorf("two rows of one study would share %s; profile one row of each", to)
	}
	return errors.Join(os.MkdirAll(filepath.Dir(to), 0o777), os.WriteFile(to, data, 0o666))
}
