package events

// Clock corrects the log's time at the beginning of a cycle, so that the time
// between two events stays what it really was, whatever a clock does.
type Clock struct {
	// Doubt means that only a wall clock says how much time has passed since the last
	// cycle. Gap is what it says. No deadline passes until a later cycle has Compared.
	Doubt bool     `cbor:"1,keyasint,omitzero" json:"doubt,omitzero"`
	Gap   Duration `cbor:"2,keyasint,omitzero" json:"gap,omitzero"`
	// Step is how far the clock was set forward. All times in the state move with it.
	Step Duration `cbor:"3,keyasint,omitzero" json:"step,omitzero"`
	// Compared means that the log's time is Skew ahead of the API server's, and that
	// the doubted gap was too long by Excess. The times before the gap move by that.
	Compared bool     `cbor:"4,keyasint,omitzero" json:"compared,omitzero"`
	Skew     Duration `cbor:"5,keyasint,omitzero" json:"skew,omitzero"`
	Excess   Duration `cbor:"6,keyasint,omitzero" json:"excess,omitzero"`
}
