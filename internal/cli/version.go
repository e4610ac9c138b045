package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/docket-queue/docket/internal/decide"
)

// release is set by the linker, in a release.
var release string

func versionCommand() *cobra.Command {
	var cluster connection
	var clientOnly bool
	cmd := &cobra.Command{
		Use:   "version",
		Short: "Print the release, the policy version that it decides by, and the image in the cluster",
		Args:  noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			// In a checkout, go build makes a version of the tag or the commit.
			version := "(devel)"
			if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
				version = info.Main.Version
			}
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "docket %s\npolicy version %d\n%s %s/%s\n",
				cmp.Or(release, version), decide.Policy, runtime.Version(), runtime.GOOS, runtime.GOARCH)
			if err != nil || clientOnly {
				return err
			}
			for _, image := range cluster.session(cmd).Images(cmd.Context()) {
				_, err = fmt.Fprintln(cmd.OutOrStdout(), "controller image", image)
			}
			return err
		},
	}
	cluster.register(cmd)
	cmd.Flags().BoolVar(&clientOnly, "client", false, "do not ask a cluster for its image")
	return cmd
}
