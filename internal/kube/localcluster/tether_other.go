//go:build !unix

package localcluster

import (
	"syscall"
)

// A tether needs a Unix shell. Elsewhere the programs end only on Stop.
type tether struct{}

func newTether(string) (*tether, error)                { return &tether{}, nil }
func (*tether) wrap(_, program string) (string, error) { return program, nil }
func (*tether) cut()                                   {}
func ownProcessGroup() *syscall.SysProcAttr            { return nil }
