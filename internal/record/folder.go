package record

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"
)

const (
	runFile    = "run.json"
	samplesDir = "samples"
	// DefaultRoot holds the runs that were given no folder.
	DefaultRoot = ".benchrun"
)

// ownNames is all that benchrun writes into a run folder.
var ownNames = []string{runFile, runFile + tempSuffix, samplesDir, "profiles", "flames", "charts", "benchstat.txt", "report.md", "report.html"}

// Folder is a run folder that is being written.
type Folder struct {
	Dir string
	Run *Run

	lock     *flock.Flock
	files    map[string]*sampleFile
	nextSave time.Time
}

// DefaultDir makes a new folder under parent/.benchrun, which git ignores.
func DefaultDir(parent string, now time.Time) (string, error) {
	root := filepath.Join(parent, DefaultRoot)
	err := os.MkdirAll(root, 0o777)
	if err == nil {
		err = os.WriteFile(filepath.Join(root, ".gitignore"), []byte("*\n"), 0o666)
	}
	for i := 1; err == nil || errors.Is(err, fs.ErrExist); i++ {
		dir := filepath.Join(root, now.Format("2006-01-02T150405"))
		if i > 1 {
			dir = fmt.Sprintf("%s-%d", dir, i)
		}
		if err = os.Mkdir(dir, 0o777); err == nil {
			return dir, nil
		} else if i > 1000 {
			break
		}
	}
	return "", fmt.Errorf("cannot make the run folder: %w; name a writable one with -out", err)
}

// Create starts a run in dir, which must be new, empty or an earlier run and
// nothing else. An earlier run is replaced.
func Create(dir string, run *Run) (*Folder, error) {
	if err := CheckReplaceable(dir); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, fmt.Errorf("cannot make the run folder: %w; name a writable one with -out", err)
	}
	f, err := claim(dir, run)
	if err != nil {
		return nil, err
	}
	for _, name := range ownNames[1:] {
		err = errors.Join(err, os.RemoveAll(filepath.Join(dir, name)))
	}
	if err == nil {
		run.Format = Format
		err = f.Save()
	}
	if err != nil {
		return nil, errors.Join(err, f.release())
	}
	return f, nil
}

// Resume opens a saved run to add to it.
func Resume(dir string) (*Folder, error) {
	run, err := Load(dir)
	if err != nil {
		return nil, err
	}
	f, err := claim(dir, run)
	if err != nil {
		return nil, err
	}
	// Drops a line that was cut short, so that appending starts on a fresh one.
	if err := f.Rewrite(); err != nil {
		return nil, errors.Join(err, f.release())
	}
	return f, nil
}

// CheckReplaceable returns the error that Create would give for what dir holds.
func CheckReplaceable(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot use the run folder: %w; give -out a new or empty folder", err)
	}
	// A run that was killed at once leaves only these.
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return e.Name() == lockFile || e.Name() == runFile+tempSuffix })
	if len(entries) == 0 {
		return nil
	}
	_, err = readRun(dir)
	for _, e := range entries {
		if err != nil || !slices.Contains(ownNames, e.Name()) {
			return fmt.Errorf("%s already holds %s, which benchrun will not overwrite; give -out a new or empty folder", dir, e.Name())
		}
	}
	return nil
}

const lockFile = ".lock"

func claim(dir string, run *Run) (*Folder, error) {
	lock := flock.New(filepath.Join(dir, lockFile))
	ok, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("cannot write to the run folder: %w; name a writable one with -out", err)
	}
	if !ok {
		return nil, fmt.Errorf("another benchrun is writing to %s; give -out a different folder", dir)
	}
	return &Folder{Dir: dir, Run: run, lock: lock, files: map[string]*sampleFile{}}, nil
}

func (f *Folder) release() error {
	return errors.Join(f.lock.Unlock(), os.Remove(f.lock.Path()))
}

// Save writes run.json. Call it after adding groups or entries and before
// adding their samples.
func (f *Folder) Save() error {
	start := time.Now()
	data, err := json.MarshalIndent(f.Run, "", " ")
	if err != nil {
		return err
	}
	err = replaceFile(filepath.Join(f.Dir, runFile), func(out *bufio.Writer) { _, _ = out.Write(append(data, '\n')) })
	// Checkpoints of a large run stay a small part of its time.
	f.nextSave = time.Now().Add(max(250*time.Millisecond, 100*time.Since(start)))
	return err
}

// Close saves the run and frees the folder.
func (f *Folder) Close() error {
	// run.json comes last, since it may declare the samples complete.
	return cmp.Or(f.Rewrite(), f.Save(), f.release())
}

const tempSuffix = ".tmp"

// replaceFile leaves either the old content or the new, whenever it is stopped.
// What goes wrong in write shows when its writer is flushed.
func replaceFile(path string, write func(*bufio.Writer)) error {
	file, err := os.Create(path + tempSuffix)
	if err == nil {
		out := bufio.NewWriter(file)
		write(out)
		err = cmp.Or(out.Flush(), file.Close())
	}
	if err != nil {
		return errors.Join(writeError(err), os.RemoveAll(path+tempSuffix))
	}
	return os.Rename(path+tempSuffix, path)
}

func writeError(err error) error {
	return fmt.Errorf("cannot save the run: %w; free some space or name another folder with -out", err)
}
