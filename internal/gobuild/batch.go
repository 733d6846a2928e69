package gobuild

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
)

// A Batch is programs of one toolchain whose first layouts one go command can build.
// Starting that command takes about as long as a small package's link.
type Batch []*Program

// mostInBatch keeps the command line short, and what one broken package spoils.
const mostInBatch = 25

var majorVersion = regexp.MustCompile(`/v\d+$`)

// batchName is the file that go test -c writes for the program, or "" if it is built alone.
func (p *Program) batchName() string {
	if len(p.includeStamps()) > 0 || p.Salt > 0 || p.buildTargets()[0] != p.ImportPath || majorVersion.MatchString(p.ImportPath) {
		return ""
	}
	return executable(path.Base(p.ImportPath) + ".test")
}

// Batches shares programs out, so that no two in a batch have one file name.
func Batches(programs []*Program) (batches []Batch) {
	open, names := map[*Toolchain]int{}, map[*Toolchain]map[string]bool{}
	for _, p := range programs {
		t, name := p.Toolchain, p.batchName()
		if name == "" {
			batches = append(batches, Batch{p})
			continue
		}
		if names[t] == nil || names[t][name] || len(names[t]) == mostInBatch {
			open[t], names[t], batches = len(batches), map[string]bool{}, append(batches, nil)
		}
		batches[open[t]], names[t][name] = append(batches[open[t]], p), true
	}
	return batches
}

// Link builds the first layouts, and returns each program's error.
func (b Batch) Link(ctx context.Context) []error {
	errs := make([]error, len(b))
	// Only a build of its own says which is broken, and how.
	if len(b) == 1 || b.linkTogether(ctx) != nil {
		for i, p := range b {
			errs[i] = p.Link(ctx, 1)
		}
	}
	return errs
}

func (b Batch) linkTogether(ctx context.Context) error {
	t := b[0].Toolchain
	dir, err := os.MkdirTemp(t.workDir, "batch")
	if err != nil {
		return err
	}
	var targets []string
	for _, p := range b {
		_ = os.Rename(p.path(1), filepath.Join(dir, p.batchName())) // if there is one, it may be up to date
		targets = append(targets, p.ImportPath)
	}
	if _, err := t.goTest(ctx, dir, "", t.currentHook(), nil, targets...); err != nil {
		return err
	}
	for _, p := range b {
		if err := os.Rename(filepath.Join(dir, p.batchName()), p.path(1)); err != nil {
			return fmt.Errorf("go test -c: %w", err)
		}
	}
	return nil
}
