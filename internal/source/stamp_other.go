//go:build !linux && !darwin

package source

import "io/fs"

// changeTime is not known here, which leaves the size and modification time.
func changeTime(fs.FileInfo) int64 { return 0 }
