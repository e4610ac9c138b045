package transcripts

import (
	"testing"
	"time"
)

func TestARerunCountsPlacedPodsOnce(t *testing.T) {
	s := gated(t, "", "cpu=1")
	s.apply("topology dc block rack hostname\nflavor a100 {topologyName: dc, nodeLabels: {pool: a}}\n" +
		"node b1/r1/n1 gpu=8\nclusterqueue racks a100:gpu=100")
	s.apply("job one queue=racks pods=4 gpu=1 required=rack lingers")
	s.stage.Pass(time.Minute)
	s.apply("job two queue=racks pods=4 gpu=1 required=rack lingers")
	s.stage.Pass(time.Hour)
	if total := s.whatIf(s.withPolicy("new", "backfill: {}")).Total; total.Recorded.Started != 2 || total.Before.Started != 2 {
		t.Errorf("both jobs should start: %+v", total)
	}
}
