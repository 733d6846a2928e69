package benchcode

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/benchrun/benchrun/internal/source"
)

// IsTestdata reports whether a slash path is a testdata folder or lies in one.
func IsTestdata(name string) bool {
	return strings.Contains("/"+name+"/", "/testdata/")
}

// PortTestdata makes those of the changed paths that are testdata the same in
// toRoot as in fromRoot, deleting the ones that fromRoot lacks. The paths are
// as source.Changed gives them, and toRoot must be a private copy.
func PortTestdata(fromRoot, toRoot string, changed []string) error {
	names := slices.DeleteFunc(slices.Clone(changed), func(name string) bool { return !IsTestdata(name) })
	// A name may be a file on one side and a folder on the other, so all
	// deleting comes first.
	for _, name := range names {
		if !holdsFile(toRoot, name) {
			continue
		}
		if err := os.Remove(filepath.Join(toRoot, name)); err != nil {
			return err
		}
		// A benchmark that lists folders must not find one that is now empty.
		for dir := path.Dir(name); IsTestdata(dir); dir = path.Dir(dir) {
			if os.Remove(filepath.Join(toRoot, dir)) != nil {
				break
			}
		}
	}
	for _, name := range names {
		if holdsFile(fromRoot, name) && !BehindLink(toRoot, name) {
			if err := source.CopyFile(filepath.Join(fromRoot, name), filepath.Join(toRoot, name)); err != nil {
				return err
			}
		}
	}
	return nil
}

// holdsFile reports whether name is a file or link in root itself.
func holdsFile(root, name string) bool {
	info, err := os.Lstat(filepath.Join(root, name))
	return err == nil && !info.IsDir() && !BehindLink(root, name)
}

// BehindLink reports whether the way to name passes a symbolic link, which may
// lead to the user's own files.
func BehindLink(root, name string) bool {
	for dir := path.Dir(name); dir != path.Dir(dir); dir = path.Dir(dir) {
		if _, err := os.Readlink(filepath.Join(root, dir)); err == nil {
			return true
		}
	}
	return false
}
