// Package source turns revisions, patches and the working tree into private
// folders to build. It only ever reads the user's repository, and runs no hook.
//
// A [Repo] is the user's repository, and chooses the base of a change. Each side of a
// comparison is a [Tree]: a copy in the cache, with a git repository of its own. A tree's
// folder is used again by later runs, and only the files that differ are written, so the
// go command's build cache stays warm. [Changed] lists the files in which two trees differ.
//
// Package benchcode says which test code a benchmark reaches, and package callgraph
// whether it can open a file.
package source
