package story

import (
	"slices"

	batchv1 "k8s.io/api/batch/v1"
)

// History is the Recording of a story's Jobs.
type History struct{ *Recording[*batchv1.Job] }

// History begins one, with the Jobs as they are now.
func (s *Story) History() *History {
	s.Helper()
	return &History{Record[*batchv1.Job](s, &batchv1.JobList{})}
}

// Switches lists each "start NAME" and "stop NAME", in order.
func (h *History) Switches() (switches []string) {
	h.s.Helper()
	suspended := map[string]bool{}
	for _, job := range h.Versions() {
		switch was, known := suspended[job.Name]; {
		case known && was && !Suspended(job):
			switches = append(switches, "start "+job.Name)
		case known && !was && Suspended(job):
			switches = append(switches, "stop "+job.Name)
		}
		suspended[job.Name] = Suspended(job)
	}
	return switches
}

// Expect ends the story unless Switches are exactly these.
func (h *History) Expect(switches ...string) {
	h.s.Helper()
	if got := h.Switches(); !slices.Equal(got, switches) {
		h.s.Fatalf("the Jobs' starts and stops were\n%q, want\n%q", got, switches)
	}
}
