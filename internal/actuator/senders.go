package actuator

import "context"

// inSender runs a write on a goroutine that is kept for the next, since growing
// a new stack for each costs a tenth of the sending.
func (t *term) inSender(ctx context.Context, write func()) {
	select {
	case t.idleSenders <- write:
		return
	default:
	}
	t.tasks.Go(func() {
		for {
			write()
			select {
			case write = <-t.idleSenders:
			case <-ctx.Done():
				return
			}
		}
	})
}
