// Package knob holds what the accuracy benchmark changes between base and head.
// It rewrites this file in a scratch copy.
package knob

// Units is how many equal pieces of work an operation does, so 105 is a known slowdown of 5%.
var Units = 100

// Changed switches each blind spot to its head behaviour.
var Changed = false

// Port is a free port on the loopback address, and File a path outside any
// temporary folder. Both sides get the same ones.
var (
	Port = 0
	File = ""
)
