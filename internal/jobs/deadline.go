package jobs

import "math"

// DeadlineSeconds returns an activeDeadlineSeconds as a [Progress] has it, where 0 is none.
func DeadlineSeconds(seconds int64) int32 { return int32(min(max(seconds, 1), math.MaxInt32)) }
