package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/docket-queue/docket/internal/cli/kueuectl"
)

func deleteCommand() *cobra.Command {
	cmd, workloads := kubectlCommand("delete", "Delete a Workload with its job, or pass anything else to kubectl delete"), deleteWorkloads()
	cmd.AddCommand(workloads)
	// Or cobra would take kwl in "delete --all kwl" for the flag's value, and kubectl would get it.
	for _, name := range []string{"all", "yes"} {
		flag := *workloads.Flags().Lookup(name)
		flag.Hidden = true
		cmd.Flags().AddFlag(&flag)
	}
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		for i, arg := range args {
			kind, _, _ := strings.Cut(arg, "/")
			if slices.ContainsFunc(strings.Split(kind, ","), kueuectl.Workload.Is) && !isValue(cmd, args[:i]) {
				return fmt.Errorf(
					"write %s workload NAME, which deletes the job too; kubectl would delete only the Workload, and the job would get another",
					cmd.CommandPath(),
				)
			}
			if !strings.HasPrefix(arg, "-") && !isValue(cmd, args[:i]) && !strings.Contains(arg, "/") {
				break // that was the type, and names follow
			}
		}
		return nil
	}
	return cmd
}

// isValue reports whether the word after these is a flag's value.
func isValue(cmd *cobra.Command, before []string) (takes bool) {
	if len(before) == 0 {
		return false
	}
	word := before[len(before)-1]
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		takes = takes || (f.NoOptDefVal == "" && (word == "--"+f.Name || word == "-"+f.Shorthand))
	})
	return takes ||
		slices.Contains([]string{"-f", "--filename", "-k", "--kustomize", "-l", "--selector", "--field-selector", "-o", "--output"}, word)
}

func deleteWorkloads() *cobra.Command {
	var cluster connection
	var d kueuectl.Deletion
	var yes bool
	cmd := &cobra.Command{
		Use:     kueuectl.Workload.Name() + " NAME...",
		Aliases: kueuectl.Workload.Aliases(),
		Short:   "Delete Workloads, and the jobs that own them",
		Long: "Delete the jobs that own Workloads, with their pods. Kubernetes then collects the Workloads.\n" +
			"It asks first, on a terminal. A Workload that has no job is deleted without a question.",
		Example:           "  docket delete kwl job-train-18adf\n  docket delete kwl --all -n lab --dry-run client",
		ValidArgsFunction: completeNames(kueuectl.Workload),
		RunE: func(cmd *cobra.Command, names []string) error {
			d.Names = names
			if !yes {
				d.Confirm = func(ctx context.Context) error { return confirmDeletion(ctx, cmd) }
			}
			return cluster.session(cmd).Delete(cmd.Context(), d)
		},
	}
	cluster.register(cmd)
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "delete the jobs without asking")
	cmd.Flags().BoolVar(&d.All, "all", false, "delete all Workloads of the namespace")
	allNamespacesFlag(cmd, &d.AllNamespaces)
	dryRunFlag(cmd, &d.DryRun)
	return cmd
}

func confirmDeletion(ctx context.Context, cmd *cobra.Command) error {
	if !canAsk() {
		return errors.New("nothing was deleted, since there is no terminal to ask on; give --yes to delete the jobs")
	}
	if !agrees(ctx, cmd, "Delete them?") {
		return errors.New("nothing was deleted")
	}
	return nil
}
