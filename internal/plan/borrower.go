package plan

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/benchrun/benchrun/internal/gobuild"
	"github.com/benchrun/benchrun/internal/measure/testbin"
	"github.com/benchrun/benchrun/internal/source"
	"github.com/benchrun/benchrun/internal/source/benchcode"
)

// borrower is a copy of one side's tree that has another side's testdata, and its tests in some packages.
type borrower struct {
	*Code
	owner *Code
}

func (p *Planner) lendTo(ctx context.Context, to, from *unit, tops []string) (*unit, error) {
	tests, unreadable := from.tests()
	if unreadable != nil {
		return nil, context.Cause(ctx) // what cannot be parsed cannot be lent
	}
	b, err := p.borrowerFor(ctx, to, from.code)
	if err != nil {
		return nil, err
	}
	inCopy := func(path string) string {
		rel, _ := to.code.inTree(path)
		return filepath.Join(b.Tree.Root, filepath.FromSlash(rel))
	}
	dir := inCopy(to.Dir)
	b.byKey[to.key] = nil
	if err := benchcode.Lend(tests, tops, dir); err != nil {
		return nil, err
	}
	if b.Toolchain == nil || b.Toolchain.Dir != inCopy(to.Toolchain.Dir) {
		if b.Toolchain, err = gobuild.Open(ctx, inCopy(to.Toolchain.Dir), b.Tree.Env, p.Build); err != nil {
			return nil, err
		}
		p.onClose(b.Toolchain.Close)
	}
	listing, err := b.Toolchain.List(ctx, []string{dir})
	if errors.Is(err, gobuild.ErrResources) {
		return nil, err
	} else if err != nil || len(listing.Packages) != 1 {
		// The lent files need something that this side's module lacks.
		return nil, context.Cause(ctx)
	}
	return &unit{Package: listing.Packages[0], code: b.Code, key: to.key, tops: tops, leaves: map[discovery][]*testbin.Leaf{}}, nil
}

// borrowerFor returns a copy of u's tree with the owner's testdata, in which u's tests are still free to replace.
func (p *Planner) borrowerFor(ctx context.Context, u *unit, owner *Code) (*borrower, error) {
	code := u.code
	for _, b := range code.copies {
		if _, taken := b.byKey[u.key]; b.owner == owner && !taken {
			return b, nil
		}
	}
	tree, err := code.Tree.Copy(ctx, fmt.Sprintf("borrower %d of %s", len(code.copies), filepath.Base(code.Tree.Root)))
	if err != nil {
		return nil, err
	}
	p.onClose(tree.Close)
	b := &borrower{Code: &Code{Label: code.Label, Tree: tree, byKey: map[string]*unit{}}, owner: owner}
	code.copies = append(code.copies, b)
	p.onClose(func() { code.copies = nil }) // the code may outlive this planner
	return b, benchcode.LendTestdata(owner.Tree.Root, tree.Root, source.Changed(owner.Tree, code.Tree))
}
