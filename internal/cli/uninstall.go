package cli

import (
	"github.com/spf13/cobra"

	"github.com/docket-queue/docket/internal/cli/migrate"
)

func uninstallCommand() *cobra.Command {
	var target installation
	var opts migrate.UninstallOptions
	cmd := &cobra.Command{
		Use:   "uninstall",
		Short: "Remove Docket's webhooks and finalizers from a cluster",
		Long: "Remove Docket's webhooks, APIServices and finalizers from a cluster, and say what becomes of the work.\n" +
			"No queue or CRD is deleted, and no job is stopped without --restart-elastic-jobs. Stop Docket first.",
		Example: "  docket uninstall --dry-run\n  docket uninstall --for-kueue",
		Args:    noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cluster, cfg, err := target.open(cmd.Context())
			if err != nil {
				return err
			}
			defer outliveClosedPipe()()
			return cluster.Uninstall(cmd.Context(), cfg, opts, cmd.OutOrStdout())
		},
	}
	target.register(cmd)
	cmd.Flags().BoolVar(&opts.DryRun, "dry-run", false, "say what would happen, and change nothing")
	cmd.Flags().BoolVar(
		&opts.WebhooksOnly,
		"webhooks-only",
		false,
		"remove only the webhook configurations, the APIServices and the conversion webhook, without asking whether Docket runs",
	)
	cmd.Flags().BoolVar(
		&opts.ForKueue,
		"for-kueue",
		false,
		"keep the finalizers, which Kueue needs, and check that it would restart no job",
	)
	cmd.Flags().StringVar(&opts.UnlessDeployed, "unless-deployed", "",
		"with --webhooks-only, remove nothing while the Deployment `NAMESPACE/NAME` exists")
	cmd.Flags().BoolVar(&opts.Force, "force", false, "go ahead where it would refuse")
	cmd.Flags().BoolVar(&opts.RestartElasticJobs, "restart-elastic-jobs", false,
		"stop and resume the running elastic Jobs, which cannot lose their scheduling gate otherwise")
	cmd.MarkFlagsMutuallyExclusive("webhooks-only", "for-kueue", "restart-elastic-jobs")
	return cmd
}
