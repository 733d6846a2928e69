package plan

import (
	"context"
	"errors"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/benchrun/benchrun/internal/gobuild"
	"github.com/benchrun/benchrun/internal/gobuild/compiled"
	"github.com/benchrun/benchrun/internal/system/paths"
)

// A contrast is one package's test binary at base and at one head, as compiled.
type contrast struct {
	change     *change
	base, head *testPackage
	// packages are those of the binary whose compiled form may differ.
	packages map[string]bool
	// whole is set if only their Go code differs, all of which their listings show.
	whole bool
	// Difference is nil if they could not be listed.
	*compiled.Difference
}

// complete reports whether all that differs in the binary is known.
func (c *contrast) complete() bool { return c != nil && c.whole && c.Difference != nil }

// newContrast returns nil for sides whose functions cannot be paired. base is nil for a new package.
func newContrast(ch *change, base, head *testPackage) *contrast {
	if head == nil || head.Toolchain == nil {
		return nil
	}
	c := &contrast{change: ch, base: base, head: head, packages: map[string]bool{head.ImportPath: true}}
	if base == nil {
		return c
	} else if base.Toolchain == nil || base.Toolchain.Version != head.Toolchain.Version || base.ImportPath != head.ImportPath {
		return nil
	}
	// A package that is linked on one side only may have an initialiser.
	configured := ch.head.Config != nil
	c.whole = !configured && slices.Equal(base.Linked, head.Linked) && !ch.filesDiffer(base.TestEmbeds, head.TestEmbeds)
	edited := maps.Clone(c.packages)
	for name, to := range head.Inputs {
		if from := base.Inputs[name]; from != nil && (configured || from.Version != to.Version || ch.inputDiffers(from, to)) {
			edited[name] = true
			c.whole = c.whole && !to.Foreign && !from.Foreign && from.Includes == to.Includes && !ch.filesDiffer(from.OtherFiles(), to.OtherFiles())
		}
	}
	for name, to := range head.Inputs {
		switch from := base.Inputs[name]; {
		case !edited[name] && !to.DependsOn(edited):
		case from != nil && from.Version+to.Version == "":
			c.packages[name] = true
		default:
			c.whole = false
		}
	}
	return c
}

// compileAll finds the functions that differ, in the matched packages and in edited packages that none of them links.
// Under a deadline it takes a quarter of the time that is left. What it does not get to is sampled as usual.
func (p *Planner) compileAll(ctx context.Context, codes []*Code, matched []*matchedPackage) error {
	defer p.spend("compile", time.Now())
	p.Progress("comparing compiled code", 0, 0, "")
	var contrasts []*contrast
	for _, l := range matched {
		l.contrasts = make([]*contrast, len(l.changes))
		for i, ch := range l.changes {
			if l.binary && l.choice != leftOut {
				l.contrasts[i] = newContrast(ch, l.packages[0], l.packages[i+1])
			}
		}
		contrasts = append(contrasts, l.contrasts...)
	}
	for _, head := range codes[1:] {
		more, err := p.unlinked(ctx, newChange(codes[0], head), contrasts)
		if err != nil {
			return err
		}
		contrasts = append(contrasts, more...)
	}
	contrasts = slices.DeleteFunc(contrasts, func(c *contrast) bool { return c == nil })
	limited, cancel := p.partOfBudget(ctx, 4)
	defer cancel()
	programs := p.compile(limited, contrasts)
	var group errgroup.Group
	group.SetLimit(p.Jobs)
	for _, c := range contrasts {
		base, head := programs[c.base], programs[c.head]
		if base != nil && head != nil {
			group.Go(func() error { c.Difference = compiled.Compare(base, head); return nil })
		}
	}
	_ = group.Wait() // none fails
	for _, c := range contrasts {
		p.noteChanges(c)
	}
	for _, l := range matched {
		differs := func(c *contrast) bool { return !c.complete() || c.Functions != nil }
		if !l.versions && !slices.ContainsFunc(l.contrasts, differs) {
			l.product, l.binary = false, false
		}
	}
	return context.Cause(ctx)
}

