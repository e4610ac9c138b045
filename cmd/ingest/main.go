// Command ingest publishes what happens in a cluster to Docket's log, and
// serves the webhooks.
package main

import (
	"context"

	"github.com/nats-io/nats.go"
	"github.com/spf13/cobra"

	"github.com/docket-queue/docket/internal/ingest"
	"github.com/docket-queue/docket/internal/service"
)

func main() {
	var flags service.Flags
	var opts ingest.Options
	cmd := &cobra.Command{
		Use:   "ingest",
		Short: "Publish what happens in the cluster to Docket's log, and serve the webhooks",
		Args:  cobra.NoArgs,
	}
	flags.Register(cmd, "")
	opts.Register(cmd)
	opts.Connect = func(ctx context.Context) (*nats.Conn, error) { return flags.Connect(ctx, "docket-ingest") }
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		if opts.Config, err = opts.Configuration(); err != nil {
			return err
		}
		flags.Configure(opts.Config)
		return flags.Run(cmd.Context(), "ingest", func(env service.Env) error {
			env.ServesWebhooks()
			if opts.Cluster, err = opts.ConnectTo(cmd.Context(), flags.Cluster()); err != nil {
				return err
			}
			return ingest.Run(cmd.Context(), env, opts)
		})
	}
	service.Main(cmd)
}
