// Command is a serial program for benchrun exec to time. It repeats a mix of work as often as its argument says.
package main

import (
	"os"
	"strconv"

	"github.com/benchrun/benchrun/tools/accuracy/workloads/serial"
)

func main() {
	pieces, err := strconv.Atoi(os.Args[1])
	tokens, search, matrix, sum := serial.Tokens(), serial.Search(), serial.Matrix(), 0
	for range pieces {
		sum += tokens() + search() + matrix()
	}
	if err != nil || sum < 0 {
		os.Exit(1)
	}
}
