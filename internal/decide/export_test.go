package decide

// ClearWorklists forgets all that the Decider has yet to look at.
func (d *Decider) ClearWorklists() { d.lists = worklists{} }
