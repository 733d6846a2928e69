package callgraph

import (
	"regexp"
	"strings"
)

// A door says which names of a standard package can read a path of the caller's, or start a program.
type door struct {
	// only lists those names. If it is nil, they are all but those that except matches.
	only, except *regexp.Regexp
}

func oneOf(names string) *regexp.Regexp { return regexp.MustCompile("^(" + names + ")$") }

// doors leaves out the packages that read only the system's own files, such as time and net.
// A test holds it against the source of the installed library.
var doors = map[string]door{
	"os": {except: oneOf(`Err\w+|Is\w+|Mode\w+|O_\w+|SEEK_\w+|Path\w*Separator|\w+Error|DevNull|Args|Std(in|out|err)|` +
		`(Get|Set|Unset|Clear)env|LookupEnv|Environ|Expand(Env)?|Get(pid|ppid|uid|euid|gid|egid|groups|pagesize|wd)|` +
		`Hostname|Executable|Exit|Signal|Interrupt|Kill|Pipe|File|FileInfo|FileMode|DirEntry|TempDir|User\w+Dir|Create|CreateTemp|MkdirTemp|WriteFile`)},
	"syscall":       {except: oneOf(`[A-Z0-9_]+|Errno|Signal|Getenv|Getpid|Getpagesize|Getrusage|Rusage|Timespec|Timeval`)},
	"io/ioutil":     {only: oneOf(`ReadFile|ReadDir`)},
	"path/filepath": {only: oneOf(`Glob|Walk|WalkDir|EvalSymlinks`)},
	"archive/zip":   {only: oneOf(`OpenReader`)},
	"crypto/tls":    {only: oneOf(`LoadX509KeyPair`)},
	"go/parser":     {only: oneOf(`ParseFile|ParseDir|ParseExprFrom`)},
	"net/http":      {only: oneOf(`Dir|ServeFile`)},

	"C": {}, "os/exec": {}, "plugin": {}, "go/build": {}, "go/importer": {}, "net/http/cgi": {},
	// These open files through methods.
	"text/template": {}, "html/template": {},
}

func leadsOutside(importPath, name string) bool {
	d, listed := doors[importPath]
	switch {
	case name == "":
		return false
	case !listed:
		return strings.HasPrefix(importPath, "debug/") || strings.HasPrefix(importPath, "internal/syscall/")
	case d.only != nil:
		return d.only.MatchString(name)
	}
	return d.except == nil || !d.except.MatchString(name)
}
