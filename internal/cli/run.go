package cli

import (
	"github.com/spf13/cobra"

	"github.com/docket-queue/docket/internal/cli/allinone"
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
			opts.Configure(opts.Config)
			return allinone.Run(cmd.Context(), process, opts)
		},
	}
	logs.Register(cmd)
	opts.Retention.Register(cmd)
	opts.Flags.Register(cmd)
	opts.Endpoints.Register(cmd, "")
	cmd.Flags().StringVar(&opts.DataDir, "data-dir", "docket-data", "directory for the log and the projection")
	return cmd
}
