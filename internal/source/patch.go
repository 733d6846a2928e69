package source

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxPatchSize = 256 << 20

var (
	// firstFolders captures how the first pair of file names starts.
	firstFolders    = regexp.MustCompile(`(?m)^(?:diff --git "?([^/\n]*)/.* |--- "?([^/\n]*)/.*\n\+\+\+ )"?([^/\n]*)/`)
	gitHeader       = regexp.MustCompile(`(?m)^diff --git `)
	convertedHeader = regexp.MustCompile(`(?m)^(?:diff|@@) .*\r$`)
	colour          = regexp.MustCompile(`\x1b\[[\d;]*m`)
	// unappliable matches the changes that git apply would pass over in silence.
	unappliable = regexp.MustCompile(`(?m)^(?:[-+]Subproject commit [0-9a-f]{40}.*|Only in .+: .+|Binary files .+ differ)$`)
)

// apply applies a patch file to the tree.
func (t *Tree) apply(ctx context.Context, file string) error {
	patch, err := readPatch(file)
	if err != nil {
		return err
	}
	if line := unappliable.Find(patch); line != nil {
		return fmt.Errorf("it names a change without holding it (%q): "+
			"make it with `git diff --binary` or `diff -ruN`, or commit the change and use -head", line)
	}
	// The ceiling keeps git from finding a repository that holds the cache.
	g := git{dir: t.Root, env: []string{"GIT_CEILING_DIRECTORIES=" + filepath.Dir(t.Root)}, stdin: patch}
	var refusal error
	for _, options := range readings(patch, t.repo.Prefix) {
		// git apply changes nothing unless the whole patch fits.
		_, err := g.run(ctx, slices.Concat([]string{"apply", "--whitespace=nowarn"}, options)...)
		if err == nil {
			return t.rescan()
		}
		refusal = cmp.Or(refusal, err)
		if !refused(err) {
			break // git aborts on some malformed headers
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return fmt.Errorf("it is not a unified diff that fits the base; "+
		"make it with `git diff`, and name the commit that it was made on with -base\n%w", refusal)
}

// readings lists the options to try with git apply, likeliest first. A patch
// does not say which folder it was made in, nor whether its names have a prefix
// such as a/ and b/.
func readings(patch []byte, prefix string) [][]string {
	strips := []string{"-p1", "-p0"}
	if m := firstFolders.FindSubmatch(patch); m != nil && string(m[1])+string(m[2]) == string(m[3]) {
		slices.Reverse(strips)
	}
	dirs := slices.Compact([]string{prefix, ""})
	if gitHeader.Match(patch) {
		slices.Reverse(dirs) // git names files from the top, wherever it runs
	}
	var all [][]string
	// Ignoring white space lets a patch with LF endings fit files with CRLF.
	for _, space := range []string{"--no-ignore-whitespace", "--ignore-whitespace"} {
		for _, strip := range strips {
			for _, dir := range dirs {
				all = append(all, []string{space, strip, "--directory=" + dir})
			}
		}
	}
	return all
}

// readPatch undoes what editors and shells do to a patch when they save it.
func readPatch(file string) ([]byte, error) {
	f, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	patch, err := io.ReadAll(io.LimitReader(transform.NewReader(f, unicode.BOMOverride(transform.Nop)), maxPatchSize+1))
	if err != nil {
		return nil, err
	}
	if len(patch) > maxPatchSize {
		return nil, fmt.Errorf("it is larger than %d MiB: commit the change and use -head", maxPatchSize>>20)
	}
	if len(bytes.TrimSpace(patch)) == 0 {
		return nil, errors.New("it is empty; `git diff HEAD` includes staged changes")
	}
	if bytes.HasPrefix(patch, []byte("\x1b[")) { // saved with color.ui=always
		patch = colour.ReplaceAll(patch, nil)
	}
	// A diff of CRLF files ends its own headers in LF, and needs its CRs.
	if convertedHeader.Match(patch) {
		patch = bytes.ReplaceAll(patch, []byte("\r\n"), []byte("\n"))
	}
	if !bytes.HasSuffix(patch, []byte("\n")) {
		patch = append(patch, '\n')
	}
	return patch, nil
}
