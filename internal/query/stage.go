package query

import (
	"fmt"
	"slices"
)

// Stage selects some of the Workloads that are not in line. Request.Pending selects those that are.
type Stage string

// The stages. Each job that is not in line is holding, outside or ended.
const (
	StageHolding Stage = "holding" // it holds quota
	StageIdle    Stage = "idle"    // it holds quota, and does not run
	StageOutside Stage = "outside" // it is blocked, held or deactivated
	StageEnded   Stage = "ended"
)

// Set reads a parameter.
func (s *Stage) Set(text string) error {
	*s = Stage(text)
	if all := []Stage{StageHolding, StageIdle, StageOutside, StageEnded}; !slices.Contains(all, *s) {
		return fmt.Errorf("write one of %v", all)
	}
	return nil
}

func (s *Stage) String() string { return string(*s) }
