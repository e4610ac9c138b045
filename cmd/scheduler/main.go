// Command scheduler decides, from Docket's log alone, what may run.
package main

import (
	"github.com/spf13/cobra"

	"github.com/docket-queue/docket/internal/scheduler"
	"github.com/docket-queue/docket/internal/service"
)

func main() {
	var flags service.Flags
	var dataDir string
	var retention scheduler.Retention
	cmd := &cobra.Command{Use: "scheduler", Short: "Decide, from Docket's log alone, what may run", Args: cobra.NoArgs}
	flags.Register(cmd, ":8083")
	flags.RegisterWait(cmd)
	cmd.Flags().StringVar(&dataDir, "data-dir", "docket-data", "directory for the projection, which is rebuilt if it is lost")
	retention.Register(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return flags.Run(cmd.Context(), "scheduler", func(env service.Env) error {
			nc, err := flags.ConnectOrWait(cmd.Context(), env, "docket-scheduler")
			if err != nil {
				return err
			}
			defer nc.Close()
			return scheduler.Run(cmd.Context(), env, nc, dataDir, retention)
		})
	}
	service.Main(cmd)
}
