package cli

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/docket-queue/docket/internal/decide"
)

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the release, and the policy version that it decides by",
		Args:  noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			// In a checkout, go build makes a version of the tag or the commit.
			version := "(devel)"
			if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
				version = info.Main.Version
			}
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "docket %s\npolicy version %d\n%s %s/%s\n",
				version, decide.Policy, runtime.Version(), runtime.GOOS, runtime.GOARCH)
			return err
		},
	}
}
