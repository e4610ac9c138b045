package cli

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/docket-queue/docket/internal/service"
)

// actAsPlugin goes by the name that the program was started under: kubectl runs
// kubectl-docket, and kubectl_complete-docket for completions.
func actAsPlugin(root *cobra.Command) {
	switch strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe") {
	case "kubectl_complete-docket":
		root.SetArgs(append([]string{cobra.ShellCompRequestCmd}, os.Args[1:]...))
	case "kubectl-docket":
		root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl docket"}
		walk(root, func(cmd *cobra.Command) {
			cmd.Example = strings.ReplaceAll(cmd.Example, "  docket ", "  kubectl docket ")
		})
	default:
		return
	}
	root.CompletionOptions.DisableDefaultCmd = true // kubectl's script does it
}

func kubectlCommands() (commands []*cobra.Command) {
	for _, name := range []string{"get", "describe", "edit", "patch"} {
		commands = append(commands, kubectlCommand(name, "Run kubectl "+name))
	}
	return commands
}

// kubectlCommand passes its arguments to kubectl, and ends as that does.
func kubectlCommand(name, short string) *cobra.Command {
	return &cobra.Command{
		Use: name + " TYPE [NAME]", Short: short, DisableFlagParsing: true, ValidArgsFunction: completeByKubectl,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 || slices.Equal(args, []string{"--help"}) || slices.Equal(args, []string{"-h"}) {
				return cmd.Help()
			}
			kubectl := exec.CommandContext(cmd.Context(), "kubectl", append([]string{name}, args...)...)
			kubectl.Stdin, kubectl.Stdout, kubectl.Stderr = os.Stdin, cmd.OutOrStdout(), cmd.ErrOrStderr()
			kubectl.Cancel = func() error { return kubectl.Process.Signal(syscall.SIGTERM) }
			err := kubectl.Run()
			if exit, ok := errors.AsType[*exec.ExitError](err); ok {
				return service.ExitCode(max(exit.ExitCode(), 1)) // a signal gives -1
			} else if err != nil && kubectl.Process == nil {
				return fmt.Errorf("%s is passed to kubectl, which does not start: %w; install it on the PATH", cmd.CommandPath(), err)
			}
			return err
		},
	}
}

// completeByKubectl reads cobra's own format: a line for each choice, then a colon and the directive.
func completeByKubectl(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	defer limitCompletionTime(cmd)()
	out, err := exec.CommandContext(
		cmd.Context(),
		"kubectl",
		slices.Concat([]string{cobra.ShellCompRequestCmd, cmd.Name()}, args, []string{typed})...).Output()
	lines := strings.Split(strings.TrimSpace(string(out)), "\n")
	directive, unread := strconv.Atoi(strings.TrimPrefix(lines[len(lines)-1], ":"))
	if err != nil || unread != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return lines[:len(lines)-1], cobra.ShellCompDirective(directive)
}
