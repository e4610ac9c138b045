package transcripts

import (
	"fmt"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"
	batchv1 "k8s.io/api/batch/v1"

	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/test/sim/cluster"
)

func (d dispatched) wantSettledAt(pods int) {
	d.Helper()
	d.want(fmt.Sprintf("admitted=%d job=%[1]d", pods), fmt.Sprintf("admitted*=%d job=%[1]d", pods))
}

// goesOnAfterRestore wants the job to have a size, and then to be resized and to end like any other.
func (d dispatched) goesOnAfterRestore(pods int) {
	d.Helper()
	d.do("restore")
	d.wantSettledAt(pods)
	d.do("lose-log")
	d.wantSettledAt(pods)
	for _, next := range []int{5, 1, 6} {
		d.scale("sweep", fmt.Sprint(next))
		d.wantSettledAt(next)
	}
	d.do("on worker0 finish sweep")
	d.wantVacated()
	d.stage.Verify()
}

func TestRestoredManagerKeepsAJobThatWasResizedSince(t *testing.T) {
	for _, sizes := range [][]string{{"4"}, {"3", "4"}, {"1"}, {"4", "1"}} {
		t.Run(fmt.Sprint(sizes), func(t *testing.T) {
			d := dispatchElastic(t)
			d.do("back-up-cluster")
			for _, size := range sizes {
				d.scale("sweep", size)
			}
			d.goesOnAfterRestore(2)
		})
	}
}

func TestRestoredManagerKeepsAJobFromBeforeItsDispatch(t *testing.T) {
	for _, before := range []string{"stop-docket", "full worker0"} {
		for _, size := range []string{"1", "2", "4"} {
			t.Run(before+" "+size, func(t *testing.T) {
				s := &story{T: t, taken: stepsTaken{}}
				s.reset()
				s.do("workers 1")
				s.apply("clusterqueue q checks=dispatch cpu=6")
				s.do(before)
				s.apply("job sweep queue=q pods=2 completions=100 cpu=1 elastic delegated")
				s.do("wait 1m")
				s.do("back-up-cluster")
				if before == "stop-docket" {
					s.do("start-docket")
				} else {
					s.do(before)
				}
				worker := s.stage.Worker("worker0")
				d := dispatched{s, worker, cluster.List[*batchv1.Job](worker, jobs.BatchJob)[0]}
				d.scale("sweep", size)
				d.goesOnAfterRestore(2)
			})
		}
	}
}

func TestBackupAtAnyStepOfAGrowthCostsNoPod(t *testing.T) {
	for delay := time.Duration(0); delay < time.Second; delay += 20*time.Millisecond + delay/2 {
		for _, later := range []string{"4", "6"} {
			t.Run(fmt.Sprint(delay, " ", later), func(t *testing.T) {
				d := dispatchElastic(t)
				d.act("parallelism", []datadriven.CmdArg{{Key: "sweep", Vals: []string{"4"}}})
				d.stage.Pass(delay)
				d.do("back-up-cluster")
				d.scale("sweep", later)
				d.do("restore")
				d.wantSettledAt(4)
				d.do("delete sweep")
				d.wantVacated()
			})
		}
	}
}

func TestGrownJobKeepsItsPodsWhileTheBackupLacksQuota(t *testing.T) {
	d := dispatchElastic(t)
	d.apply("clusterqueue q checks=dispatch cpu=2")
	d.scale("sweep", "4")
	d.do("back-up-cluster")
	d.apply("clusterqueue q checks=dispatch cpu=6")
	d.do("wait 1m")
	d.do("restore")
	d.want("admitted=2 job=4 pending=4", "admitted*=4 job=4")
	d.apply("clusterqueue q checks=dispatch cpu=6")
	d.do("wait 1m")
	d.wantSettledAt(4)
}
