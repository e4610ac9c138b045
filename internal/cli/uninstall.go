package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/docket-queue/docket/internal/kube"
	"github.com/docket-queue/docket/internal/migrate"
	"github.com/docket-queue/docket/internal/service"
)

func uninstallCommand() *cobra.Command {
	var kubeconfig string
	var opts migrate.UninstallOptions
	cmd := &cobra.Command{
		Use:   "uninstall",
		Short: "Remove Docket's webhooks from a cluster",
		Args:  noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cluster, err := openCluster(cmd.Context(), kubeconfig)
			if err != nil {
				return err
			}
			defer outliveClosedPipe()()
			return cluster.RemoveWebhooks(cmd.Context(), opts, cmd.OutOrStdout())
		},
	}
	service.KubeconfigFlag(cmd, &kubeconfig)
	cmd.Flags().BoolVar(&opts.DryRun, "dry-run", false, "say what would happen, and change nothing")
	cmd.Flags().Bool("webhooks-only", false, "remove only the webhook configurations and the conversion webhook")
	_ = cmd.MarkFlagRequired("webhooks-only")
	return cmd
}

func openCluster(ctx context.Context, kubeconfig string) (*migrate.Cluster, error) {
	client, err := kube.Connect(ctx, kubeconfig)
	if err != nil {
		return nil, err
	}
	return migrate.Open(client.Config)
}
