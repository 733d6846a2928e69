package session

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/benchrun/benchrun/internal/measure"
	"github.com/benchrun/benchrun/internal/plan"
	"github.com/benchrun/benchrun/internal/record"
	"github.com/benchrun/benchrun/internal/source"
)

// Change names the code to compare.
type Change struct {
	// Base is a revision, or "" for the default.
	Base string
	// Heads are revisions, and Patches files to apply to Base. With neither, head is the working tree.
	Heads, Patches []string
	// Configs are sides too, in place of those. Each is base with other settings, and base is then the working tree by default.
	Configs []NamedConfig
	// Hint asks the CI service about the change.
	Hint func() (source.Hint, error)
}

// A NamedConfig is a side of -config. Words is what the user typed, fit to be saved.
type NamedConfig struct {
	Name, Words string
	plan.Config
}

// MostHeads is the limit on competing heads, each of which is a checkout and a build.
const MostHeads = 32

// Compare measures each head against base. A gate also reads head's policy file.
func (s *Session) Compare(ctx context.Context, change Change) error {
	if n := len(change.Heads) + len(change.Patches) + len(change.Configs); n > MostHeads {
		return fmt.Errorf("%d heads are more than the %d that one run takes; for a range of commits use benchrun history", n, MostHeads)
	}
	repo, err := source.Open(ctx, s.Dir, s.cache)
	if err != nil {
		return err
	}
	resolve := s.resolve
	if change.Configs != nil {
		resolve = s.resolveConfigs
	}
	sides, err := resolve(ctx, repo, change)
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
	if err := s.readCommands(codes[0].Tree, codes[1].Tree); err != nil {
		return err
	}
	jobs, err := s.planner.Comparison(ctx, codes[0], codes[1:]...)
	if err != nil {
		return err
	}
	// An ancestor would differ by more than the settings.
	if ancestor := s.ancestorsOf(repo, sides[0].Commit); change.Configs == nil {
		s.rebase = func(ctx context.Context, jobs []*measure.Job) (map[*measure.Job][]*measure.Job, error) {
			return s.planner.Rebase(ctx, jobs, ancestor)
		}
	}
	return s.complete(ctx, jobs)
}

// ancestorsOf loads the commits before base as they are asked for.
func (s *Session) ancestorsOf(repo *source.Repo, base string) plan.Ancestor {
	loaded := map[int]*plan.Code{}
	return func(ctx context.Context, generation int) (*plan.Code, string, error) {
		commits, err := repo.Ancestors(ctx, base, generation)
		if len(commits) < generation {
			return nil, "", cmp.Or(err, io.EOF)
		}
		hash := commits[generation-1].Hash
		if _, tried := loaded[generation]; !tried {
			tree, err := repo.Checkout(ctx, "ancestor", source.Spec{Commit: hash})
			if err != nil {
				return nil, "", err
			}
			if loaded[generation], err = s.planner.LoadTree(ctx, "base", tree, nil); err != nil {
				loaded[generation] = nil
			}
		}
		return loaded[generation], hash, context.Cause(ctx)
	}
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
