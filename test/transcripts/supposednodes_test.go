package transcripts

import (
	"testing"
	"time"
)

func TestARerunCountsPlacedPodsOnce(t *testing.T) {
	s := gated(t, "", "cpu=1")
	s.apply("topology dc block rack hostname")
	s.apply("flavor a100 {topologyName: dc, nodeLabels: {pool: a}}")
	s.apply("node b1/r1/n1 gpu=8")
	s.apply("clusterqueue racks a100:gpu=100")
	s.apply("job one queue=racks pods=4 gpu=1 required=rack lingers")
	s.stage.Pass(time.Minute)
	s.apply("job two queue=racks pods=4 gpu=1 required=rack lingers")
	s.stage.Pass(time.Hour)
	if total := s.whatIf(s.withPolicy("new", "backfill: {}")).Total; total.Recorded.Started != 2 || total.Before.Started != 2 {
		t.Errorf("both jobs should start: %+v", total)
	}
}
