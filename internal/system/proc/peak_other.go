//go:build !linux && !darwin

package proc

import "os"

func peakOf(*os.ProcessState) int64 { return 0 }
