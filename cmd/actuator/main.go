// Command actuator makes a cluster agree with Docket's log.
package main

import (
	"github.com/spf13/cobra"

	"github.com/docket-queue/docket/internal/actuator"
	"github.com/docket-queue/docket/internal/kube"
	"github.com/docket-queue/docket/internal/service"
)

func main() {
	var flags service.Flags
	cmd := &cobra.Command{Use: "actuator", Short: "Make the cluster agree with Docket's log", Args: cobra.NoArgs}
	flags.Register(cmd, ":8084")
	flags.RegisterWait(cmd)
	var leases service.LeaseNamespace
	leases.Register(cmd)
	file := cmd.Flags().String("config", "", "Kueue Configuration file, needed only for the credential programs of ClusterProfiles")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return flags.Run(cmd.Context(), "actuator", func(env service.Env) error {
			config, err := service.Configuration(*file)
			if err != nil {
				return err
			}
			nc, err := flags.ConnectOrWait(cmd.Context(), env, "docket-actuator")
			if err != nil {
				return err
			}
			defer nc.Close()
			cluster, err := kube.ConnectTo(cmd.Context(), flags.Cluster())
			if err != nil {
				return err
			}
			return actuator.Run(
				cmd.Context(),
				env,
				nc,
				cluster,
				actuator.Options{LeaseNamespace: leases.Get(), Providers: config.AccessProviders()},
			)
		})
	}
	service.Main(cmd)
}
