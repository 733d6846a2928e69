package source

import (
	"context"
	"strings"
)

// prefetch has a partial clone get, in one fetch, the files of a commit that it lacks.
// Checking them out would fetch each by itself.
func (r *Repo) prefetch(ctx context.Context, c checkedOut) error {
	g := c.git(r.Root)
	promisors, err := g.lookup(ctx, "config", "--name-only", "--get-regexp", `^remote\..*\.promisor$`, "true")
	if promisors == "" {
		return err
	}
	remote, _, _ := strings.Cut(strings.TrimPrefix(promisors, "remote."), ".promisor")
	// Sides have most files in common.
	r.fetching.Lock()
	defer r.fetching.Unlock()
	objects, err := g.run(ctx, "rev-list", "--objects", "--no-walk", "--missing=print", c.commit)
	var wanted []byte
	for line := range strings.Lines(objects) {
		if id, missing := strings.CutPrefix(line, "?"); missing {
			wanted = append(wanted, id...)
		}
	}
	if wanted != nil {
		// These are the words of git's own lazy fetch. If it fails, the checkout will say what is missing.
		_, err = g.withInput(wanted).lookup(ctx, "-c", "fetch.negotiationAlgorithm=noop", "fetch", remote,
			"--no-tags", "--no-write-fetch-head", "--recurse-submodules=no", "--filter=blob:none", "--stdin")
	}
	return err
}
