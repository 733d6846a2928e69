// Package paths has the few questions about file paths that several stages ask.
package paths

import "path/filepath"

// Below returns file's slash path from root, and whether it is root or lies there.
func Below(root, file string) (name string, inside bool) {
	rel, err := filepath.Rel(root, file)
	return filepath.ToSlash(rel), root != "" && err == nil && filepath.IsLocal(rel)
}

// Within reports whether file is root or lies under it.
func Within(root, file string) bool {
	_, inside := Below(root, file)
	return inside
}

// From returns the full path that file means in dir.
func From(dir, file string) string {
	if filepath.IsAbs(file) {
		return file
	}
	return filepath.Join(dir, file)
}
