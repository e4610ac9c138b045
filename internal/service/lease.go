package service

import (
	"github.com/spf13/cobra"

	"github.com/docket-queue/docket/internal/kube/lease"
)

// LeaseNamespace is the flag --lease-namespace.
type LeaseNamespace string

// Register adds the flag to a command.
func (n *LeaseNamespace) Register(cmd *cobra.Command) {
	cmd.Flags().StringVar((*string)(n), "lease-namespace", lease.DefaultNamespace,
		"namespace of the Lease that keeps a second Docket out; it must be the same for all that could run on the cluster")
}

// Get returns the namespace, also if the flag was never registered.
func (n LeaseNamespace) Get() string {
	if n == "" {
		return lease.DefaultNamespace
	}
	return string(n)
}
