//go:build !linux

package testbin

// allowedCores is empty where a thread cannot be pinned and accounted for.
func allowedCores() []int { return nil }
