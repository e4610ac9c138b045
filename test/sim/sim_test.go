package sim

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
)

var (
	first   = flag.Uint64("seed", 1, "the first seed")
	seeds   = flag.Uint64("seeds", 400, "how many seeds to run")
	trace   = flag.Bool("trace", false, "print all that happens; use it with -seeds 1")
	racks   = flag.Bool("racks", false, "run only the seeds that have a Topology")
	elastic = flag.Bool("elastic", false, "run only the seeds that may have elastic Jobs")
	timed   = flag.Bool("policies", false, "run only the seeds that have QueuePolicies and Reservations")
	budgets = flag.Bool("budgets", false, "run only the seeds that have budgets")
	all     = flag.Bool("all", false, "go on after a seed has failed")
)

// rare is what a few hundred seeds must each bring about, or they test less
// than they seem to.
var rare = []string{
	"compared",
	"ungate",
	"claim",
	"unclaim",
	"overdue",
	"adopt",
	"reclaim",
	"sample",
	"expire",
	"unready",
	"block",
	"PodsReadyTimeout",
	"InClusterQueue",
	"InCohortReclamation",
	"InCohortReclaimWhileBorrowing",
	"InCohortFairSharing",
	"AdmissionCheck",
	"Provisioned",
	"Failed",
	"CapacityRevoked",
	"run on a worker",
	"recall",
	"EvictedOnWorker",
	"CopyGone",
	"WorkerLost",
	"give a worker up",
	"multikueue_workloads_dispatched_total",
	"multikueue_workloads_admitted_total",
	"kueue_admission_checks_wait_time_seconds",
	"kueue_local_queue_admission_fair_sharing_usage",
	"stop with a cause",
	"ExternalRequest",
	"AdmissionRemoved",
	"recover",
	"drain a kind",
	"the webhook suspends a job",
	"the webhook postpones an edit",
	"grow",
	"grow in part",
	"replace a slice",
	"preempt for a growth",
	"an edit gets past the webhook",
	"LogBehind",
	"OtherLogActed",
	"KueueActed",
	"ClusterRestored",
	"give a place",
	"claim nodes",
	"relocate for NodeFailures",
	"relocate for PodsDone",
	"relocate for Provisioned",
	"NodeFailures",
	"get a limit from a policy",
	"wait for the cap on a user",
	"wait for a budget",
	"scavenge",
	"Scavenging",
	"book the earliest start",
	"book with no time",
	"start by the booked time",
	"fill the gap before a booking",
	"pass a job that stands ahead",
	"stand before an older job, by what was learned",
	"wait with a booking, or behind one",
	"leave quota idle for a promise",
	"preempt after a minimum run time",
	"stop after a notice",
	"spare",
	"fill the gap before a Reservation",
	"use a Reservation beyond the nominal quota",
	"keep the way of a Reservation clear",
}

func TestSeeds(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(1000)) // the heap is tiny, and this saves a fifth
	var tracer io.Writer
	if *trace {
		tracer = os.Stdout
	}
	var (
		next    atomic.Uint64
		workers sync.WaitGroup
		mu      sync.Mutex
		seen    = map[string]int{}
	)
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for n := next.Add(1) - 1; n < *seeds && (*all || !t.Failed()); n = next.Add(1) - 1 {
				if (*racks && (*first+n)%rackedEvery != 0) || (*elastic && !hasElasticJobs(*first+n)) ||
					(*timed && !hasPolicies(*first+n)) || (*budgets && budgetChance(*first+n) == nil) {
					continue
				}
				result := Run(*first+n, tracer)
				if result.Err != nil {
					t.Errorf("seed %d: %v\n%s", *first+n, result.Err, evidence(*first+n, result))
				}
				mu.Lock()
				for what, count := range result.Seen {
					seen[what] += count
				}
				mu.Unlock()
			}
		})
	}
	workers.Wait()
	if t.Failed() || *seeds < 400 {
		return
	}
	for _, what := range slices.Sorted(maps.Keys(seen)) {
		t.Logf("%8d %s", seen[what], what)
	}
	if *racks || *elastic || *timed || *budgets {
		return
	}
	wanted := slices.Clone(rare)
	for _, a := range slices.Concat(userActions, groupActions, setActions, trainingActions, checkActions, workerActions, nodeActions,
		topologyEdits, adminActions, deviceActions, elasticActions, lateElasticActions, faultActions, mishapActions,
		timingActions, policyActions, reservationActions) {
		wanted = append(wanted, a.name)
	}
	for _, what := range wanted {
		if seen[what] == 0 {
			t.Errorf("no seed brought about: %s", what)
		}
	}
}

// evidence saves a failed run's log, and says how to look into it.
func evidence(seed uint64, result Result) string {
	again := fmt.Sprintf("see all that happened: go test ./test/sim -v -run Seeds -seed %d -seeds 1 -args -trace", seed)
	file, err := os.CreateTemp("", fmt.Sprintf("seed-%d-*.docket", seed))
	if err == nil {
		defer file.Close()
		err = result.Export(file)
	}
	if err != nil {
		return fmt.Sprintf("%s\ncannot save its log: %v", again, err)
	}
	return fmt.Sprintf("%s\nsee its decisions:     docket replay --log %s", again, file.Name())
}

func TestSharesAtRestAreFair(t *testing.T) {
	var tracer io.Writer
	if *trace {
		tracer = os.Stdout
	}
	for n := range max(*seeds/10, 1) {
		if result := RunBurst(*first+n, tracer); result.Err != nil {
			t.Errorf("seed %d: %v", *first+n, result.Err)
		}
	}
}

func TestASeedAlwaysGoesTheSameWay(t *testing.T) {
	for seed := range uint64(10) {
		var one, other bytes.Buffer
		Run(seed, &one)
		Run(seed, &other)
		if one.Len() == 0 || !bytes.Equal(one.Bytes(), other.Bytes()) {
			t.Errorf("two runs of seed %d differ", seed)
		}
	}
}

// The default seeds have none of these races.
func TestRareRaces(t *testing.T) {
	for seed, race := range map[uint64]string{
		593:   "a set stays on its worker beside the copy of a replica that has no Workload any more",
		7726:  "a group gets the object of its earlier Workload, which shows an admission to another queue",
		9154:  "a set gets the object of its earlier Workload, and a check answers for that one",
		10393: "a reservation is shown only after its release, and the next is the same",
		18206: "a gated worker is all that is left of a replica that its set no longer has",
		9285:  "an orphaned pod passes to a StatefulSet with no replicas",
		17494: "a StatefulSet is scaled to 0 beside a gated pod that its controller does not delete",
		18121: "a deposed actuator sees a pod on its worker before it sees the original",
		6625:  "a pod set with no pods has the flavor of a Workload that is in the way",
		4818:  "a restored manager finds a job on a worker that was given up, and on the next",
		1005:  "a cluster is restored to when a job still ran whose prebuilt Workload was deleted",
		2569:  "a log is cut while a job is stopping, whose admission another controller has removed",
		7871:  "a deposed actuator has the reclaimable pods of an earlier admission",
		8823:  "an actuator sees a job that another log has sent, before it sees that log's Lease",
		17967: "the reference finds other flavors beside quota that it assumes to be held back",
		11219: "an excess pod is needed after all, once it has lost its finalizer",
		17795: "a pod joins a group that has ended, while the log still shows an earlier pod waiting",
	} {
		if result := Run(seed, nil); result.Err != nil {
			t.Errorf("when %s: %v", race, result.Err)
		}
	}
}
