// Package gobuild drives the user's go command: it lists packages and links their
// test binaries, in as many code layouts as the measuring asks for.
//
// A [Toolchain] is one go command with its environment and build flags. It lists each
// [Package] with the files that its test binary is built from, and compiles it once into
// a [Program]. A layout is that program linked with a seed, which decides where each
// function lies. Only the first needs the go command; the rest repeat its link step.
//
// Two overlays change what is built, and neither touches the user's files. Package hook
// wraps testing.B so that a binary can serve samples, and package linker places functions
// by name, so that both sides of a change have their common code at the same offsets.
// Package compiled reads the compiler's listing, to tell which functions differ.
package gobuild
