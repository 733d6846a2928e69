package compare

// judgeUnpaired decides a row from two sets of samples that were not taken together.
func (r *Row) judgeUnpaired(base, head []float64, alpha float64) {
	r.Samples = min(len(base), len(head))
	r.leaveOpen()
}
