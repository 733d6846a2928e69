package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// A checkedOut is the repository or a submodule, at the commit that a tree has of it.
type checkedOut struct {
	*store
	commit string
}

// carried picks the settings of the user's repository that a copy has too. Others may name the user's own folders.
const carried = `^(user\.|core\.(autocrlf|eol|filemode|symlinks)$|remote\..*\.url$)`

// makeRepository gives a copy a repository of its own, so that a benchmark may ask git
// what it could in the checkout. It shares the user's objects, and shares nothing that git writes to.
func (t *Tree) makeRepository(ctx context.Context, c checkedOut) error {
	dir := t.path(c.prefix)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	users, ours := c.git(t.repo.Root), git{dir: dir}
	facts, err := users.line(ctx, "rev-parse", "--show-object-format", "--git-path", "objects", "--git-path", "shallow")
	if err != nil {
		return err
	}
	format, places, _ := strings.Cut(facts, "\n")
	objects, shallow, _ := strings.Cut(places, "\n")
	branch, errBranch := users.lookup(ctx, "symbolic-ref", "--quiet", "HEAD")
	refs, errRefs := users.run(ctx, "for-each-ref", "--format=%(objectname) %(refname)")
	settings, errSettings := users.lookup(ctx, "config", "--local", "-z", "--get-regexp", carried)
	_, errInit := ours.run(ctx, "-c", "init.defaultRefFormat=files", "init", "--quiet", "--template=", "--object-format="+format)
	if err := errors.Join(errBranch, errRefs, errSettings, errInit); err != nil {
		return err
	}
	files := map[string]string{"objects/info/alternates": objects + "\n", "packed-refs": refs, "HEAD": c.commit + "\n"}
	if branch != "" {
		files["HEAD"], files[branch] = "ref: "+branch+"\n", c.commit+"\n"
	}
	config, err := os.ReadFile(filepath.Join(dir, ".git", "config"))
	files["config"] = string(config) + configText(settings)
	for name, text := range files {
		file := filepath.Join(dir, ".git", name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(text), 0o644))
	}
	if copyErr := CopyFile(shallow, filepath.Join(dir, ".git", "shallow")); !errors.Is(copyErr, fs.ErrNotExist) {
		err = errors.Join(err, copyErr)
	}
	if err == nil {
		_, err = ours.run(ctx, "read-tree", c.commit)
	}
	return err
}

var configEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

// configText writes the output of git config -z as a file. Remotes keep their names and cannot be pushed to.
func configText(settings string) string {
	var text strings.Builder
	for setting := range strings.SplitSeq(settings, "\x00") {
		key, value, ok := strings.Cut(setting, "\n")
		if !ok {
			continue
		}
		owner, name, _ := strings.CutLast(key, ".")
		section, subsection, nested := strings.Cut(owner, ".")
		if nested {
			section += ` "` + configEscaper.Replace(subsection) + `"`
		}
		fmt.Fprintf(&text, "[%s]\n%s = \"%s\"\n", section, name, configEscaper.Replace(value))
		if strings.HasPrefix(key, "remote.") {
			fmt.Fprintf(&text, "pushurl = %s\n", os.DevNull)
		}
	}
	return text.String()
}