// partOfBudget limits a phase to one part in so many of the time that is left, if there is a deadline.
func (p *Planner) partOfBudget(ctx context.Context, parts time.Duration) (context.Context, context.CancelFunc) {
	if p.Deadline.IsZero() {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, time.Until(p.Deadline)/parts)
}

// productCode matches the files that a wildcard's packages compile.
var (
	productCode = regexp.MustCompile(`\.(go|s)$`)
	passedOver  = regexp.MustCompile(`_test\.go$|(^|/)([._][^/]*|testdata|vendor)/`)
)

// unlinked has a contrast for each edited package of the user's choice that no other covers.
func (p *Planner) unlinked(ctx context.Context, ch *change, others []*contrast) (contrasts []*contrast, _ error) {
	covered := map[string]bool{}
	for _, c := range others {
		for name := range c.packagesOf(ch.head) {
			covered[ch.head.keyOf(c.head.Inputs[name].Dir, name)] = true
		}
	}
	var keys []string
	for _, file := range ch.files {
		key := "./" + path.Dir(file)
		if productCode.MatchString(file) && !passedOver.MatchString(file) && !covered[key] && paths.Within(ch.head.dir, ch.head.folder(key)) {
			keys, covered[key] = append(keys, key), true
		}
	}
	if len(p.Packages) == 0 {
		if err := errors.Join(p.listCounterparts(ctx, ch.base, keys), p.listCounterparts(ctx, ch.head, keys)); err != nil {
			return nil, err
		}
	}
	for _, key := range keys {
		contrasts = append(contrasts, newContrast(ch, ch.base.byKey[key], ch.head.byKey[key]))
	}
	return contrasts, nil
}

func (c *contrast) packagesOf(head *Code) map[string]bool {
	if c == nil || c.change.head != head {
		return nil
	}
	return c.packages
}

// compile lists the sides of the contrasts, with one go command for each module of each. The program of no package is empty.
func (p *Planner) compile(ctx context.Context, contrasts []*contrast) map[*testPackage]*compiled.Program {
	// One base serves all heads, so all must list the same packages.
	p.compiled = map[string]bool{}
	byToolchain := map[*gobuild.Toolchain][]*testPackage{}
	wanted := map[string]map[string]bool{}
	for _, c := range contrasts {
		if wanted[c.head.key] == nil {
			wanted[c.head.key] = map[string]bool{}
		}
		maps.Copy(p.compiled, c.packages)
		maps.Copy(wanted[c.head.key], c.packages)
		for _, u := range []*testPackage{c.base, c.head} {
			if u != nil {
				byToolchain[u.Toolchain] = append(byToolchain[u.Toolchain], u)
			}
		}
	}
	programs := map[*testPackage]*compiled.Program{nil: {}}
	var mu sync.Mutex
	var group errgroup.Group
	group.SetLimit(p.Jobs)
	for t, packages := range byToolchain {
		group.Go(func() error {
			toList := map[*gobuild.Package]map[string]bool{}
			for _, u := range packages {
				toList[u.Package] = maps.Clone(wanted[u.key])
				maps.DeleteFunc(toList[u.Package], func(name string, _ bool) bool { return u.Inputs[name] == nil })
			}
			listed, err := t.Compile(ctx, toList, &packages[0].code.sources)
			mu.Lock()
			defer mu.Unlock()
			if err != nil {
				why, _, _ := strings.Cut(packages[0].code.relative(err.Error()), "\n")
				p.Run.Notice("the changed functions could not be found, so every benchmark that links the change was sampled: %s", why)
			}
			for _, u := range packages {
				programs[u] = listed[u.Package]
			}
			return nil
		})
	}
	_ = group.Wait() // none fails
	return programs
}
