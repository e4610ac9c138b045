package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/docket-queue/docket/internal/allinone"
	"github.com/docket-queue/docket/internal/service"
)

func runCommand() *cobra.Command {
	var logs service.LogFlags
	var opts allinone.Options
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Run the three services and a NATS server in one process",
		Args:  noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			process, err := logs.Process()
			if err != nil {
				return err
			}
			if opts.Config, err = opts.Configuration(); err != nil {
				return err
			}
			opts.HTTPAddr = cmp.Or(opts.HTTPAddr, opts.Config.Health.HealthProbeBindAddress)
			return allinone.Run(cmd.Context(), process, opts)
		},
	}
	logs.Register(cmd)
	opts.Register(cmd)
	service.KubeconfigFlag(cmd, &opts.Kubeconfig)
	cmd.Flags().StringVar(&opts.DataDir, "data-dir", "docket-data", "directory for the log and the projection")
	cmd.Flags().StringVar(&opts.HTTPAddr, "http-addr", "", "address for /healthz, /readyz and /metrics (default: from the configuration, else :8081)")
	return cmd
}
