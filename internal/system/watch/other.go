//go:build !linux || !(amd64 || arm64)

package watch

import "os/exec"

// Run returns ErrUnsupported.
func Run(*exec.Cmd, func(Access, string)) error { return ErrUnsupported }
