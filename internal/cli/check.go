package cli

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/docket-queue/docket/internal/api/config"
	"github.com/docket-queue/docket/internal/cli/migrate"
	"github.com/docket-queue/docket/internal/ingest"
	"github.com/docket-queue/docket/internal/kube"
	"github.com/docket-queue/docket/internal/kube/kubeconfig"
	"github.com/docket-queue/docket/internal/service"
)

// The exit code of check is the sum of these. 1 is for errors.
const (
	exitUnhonoured service.ExitCode = 2
	exitBlocked    service.ExitCode = 4
)

func checkCommand() *cobra.Command {
	var target installation
	var format string
	cmd := &cobra.Command{
		Use:   "check",
		Short: "List what would not work if Docket took over a cluster",
		Long: "Read a cluster and a configuration, and list what would not work if Docket took over. Nothing is changed.\n" +
			"The exit code is 2 if something in use is not honoured, 4 if something stands in the way, 6 for both, and 1 on an error.",
		Example: "  docket check\n  docket check --config controller_manager_config.yaml",
		Args:    noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if format != "text" && format != "json" {
				return fmt.Errorf("--output is %q; use text or json", format)
			}
			cluster, cfg, err := target.open(cmd.Context())
			if err != nil {
				return err
			}
			if target.configFile == "" {
				cfg = nil
			}
			report, err := cluster.Check(cmd.Context(), cfg)
			if err != nil {
				return err
			}
			if format == "json" {
				encoder := json.NewEncoder(cmd.OutOrStdout())
				encoder.SetIndent("", "  ")
				err = encoder.Encode(report)
			} else {
				err = report.WriteText(cmd.OutOrStdout())
			}
			if code := exitCodeOf(report); err == nil && code != 0 {
				return code
			}
			return err
		},
	}
	target.register(cmd)
	cmd.Flags().Lookup("config").Usage = "Kueue Configuration file (default: that of the cluster's Kueue, else Kueue's defaults)"
	cmd.Flags().StringVarP(&format, "output", "o", "text", "`FORMAT`: text or json")
	return cmd
}

func exitCodeOf(report *migrate.Report) (code service.ExitCode) {
	if len(report.Unhonoured) > 0 {
		code += exitUnhonoured
	}
	if len(report.Blockers) > 0 {
		code += exitBlocked
	}
	return code
}

// installation is a cluster, and the configuration that Docket has or would have there.
type installation struct {
	cluster    kubeconfig.Choice
	configFile string
}

func (in *installation) register(cmd *cobra.Command) {
	service.ClusterFlags(cmd, &in.cluster.File, &in.cluster.Context)
	cmd.Flags().StringVar(&in.configFile, "config", "", "Kueue Configuration file (default: Kueue's defaults)")
}

func (in *installation) open(ctx context.Context) (*migrate.Cluster, *config.Configuration, error) {
	cfg, err := (&ingest.Flags{ConfigFile: in.configFile}).Configuration()
	if err != nil {
		return nil, nil, err
	}
	cluster, err := in.connect(ctx)
	return cluster, cfg, err
}

func (in *installation) connect(ctx context.Context) (*migrate.Cluster, error) {
	client, err := kube.ConnectTo(ctx, in.cluster)
	if err != nil {
		return nil, err
	}
	return migrate.Open(client.Config)
}
