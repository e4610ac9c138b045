package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/docket-queue/docket/internal/cli/kueuectl"
)

func createCommand() *cobra.Command {
	return verb("create", "Create a queue or a flavor", createClusterQueue(), createLocalQueue(), createFlavor())
}

func createClusterQueue() *cobra.Command {
	var f kueuectl.ClusterQueueFlags
	cmd := changeCommand(
		kueuectl.ClusterQueue,
		"Create a ClusterQueue",
		`  docket create cq research --cohort lab --nominal-quota "owned:cpu=8;memory=32Gi,spot:cpu=16;memory=64Gi" --borrowing-limit spot:cpu=4`,
		func(ctx context.Context, s *kueuectl.Session, name string, c kueuectl.Change) error {
			return s.CreateClusterQueue(ctx, name, f, c)
		},
	)
	choice := func(value *string, name, usage string, words []string) {
		cmd.Flags().StringVar(value, name, words[0], usage+": "+strings.Join(words, ", "))
		completeWords(cmd, name, words...)
	}
	cmd.Flags().StringVar(&f.Cohort, "cohort", "", "`NAME` of the cohort in which it borrows and lends")
	choice(&f.Strategy, "queuing-strategy", "its queueing `STRATEGY`", kueuectl.Strategies)
	choice(&f.Reclaim, "reclaim-within-cohort", "the `POLICY` for preempting those who borrow its quota", kueuectl.ReclaimPolicies)
	choice(&f.Within, "preemption-within-cluster-queue", "the `POLICY` for preempting its own Workloads", kueuectl.WithinPolicies)
	cmd.Flags().StringToStringVar(
		&f.NamespaceSelector,
		"namespace-selector",
		nil,
		"take only namespaces with these labels, as `KEY=VALUE`,...",
	)
	cmd.Flags().StringSliceVar(
		&f.Nominal,
		"nominal-quota",
		nil,
		"its own quota, as `FLAVOR:RESOURCE=QUANTITY`;RESOURCE=QUANTITY,FLAVOR:...",
	)
	cmd.Flags().StringSliceVar(&f.Borrowing, "borrowing-limit", nil, "the most that it borrows, as `FLAVOR:RESOURCE=QUANTITY`;...")
	cmd.Flags().StringSliceVar(&f.Lending, "lending-limit", nil, "the most that it lends, as `FLAVOR:RESOURCE=QUANTITY`;...")
	return cmd
}

func createLocalQueue() *cobra.Command {
	var clusterQueue string
	var ignoreUnknown bool
	cmd := changeCommand(kueuectl.LocalQueue, "Create a LocalQueue", "  docket create lq main -c research -n lab",
		func(ctx context.Context, s *kueuectl.Session, name string, c kueuectl.Change) error {
			return s.CreateLocalQueue(ctx, name, clusterQueue, ignoreUnknown, c)
		})
	cmd.Flags().StringVarP(&clusterQueue, "clusterqueue", "c", "", "`NAME` of the ClusterQueue that it feeds (required)")
	cmd.Flags().BoolVarP(&ignoreUnknown, "ignore-unknown-cq", "i", false, "do not check that the ClusterQueue exists")
	return cmd
}

func createFlavor() *cobra.Command {
	var f kueuectl.FlavorFlags
	cmd := changeCommand(
		kueuectl.Flavor,
		"Create a ResourceFlavor",
		"  docket create rf spot --node-labels pool=spot --tolerations spot:NoSchedule",
		func(ctx context.Context, s *kueuectl.Session, name string, c kueuectl.Change) error {
			return s.CreateFlavor(ctx, name, f, c)
		},
	)
	cmd.Flags().StringToStringVar(&f.NodeLabels, "node-labels", nil, "the labels of its nodes, as `KEY=VALUE`,...")
	cmd.Flags().StringSliceVar(
		&f.Taints,
		"node-taints",
		nil,
		"the taints of its nodes, which a job must tolerate, as `KEY[=VALUE]:EFFECT`,...",
	)
	cmd.Flags().StringSliceVar(&f.Tolerations, "tolerations", nil, "tolerations to add to its pods, as `[KEY[=VALUE]][:EFFECT]`,...")
	return cmd
}
