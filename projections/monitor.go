package projections

// Monitor is the service that runs a [Follower], and reports on its health.
type Monitor interface {
	// Idle and Working say what [Follower.Step] is doing.
	Idle()
	Working(what string)
	// Rebuilding says why the Cache's state was of no use.
	Rebuilding(cause error)
	// HistoryLost says why the index of histories was emptied. No decision needs it, so the Follower goes on.
	HistoryLost(cause error)
	// Mismatched is given a cycle's digest that is not the state's. It returns
	// the error to have the state rebuilt, or nil to go on.
	Mismatched(cause error) error
	// ReportMismatch says that Pebble's state was wrong, and what is done about it.
	ReportMismatch(cause error, cure string)
}

// unmonitored is the Monitor of a Follower that has none.
type unmonitored struct{}

func (unmonitored) Idle()                        {}
func (unmonitored) Working(string)               {}
func (unmonitored) Rebuilding(error)             {}
func (unmonitored) HistoryLost(error)            {}
func (unmonitored) Mismatched(error) error       { return nil }
func (unmonitored) ReportMismatch(error, string) {}
