package plan

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/benchrun/benchrun/internal/source"
	"github.com/benchrun/benchrun/internal/source/benchcode"
)

// portTree is a copy of one side's tree that has another side's testdata, and its tests in some packages.
type portTree struct {
	*Code
	owner *Code
}

// portTo builds some of from's benchmarks on one side of a matchedPackage. It returns nil if they do not build there.
func (p *Planner) portTo(ctx context.Context, l *matchedPackage, side int, from *testPackage, tops []string) (*testPackage, error) {
	tests, unreadable := from.tests()
	key := l.keys[side]
	if unreadable != nil || !strings.HasPrefix(key, "./") {
		return nil, context.Cause(ctx) // what cannot be parsed, or lies outside the repository, cannot be ported
	}
	b, err := p.portTreeFor(ctx, l.codes[side], key, from.code)
	if err != nil {
		return nil, err
	}
	dir := b.folder(key)
	if benchcode.BehindLink(b.Tree.Root, path.Join(key, "x_test.go")) {
		return nil, nil // writing there might reach the user's own files
	}
	if err := b.prepare(dir, from, l.packages[side]); err != nil {
		return nil, err
	}
	if err := benchcode.Port(tests, tops, dir, movesOf(from, l.packages[side])); err != nil {
		return nil, err
	}
	if err := p.listCounterparts(ctx, b.Code, []string{key}); err != nil {
		return nil, err
	}
	u := b.byKey[key]
	if err := p.build(ctx, u); err != nil || !u.builds() {
		if u != nil && u.offline {
			p.Run.Gap("%s's benchmarks need a module that could not be downloaded for %s; check the network and try again", from.code.Label, b.Label)
		}
		b.forget(key)
		return nil, err
	}
	return u, nil
}

// forget frees a package of a portTree for another port.
func (c *Code) forget(key string) { delete(c.byKey, key) }

// prepare gives dir what from's tests need, where this side moved or deleted their package.
func (b *portTree) prepare(dir string, from, own *testPackage) error {
	err := os.MkdirAll(dir, 0o755)
	if own == nil {
		module, _ := from.code.inTree(from.Root)
		for _, name := range []string{"go.mod", "go.sum"} {
			_ = source.CopyFile(filepath.Join(from.Root, name), filepath.Join(b.folder(module), name)) // unless it is still there
		}
	} else if testdata := filepath.Join(from.Dir, "testdata"); own.key != from.key {
		if _, missing := os.Stat(testdata); missing == nil {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, "testdata")), os.CopyFS(filepath.Join(dir, "testdata"), os.DirFS(testdata)))
		}
	}
	return err
}

// movesOf says what another side calls the packages that from's tests import.
func movesOf(from, to *testPackage) benchcode.Moves {
	if to == nil || from.ImportPath == to.ImportPath && from.Name == to.Name {
		return benchcode.Moves{}
	}
	moves := benchcode.Moves{Name: to.Name, Imports: map[string]benchcode.Import{from.ImportPath: {Path: to.ImportPath, Name: from.Name}}}
	for was, old := range from.Inputs {
		for is, now := range to.Inputs {
			if was != is && from.code.keyOf(old.Dir, was) == to.code.keyOf(now.Dir, is) {
				moves.Imports[was] = benchcode.Import{Path: is, Name: old.Name}
			}
		}
	}
	return moves
}

// portTreeFor returns a copy of a side's tree with the owner's testdata, in which a package's tests are still free to replace.
func (p *Planner) portTreeFor(ctx context.Context, code *Code, key string, owner *Code) (*portTree, error) {
	for _, b := range code.copies {
		if _, taken := b.byKey[key]; b.owner == owner && !taken {
			return b, nil
		}
	}
	tree, err := code.Tree.Copy(ctx, fmt.Sprint("port ", len(code.copies)))
	if err != nil {
		return nil, err
	}
	p.onClose(tree.Close)
	b := &portTree{Code: &Code{Label: code.Label, Tree: tree, dir: tree.Dir, byKey: map[string]*testPackage{}}, owner: owner}
	b.sources.Name, code.copies = b.inTree, append(code.copies, b)
	p.onClose(func() { code.copies = nil }) // the code may outlive this planner
	return b, benchcode.PortTestdata(owner.Tree.Root, tree.Root, source.Changed(owner.Tree, code.Tree))
}
