// Package watch sees every path that a process asks the kernel about, whether
// from Go, from C or by a raw system call. It works on Linux 5.5 and later.
package watch

import "errors"

// An Access is what a process does with a path.
type Access int

// The kinds of access. Failed attempts count too.
const (
	// Touch opens a path, or asks about it.
	Touch Access = iota
	// List reads a folder's entries.
	List
	// Start runs a program.
	Start
	// Unseen has no path: the process did something that cannot be followed.
	Unseen
)

// ErrUnsupported says that this system cannot watch.
var ErrUnsupported = errors.New("this system cannot watch a process")
