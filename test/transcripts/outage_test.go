package transcripts

import (
	"strings"
	"testing"
	"time"

	"github.com/docket-queue/docket/events"
)

func TestAnOutageEvictsNobodyInALogOfFormat1(t *testing.T) {
	for _, outage := range []time.Duration{57 * time.Second, time.Hour} {
		s := &story{T: t, taken: stepsTaken{}}
		s.reset()
		s.stage.UseFirstFormat()
		s.apply("clusterqueue q cpu=1")
		s.do("wait 1m")
		s.runAll("delay-actuator 1m")
		s.apply("job train queue=q cpu=1")
		s.stage.Pass(time.Second)
		s.stage.Stop()
		s.stage.Pass(outage)
		s.stage.Start()
		s.do("delay-actuator 20s")
		s.do("wait 5m")
		if told := s.out.String(); strings.Count(told, "reserve") != 1 || strings.Contains(told, "evict") ||
			*s.job("train").Spec.Suspend || s.stage.Format() != events.Format1 {
			t.Errorf("after an outage of %s, at level %d:\n%s", outage, s.stage.Format(), told)
		}
		s.stage.Verify()
	}
}
