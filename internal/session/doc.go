// Package session runs one command from start to end, and leaves a finished run folder.
// It is the only package that calls the stages in turn.
//
// [Do] opens the cache and the folder, and gives a [Session] to one of its methods:
// [Session.Rank], [Session.Compare], [Session.Bisect] and so on. Each gets its sides from
// package source, has package plan make jobs of them and package measure sample those,
// and has package hotspot explain what changed. Bisect and history do that many times
// over, for the commits of a range. A run that is interrupted or runs out of budget
// still ends with a folder that can be judged.
package session
