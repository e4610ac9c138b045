package e2e

import (
	"testing"

	"github.com/docket-queue/docket/test/e2e/story"
)

// Creation times have whole seconds, and these names sort in neither direction.
func TestOrderOfArrival(t *testing.T) {
	s := story.Shared(t)
	history := s.History()
	s.Queue("q", 1)
	var want []string
	names := []string{"m", "z", "a", "q", "c", "x"}
	for _, name := range names {
		s.Submit(name, "q", 1)
		want = append(want, "start "+name)
	}
	for _, name := range names {
		s.Succeed(name)
	}
	history.Expect(want...)
}
