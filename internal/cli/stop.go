package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/docket-queue/docket/internal/cli/kueuectl"
)

func stopCommand() *cobra.Command {
	noun := func(n *kueuectl.Noun, short, example string) *cobra.Command {
		var keep bool
		cmd := changeCommand(n, short, example, func(ctx context.Context, s *kueuectl.Session, name string, c kueuectl.Change) error {
			return s.Stop(ctx, n, name, keep, c)
		})
		cmd.ValidArgsFunction = onlyFirst(completeNames(n))
		if n != kueuectl.Workload {
			cmd.Flags().BoolVar(&keep, "keep-already-running", false, "let admitted Workloads finish, and only admit no more")
		}
		return cmd
	}
	return verb(
		"stop",
		"Deactivate a Workload, or hold and drain a queue",
		noun(kueuectl.Workload, "Evict a Workload, and keep it out of its queue", "  docket stop kwl job-train-18adf"),
		noun(
			kueuectl.ClusterQueue,
			"Evict a ClusterQueue's Workloads, and admit no more",
			"  docket stop cq research --keep-already-running",
		),
		noun(kueuectl.LocalQueue, "Evict a LocalQueue's Workloads, and admit no more", "  docket stop lq main -n lab"),
	)
}

func resumeCommand() *cobra.Command {
	noun := func(n *kueuectl.Noun, short, example string) *cobra.Command {
		cmd := changeCommand(n, short, example, func(ctx context.Context, s *kueuectl.Session, name string, c kueuectl.Change) error {
			return s.Resume(ctx, n, name, c)
		})
		cmd.ValidArgsFunction = onlyFirst(completeNames(n))
		return cmd
	}
	return verb("resume", "Undo a stop",
		noun(kueuectl.Workload, "Queue a deactivated Workload again", "  docket resume kwl job-train-18adf"),
		noun(kueuectl.ClusterQueue, "Let a ClusterQueue admit again", "  docket resume cq research"),
		noun(kueuectl.LocalQueue, "Let a LocalQueue admit again", "  docket resume lq main -n lab"))
}
