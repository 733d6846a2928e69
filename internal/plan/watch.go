package plan

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/benchrun/benchrun/internal/source/callgraph"
	"github.com/benchrun/benchrun/internal/system/proc"
	"github.com/benchrun/benchrun/internal/system/watch"
)

// A suspect is a top-level benchmark that may read a changed file.
type suspect struct {
	pkg *testPackage
	top string
	// note is the file that keeps what it read, for later runs of the same code.
	note string
}

// watchAll finds what the benchmarks of the packages read, where that matters.
func (p *Planner) watchAll(ctx context.Context, matched []*matchedPackage) error {
	var suspects []suspect
	for _, l := range matched {
		for _, top := range l.tops {
			for _, u := range l.toWatch(top) {
				suspects = append(suspects, suspect{pkg: u, top: top})
			}
		}
	}
	return p.watchEach(ctx, suspects)
}

// watchEach takes half of the time that is left, under a deadline. What it does not get to may read anything.
func (p *Planner) watchEach(ctx context.Context, all []suspect) error {
	notes, err := p.Build.Cache.Lease("reads")
	if err != nil {
		return err
	}
	defer notes.Release()
	var suspects []suspect
	var packages []*testPackage
	for _, s := range all {
		s.note = filepath.Join(notes.Dir, p.identify(s.pkg, s.top))
		if _, known := s.pkg.seen[s.top]; !known && !s.recall() {
			suspects, packages = append(suspects, s), append(packages, s.pkg)
		}
	}
	if err := p.build(ctx, packages...); err != nil {
		return err
	}
	defer p.spend("watch", time.Now())
	limited, cancel := p.partOfBudget(ctx, 2)
	defer cancel()
	found := make([]*reads, len(suspects))
	var group errgroup.Group
	group.SetLimit(p.Jobs)
	for i, s := range suspects {
		group.Go(func() error {
			p.Progress("watching", i, len(suspects), s.top)
			if s.pkg.builds() {
				found[i] = p.watch(limited, s)
			}
			return nil
		})
	}
	_ = group.Wait() // none fails
	for i, s := range suspects {
		s.keep(found[i])
	}
	return context.Cause(ctx)
}

// watch runs a benchmark as go test would, and for as long if its length can change what it reads.
// It returns nil unless it saw all of that.
func (p *Planner) watch(ctx context.Context, s suspect) *reads {
	binary := s.pkg.layouts.Binary(1)
	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	args := slices.Concat(binary.Exec, []string{binary.Path, "-test.paniconexit0"}, p.testFlags("-test.", p.pattern.Within(s.top)), binary.Args, p.Runner.Flags)
	if s.pkg.access()(s.top) == callgraph.AtStart {
		args = append(args, "-test.benchtime=1x")
	}
	cmd := proc.Command(ctx, args[0], args[1:]...)
	results := &resultTimer{time.AfterFunc(p.Timeout, giveUp), p.Timeout}
	defer results.Stop()
	cmd.Dir, cmd.Env, cmd.Stdout = binary.Dir, binary.Env, results
	seen, started := &reads{Touched: map[string]bool{}, Listed: map[string]bool{}}, false
	code := s.pkg.code
	err := watch.Run(cmd, func(access watch.Access, file string) {
		// Another program may have a daemon do its reading. So may a wrapper that never starts the binary.
		if access == watch.Unseen || access == watch.Start && started {
			giveUp()
		}
		started = started || access == watch.Start && file == binary.Path
		for _, name := range code.namesOnTheWayTo(file) {
			seen.Touched[name] = true
		}
		if name, inside := code.inTree(file); inside && access == watch.List {
			seen.Listed[name] = true
		}
	})
	if err != nil || ctx.Err() != nil || !started {
		return nil
	}
	return seen
}

// testFlags are the flags with which go test runs the benchmarks that a pattern selects, as the user asked for them.
func (p *Planner) testFlags(prefix, pattern string) []string {
	var procs []string
	for _, n := range p.Procs {
		procs = append(procs, strconv.Itoa(n))
	}
	flags := []string{prefix + "run=^$", prefix + "bench=" + pattern, prefix + "cpu=" + strings.Join(procs, ",")}
	if p.Runner.Skip != "" {
		flags = append(flags, prefix+"skip="+p.Runner.Skip)
	}
	if p.Benchtime != "" {
		flags = append(flags, prefix+"benchtime="+p.Benchtime)
	}
	return flags
}

// A resultTimer starts again with each result that is written to it, since the timeout is for one benchmark.
type resultTimer struct {
	*time.Timer
	timeout time.Duration
}

func (t *resultTimer) Write(output []byte) (int, error) {
	if bytes.Contains(output, []byte(" ns/op")) {
		t.Reset(t.timeout)
	}
	return len(output), nil
}

// identify names all that decides what a benchmark reads, but for the files that it reads.
func (p *Planner) identify(u *testPackage, top string) string {
	sum := sha256.New()
	env := slices.DeleteFunc(u.code.Tree.Environ(u.Dir), func(setting string) bool {
		return strings.HasPrefix(setting, "_=") || strings.HasPrefix(setting, "OLDPWD=")
	})
	fmt.Fprintln(sum, u.code.Tree.Original(u.key), u.code.Tree.Digest(u.sourceNames()), u.Toolchain.Version, u.Toolchain.Settings, u.Godebug)
	fmt.Fprintf(sum, "%q\n", slices.Concat(env, p.Build.Flags, []string{p.Build.Exec}, p.Runner.Flags, p.testFlags("", p.pattern.Within(top))))
	for _, name := range slices.Sorted(maps.Keys(u.Inputs)) {
		in := u.Inputs[name]
		fmt.Fprintln(sum, name, in.Version, in.GoVersion, in.Includes)
	}
	return fmt.Sprintf("%.16x", sum.Sum(nil))
}

// A note is saved reads, which hold while what was read has the same Digest.
type note struct {
	Reads  *reads
	Digest string
}

func (s suspect) digest(r *reads) string {
	tree := s.pkg.code.Tree
	var names []string
	for name := range tree.Names() {
		if r.Touched[name] {
			names = append(names, name)
		}
		for ; name != "."; name = path.Dir(name) {
			if r.Touched[name] || r.Listed[path.Dir(name)] {
				names = append(names, name+"/") // only that it is there
			}
		}
	}
	slices.Sort(names)
	return tree.Digest(slices.Compact(names))
}

func (s suspect) recall() bool {
	var n note
	text, err := os.ReadFile(s.note)
	if err != nil || json.Unmarshal(text, &n) != nil || n.Reads == nil || n.Digest != s.digest(n.Reads) {
		return false
	}
	s.pkg.seen[s.top] = n.Reads
	return true
}

func (s suspect) keep(r *reads) {
	if s.pkg.seen[s.top] = r; r != nil {
		text, _ := json.Marshal(note{r, s.digest(r)})
		_ = os.WriteFile(s.note, text, 0o600) // without it, the next run watches again
	}
}
