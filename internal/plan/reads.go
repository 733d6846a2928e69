package plan

import (
	"os"
	"path"
	"slices"
	"strings"

	"github.com/benchrun/benchrun/internal/source/benchcode"
	"github.com/benchrun/benchrun/internal/source/callgraph"
)

// reads is what a run of a benchmark asked about in its tree, whether it was there or not.
// A nil one may have read anything.
type reads struct {
	// Touched has files, and the folders on the way to them. Listed has the folders whose entries it read.
	Touched, Listed map[string]bool
}

// sees reports whether a change to a file could show in the run.
func (r *reads) sees(c *change, name string) bool {
	if r == nil || r.Touched[name] {
		return true
	}
	if c.base.Tree.Has(name) && c.head.Tree.Has(name) {
		return false
	}
	// A file that comes or goes shows in its folder's entries, and may take that folder with it.
	for dir := path.Dir(name); !r.Listed[dir]; dir = path.Dir(dir) {
		_, errBase := os.Stat(c.base.folder(dir))
		_, errHead := os.Stat(c.head.folder(dir))
		if errBase == nil && errHead == nil || dir == "." {
			return false
		} else if r.Touched[dir] {
			break
		}
	}
	return true
}

// asksGit reports whether the run looked into git's metadata, which differs for any two commits.
func (r *reads) asksGit() bool {
	for name := range r.Touched {
		if strings.Contains("/"+name, "/.git/") {
			return true
		}
	}
	return false
}

// toWatch returns the packages that must be watched to tell which changed files a benchmark reads.
func (l *matchedPackage) toWatch(top string) []*testPackage {
	packages := l.packages
	switch {
	case !l.changed(func(string) bool { return true }):
		return nil
	case !l.binary:
		// Until it reads something that differs, one side does what all do.
		packages = packages[1:2]
	case l.product && !l.changed(benchcode.IsTestdata):
		return nil // it is measured whatever it reads, unless it turns out to run none of the change
	}
	return mayRead(packages, top)
}

// mayRead returns the packages in which a top-level benchmark can open a file.
func mayRead(packages []*testPackage, top string) []*testPackage {
	return slices.DeleteFunc(slices.Clone(packages), func(u *testPackage) bool {
		return u == nil || u.Toolchain == nil || !slices.Contains(u.tops, top) || u.access()(top) == callgraph.None
	})
}

func (l *matchedPackage) changed(kind func(name string) bool) bool {
	return slices.ContainsFunc(l.changes, func(c *change) bool { return slices.ContainsFunc(c.files, kind) })
}

// data says which kinds of changed file a benchmark reads on any side. Its packages have been watched.
func (l *matchedPackage) data(top string) (testdata, other bool) {
	return l.dataSeenBy(l.toWatch(top), top)
}

func (l *matchedPackage) dataSeenBy(watched []*testPackage, top string) (testdata, other bool) {
	for i, c := range l.changes {
		for _, name := range c.files {
			embedded := slices.ContainsFunc([]*testPackage{l.packages[0], l.packages[i+1]}, func(u *testPackage) bool {
				return u != nil && slices.Contains(u.TestEmbeds, u.code.folder(name))
			})
			if embedded || slices.ContainsFunc(watched, func(u *testPackage) bool { return u.seen[top].sees(c, name) }) {
				testdata, other = testdata || benchcode.IsTestdata(name), other || !benchcode.IsTestdata(name)
			}
		}
	}
	return testdata, other || slices.ContainsFunc(watched, func(u *testPackage) bool { return u.seen[top] != nil && u.seen[top].asksGit() })
}
