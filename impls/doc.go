// Package impls holds interchangeable implementations of a scheduler's hot
// paths, one family to a subpackage, and the cycle that combines them.
package impls
