package explain

import (
	"math"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/docket-queue/docket/internal/ledger/quota"
)

// readableDigits is the longest number of bytes, in any unit, that is shown as Kubernetes writes it.
const readableDigits = 4

// Readable writes a quantity for people. Bytes that would take many digits are given
// in a larger unit, with two decimals at most, and with "~" if that is not exact.
func Readable(name string, q resource.Quantity) string {
	exact := q.String()
	if !quota.InBytes(name) || q.Sign() <= 0 || len(strings.TrimRight(exact, "kKMGTPEi")) <= readableDigits {
		return exact
	}
	value, unit := q.AsApproximateFloat64(), ""
	for _, larger := range []string{"Ki", "Mi", "Gi", "Ti", "Pi", "Ei"} {
		if value >= 1024 {
			value, unit = value/1024, larger
		}
	}
	rounded := math.Round(value*100) / 100
	text := strconv.FormatFloat(rounded, 'f', -1, 64) + unit
	if rounded != value {
		return "~" + text
	}
	return text
}
