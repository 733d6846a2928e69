package resources

// A Calc runs single operations on a Table without allocating a batch for each.
type Calc struct {
	Table Table

	op    [1]Op
	ask   [1]Ref
	holds [1]bool
	order [1]int
}

func (c *Calc) batch(dst, left, right Ref) []Op {
	c.op[0] = Op{dst, left, right}
	return c.op[:]
}

// Add adds amount to dst.
func (c *Calc) Add(dst, amount Ref) { c.Table.Add(c.batch(dst, dst, amount)) }

// Sub subtracts amount from dst.
func (c *Calc) Sub(dst, amount Ref) { c.Table.Sub(c.batch(dst, dst, amount)) }

// SubExisting is [Table.SubExisting] for one operation.
func (c *Calc) SubExisting(dst, left, right Ref) { c.Table.SubExisting(c.batch(dst, left, right)) }

// Min is [Table.Min] for one operation.
func (c *Calc) Min(dst, left, right Ref) { c.Table.Min(c.batch(dst, left, right)) }

// Copy makes dst an independent copy of src, which must be another value.
func (c *Calc) Copy(dst, src Ref) { c.Min(dst, src, src) }

// FitIn is [Table.FitIn] for one ask.
func (c *Calc) FitIn(room, ask Ref) bool {
	c.ask[0] = ask
	c.Table.FitIn(room, c.ask[:], c.holds[:])
	return c.holds[0]
}

// FitInMaxUndef is [Table.FitInMaxUndef] for one ask.
func (c *Calc) FitInMaxUndef(room, ask Ref) bool {
	c.ask[0] = ask
	c.Table.FitInMaxUndef(room, c.ask[:], c.holds[:])
	return c.holds[0]
}

// Equal is [Table.Equal] for one pair.
func (c *Calc) Equal(left, right Ref) bool {
	c.Table.Equal(c.batch(0, left, right), c.holds[:])
	return c.holds[0]
}

// CompareShares is [Table.CompareShares] for one pair.
func (c *Calc) CompareShares(total, left, right Ref) int {
	c.Table.CompareShares(total, c.batch(0, left, right), c.order[:])
	return c.order[0]
}
