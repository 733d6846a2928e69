package compare

import (
	"sync"

	moremath "github.com/aclements/go-moremath/stats"
)

type quantileKey struct {
	freedom int
	alpha   float64
}

// quantiles remembers inversions, which are slow, and of which a run needs only a few.
var quantiles sync.Map

// tQuantile is the two-sided critical value of Student's t.
func tQuantile(freedom int, alpha float64) float64 {
	key := quantileKey{freedom, alpha}
	if q, ok := quantiles.Load(key); ok {
		return q.(float64)
	}
	q := moremath.InvCDF(moremath.TDist{V: float64(freedom)})(1 - alpha/2)
	quantiles.Store(key, q)
	return q
}
