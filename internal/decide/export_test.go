package decide

import (
	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// ClearWorklists forgets all that the Decider has yet to look at.
func (d *Decider) ClearWorklists() { d.lists = worklists{} }

// WakeTreeAt acts as if admit.Run had returned this Wake for a tree.
func (d *Decider) WakeTreeAt(root *quota.Node, at events.Time) { d.treeTimers.set(root, at) }
