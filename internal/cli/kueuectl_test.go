package cli_test

import (
	"net"
	"strings"
	"testing"

	"github.com/docket-queue/docket/internal/log/logtest"
)

func TestListingsOfALogFile(t *testing.T) {
	const log, borrowing, reclaimed = "--log=../../test/logs/reclaim.docket", "--at=2026-12-25T12:56:35.8Z", "--at=2026-12-25T12:56:36.5Z"
	wantText(t, succeeds(t, "tree", log, borrowing), "reclaim-guest 0 1 reclaim-gpu cpu [++++++++++++++++++++] 3 0 3")
	wantText(t, succeeds(t, "-n", "reclaim", "list", "kwl", log, reclaimed), "job sweep guest reclaim-guest Waiting 1")
	wantText(t, succeeds(t, "list", "cq", log, reclaimed, "-o", "json"), `"name": "reclaim-owner", "cohort": "lab"`)

	story := "--log=" + fileWith(t, logtest.File(t, logtest.New(t).Story().Records))
	wantText(t, succeeds(t, "list", "kwl", "-A", story, "--status", "neverfits"), "giant")
	wantText(t, succeeds(t, "__complete", "explain", story, "-n", "lab", "job/g"), "job/giant :4")
	wantText(t, succeeds(t, "__complete", "replay", story, "-n", ""), "lab :4")
	refuses(t, "--selector needs", "list", "kwl", story, "-l", "a=b")
	refuses(t, "--field-selector needs", "list", "cq", story, "--field-selector", "a=b")
	refuses(t, "cannot list pods", "list", "pods", story, "--for", "job/giant")
}

func TestKueuectlRefusals(t *testing.T) {
	for line, want := range map[string]string{
		"list":                                   "say what to list",
		"stop jobs x":                            `cannot stop "jobs"`,
		"list cq":                                "there is no kubeconfig",
		"list cq main":                           "takes no name",
		"list cq --active=true --active=false":   "give --active once",
		"list kwl --for train":                   "write TYPE/NAME",
		"list kwl -l a=(":                        "--selector is",
		"list kwl --field-selector a":            "--field-selector is",
		"stop cq":                                "takes one name",
		"stop cq a --dry-run maybe":              "use none, client or server",
		"create cq Big":                          `the name is "Big"`,
		"create cq a --queuing-strategy FIFO":    "use one of BestEffortFIFO, StrictFIFO",
		"create cq a --lending-limit f:cpu=1":    "need a --cohort",
		"create rf a --node-labels a/b/c=d":      "spec.nodeLabels",
		"create lq a":                            "-c NAME",
		"delete kwl":                             "names of Workloads or --all",
		"delete kwl a --all":                     "names of Workloads or --all",
		"delete kwl a -A":                        "goes with --all",
		"delete kwl/a":                           "deletes the job too",
		"delete --wait kwl a":                    "deletes the job too",
		"delete -n x workloads.kueue.x-k8s.io a": "deletes the job too",
	} {
		t.Run(line, func(t *testing.T) { refuses(t, want, strings.Fields(line)...) })
	}
}

func TestClientDryRunNeedsNoCluster(t *testing.T) {
	wantText(t, succeeds(t, "create", "cq", "a", "--nominal-quota", "f:cpu=1", "--dry-run", "client", "-o", "yaml"),
		"kind: ClusterQueue metadata: name: a spec: namespaceSelector: {} preemption:", "nominalQuota: \"1\"")
}

func TestVersionOutlastsASilentCluster(t *testing.T) {
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer silent.Close()
	t.Parallel()
	wantText(t, succeeds(t, "version", "--server", "http://"+silent.Addr().String()), "policy version")
}
