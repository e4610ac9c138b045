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
	addGroup(root, "See jobs and queues", explainCommand(), historyCommand(), listCommand(), treeCommand(), reportCommand(), uiCommand())
	addGroup(root, "Change queues and Workloads", createCommand(), stopCommand(), resumeCommand(), deleteCommand())
	addGroup(root, "Try things out", demoCommand(), simulateCommand(), whatIfCommand(), compareCommand())
	addGroup(root, "Read the log", replayCommand(), verifyCommand(), logCommand())
	addGroup(root, "Run Docket", checkCommand(), migrateCommand(), runCommand(), uninstallCommand())
	addGroup(root, "Passed to kubectl", kubectlCommands()...)
	root.AddCommand(versionCommand(), natsSecretsCommand())

	showFlagSections(root)
	walk(root, takeLeadingFlags)
	walk(root, completeFlags)
	actAsPlugin(root)
	return root
}

func walk(cmd *cobra.Command, visit func(*cobra.Command)) {
	visit(cmd)
	for _, child := range cmd.Commands() {
		walk(child, visit)
	}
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
