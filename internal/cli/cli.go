// Package cli is the docket command.
package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
)

// Command returns the docket command with all its subcommands.
func Command() *cobra.Command {
	root := &cobra.Command{Use: "docket", Short: "A job queue for Kubernetes that serves Kueue's API"}
	root.AddCommand(demoCommand(), runCommand(), logCommand(), replayCommand(), verifyCommand(), versionCommand())
	root.AddCommand(checkCommand(), uninstallCommand())
	root.AddCommand(uiCommand())
	root.AddCommand(explainCommand(), historyCommand(), whatIfCommand(), simulateCommand())
	addEveryday(root)
	return root
}

// noArgs is for commands without subcommands, where cobra.NoArgs would call a
// file's name an unknown command.
func noArgs(cmd *cobra.Command, args []string) error {
	switch {
	case len(args) == 0:
		return nil
	case cmd.Flags().Lookup("log") != nil:
		return errors.New("the log needs a flag before it: --log FILE, --data-dir DIR or --nats-url URL")
	}
	return fmt.Errorf("%s takes no argument, but got %q; see %[1]s --help", cmd.CommandPath(), args[0])
}
