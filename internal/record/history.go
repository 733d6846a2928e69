package record

// Unchanged is the state of a commit, in a history or a bisection, that runs
// the same code on the same files as the fixed base. It is not sampled.
const Unchanged State = "unchanged"
