package source

import (
	"fmt"
	"io/fs"
	"os"
	"time"
)

// A kind is as much of a file's mode as git keeps.
type kind uint8

const (
	otherKind kind = iota // a folder, socket or device
	plainKind
	executableKind
	linkKind
)

// A stamp is file metadata that changes whenever the content does.
type stamp struct {
	Kind              kind
	Size              int64
	Modified, Changed int64 // nanoseconds since 1970
}

func stampOf(file string) (stamp, error) {
	info, err := os.Lstat(file)
	if err != nil {
		return stamp{}, err
	}
	s := stamp{Size: info.Size(), Modified: info.ModTime().UnixNano(), Changed: changeTime(info)}
	switch mode := info.Mode(); {
	case mode&fs.ModeSymlink != 0:
		s.Kind = linkKind
	case mode.IsRegular() && mode&0o100 != 0:
		s.Kind = executableKind
	case mode.IsRegular():
		s.Kind = plainKind
	}
	return s, nil
}

// clockGrain is the coarsest step of any file system's clock.
const clockGrain = 2 * time.Second

// version identifies the file's content, or is "" if the file is so new that
// another write could still leave the same stamp.
func (s stamp) version() string {
	if time.Since(time.Unix(0, s.Modified)) < clockGrain {
		return ""
	}
	return fmt.Sprint(s)
}
