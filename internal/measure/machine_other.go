//go:build !linux

package measure

// ThisMachine looks at the one that benchrun runs on.
func ThisMachine() Machine { return portableMachine("a shared core needs Linux") }
