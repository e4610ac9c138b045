// Package cli is the docket command.
package cli

import "github.com/spf13/cobra"

// Command returns the docket command with all its subcommands.
func Command() *cobra.Command {
	root := &cobra.Command{Use: "docket", Short: "A job queue for Kubernetes that serves Kueue's API"}
	root.AddCommand(runCommand(), logCommand(), replayCommand(), verifyCommand(), versionCommand())
	return root
}
