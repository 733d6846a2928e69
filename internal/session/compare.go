package session

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/benchrun/benchrun/internal/plan"
	"github.com/benchrun/benchrun/internal/record"
	"github.com/benchrun/benchrun/internal/record/policy"
	"github.com/benchrun/benchrun/internal/source"
)

// Change names the code to compare.
type Change struct {
	// Base is a revision, or "" for the default.
	Base string
	// Heads are revisions, and Patches files to apply to Base. With neither, head is the working tree.
	Heads, Patches []string
	// Hint asks the CI service about the change.
	Hint func() (source.Hint, error)
}

// MostHeads is the limit on competing heads, each of which is a checkout and a build.
const MostHeads = 32

// side is a revision on its way to being built.
type side struct {
	record.Revision
	spec source.Spec
}

// Compare measures each head against base. A gate also reads head's policy file.
func (s *Session) Compare(ctx context.Context, change Change) error {
	if n := len(change.Heads) + len(change.Patches); n > MostHeads {
		return fmt.Errorf("%d heads are more than the %d that one run takes; for a range of commits use benchrun history", n, MostHeads)
	}
	repo, err := source.Open(ctx, s.Dir, s.cache)
	if err != nil {
		return err
	}
	sides, err := s.resolve(ctx, repo, change)
	if err != nil {
		return err
	}
	codes, err := s.load(ctx, s.planner, repo, sides)
	if err != nil {
		return err
	}
	for i, code := range codes {
		s.addRevision(sides[i].Revision, code)
		if i > 0 {
			s.trackEdits(ctx, codes[0], code)
		}
	}
	if s.Run.Kind == record.Gate {
		if err := s.readPolicy(codes[0].Tree, codes[1].Tree); err != nil {
			return err
		}
	}
	jobs, err := s.planner.Comparison(ctx, codes[0], codes[1:]...)
	if err != nil {
		return err
	}
	return s.complete(ctx, jobs)
}

// resolve returns base and then the heads.
func (s *Session) resolve(ctx context.Context, repo *source.Repo, change Change) ([]side, error) {
	var heads []side
	for _, rev := range change.Heads {
		commit, err := repo.Resolve(ctx, rev)
		if err != nil {
			return nil, err
		}
		heads = append(heads, side{revisionOf(rev, commit), source.Spec{Commit: commit.Hash}})
	}
	base, err := s.resolveBase(ctx, repo, change)
	if err != nil {
		return nil, err
	}
	for _, patch := range change.Patches {
		revision := revisionOf(filepath.Base(patch), base)
		revision.File = revision.Side
		heads = append(heads, side{revision, source.Spec{Commit: base.Hash, Patch: patch}})
	}
	if heads == nil {
		commit, err := repo.Resolve(ctx, "HEAD")
		if err != nil {
			return nil, err
		}
		heads = []side{{Revision: revisionOf("", commit)}}
		if heads[0].Dirty, err = repo.Dirty(ctx); err != nil {
			return nil, err
		}
	}
	if len(heads) == 1 {
		heads[0].Side = "head"
	}
	sides := append([]side{{revisionOf("base", base), source.Spec{Commit: base.Hash}}}, heads...)
	for i := range sides {
		if slices.ContainsFunc(sides[:i], func(earlier side) bool { return earlier.Side == sides[i].Side }) {
			sides[i].Side += "#" + strconv.Itoa(i)
		}
	}
	// The default may move, so the command that repeats the run names the commit.
	s.Run.Command = slices.Insert(s.Run.Command, min(2, len(s.Run.Command)), "-base", base.Hash)
	return sides, nil
}

func (s *Session) resolveBase(ctx context.Context, repo *source.Repo, change Change) (source.Commit, error) {
	if change.Base != "" {
		return repo.Resolve(ctx, change.Base)
	}
	if len(change.Heads) == 0 && len(change.Patches) > 0 {
		s.Run.Notice("base is HEAD, to which the patches are applied")
		return repo.Resolve(ctx, "HEAD")
	}
	hint, err := change.Hint()
	if err != nil {
		return source.Commit{}, err
	}
	head := ""
	if len(change.Heads) > 0 {
		head = change.Heads[0]
	}
	base, why, err := repo.DefaultBase(ctx, head, hint)
	if err == nil {
		s.Run.Notice("base is %.12s, %s", base.Hash, why)
	}
	return base, err
}

// load checks the sides out and lists their packages, for planner to own.
func (s *Session) load(ctx context.Context, planner *plan.Planner, repo *source.Repo, sides []side) ([]*plan.Code, error) {
	codes := make([]*plan.Code, len(sides))
	var group errgroup.Group
	group.SetLimit(4)
	for i, side := range sides {
		group.Go(func() error {
			tree, err := repo.Checkout(ctx, "side "+strconv.Itoa(i), side.spec)
			if err == nil {
				codes[i], err = planner.LoadTree(ctx, side.Side, tree)
			}
			if err != nil {
				return fmt.Errorf("%s: %w", side.Side, err)
			}
			return nil
		})
	}
	return codes, group.Wait()
}

// trackEdits lets causes say which functions the patch touched. The diff is taken only if one asks.
func (s *Session) trackEdits(ctx context.Context, base, head *plan.Code) {
	edits := sync.OnceValue(func() map[string][]source.LineRange {
		lines, _ := source.ChangedLines(ctx, base.Tree, head.Tree) // without them, causes are only unmarked
		return lines
	})
	s.touched[head.Label] = func(file string, first, last int) bool {
		return slices.ContainsFunc(edits()[file], func(r source.LineRange) bool { return r.First <= last && first <= r.Last })
	}
}

// readPolicy applies head's policy file, so that a patch can accept its own regression, in plain sight.
func (s *Session) readPolicy(base, head *source.Tree) error {
	name, text, err := findPolicy(head)
	if err != nil {
		return err
	}
	if oldName, old, _ := findPolicy(base); oldName != name || !bytes.Equal(old, text) {
		s.Run.Notice("this change edits the policy file %s, and is judged by its own version; review that edit", max(name, oldName))
	}
	if name == "" {
		return nil
	}
	if s.Run.Policy, err = policy.Parse(name, text); err != nil {
		return err
	}
	s.Run.Policy.Strict = s.Run.Policy.Strict || s.Strict
	if s.Threshold > 0 {
		s.Run.Policy.Threshold = s.Threshold
	}
	return nil
}

// findPolicy returns the nearest policy file from the tree's folder up to its root, or no name if there is none.
func findPolicy(tree *source.Tree) (name string, text []byte, err error) {
	for dir := tree.Dir; len(dir) >= len(tree.Root); dir = filepath.Dir(dir) {
		path := filepath.Join(dir, policy.FileName)
		if text, err = os.ReadFile(path); !errors.Is(err, fs.ErrNotExist) {
			name, _ = filepath.Rel(tree.Root, path)
			return filepath.ToSlash(name), text, err
		}
	}
	return "", nil, nil
}
