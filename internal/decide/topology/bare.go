package topology

// BareWatch follows whether a task would fit if nothing ran on the nodes.
type BareWatch struct{ last *watch }

// NewBareWatch counts all nodes once. Its answers then cost only as much as has changed.
func NewBareWatch(t *Task) *BareWatch { return &BareWatch{newWatch(t, View{Scope: NoPods})} }

// Fits returns the present answer.
func (w *BareWatch) Fits() bool {
	if !w.last.unchanged() {
		w.last = newWatch(&w.last.Task, View{Scope: NoPods})
	}
	return w.last.fits
}
