package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/docket-queue/docket/internal/cli/kueuectl"
	"github.com/docket-queue/docket/internal/query"
)

func listCommand() *cobra.Command {
	var f kueuectl.Filter // only one of the nouns runs

	clusterQueues := listNoun(kueuectl.ClusterQueue, &f, "  docket list cq --active=false -o wide")
	clusterQueues.Flags().BoolSliceVar(&f.Active, "active", nil, "only those that admit work, or only the others: `true|false`")
	completeWords(clusterQueues, "active", "true", "false")

	localQueues := listNoun(kueuectl.LocalQueue, &f, "  docket list lq -A -c research")
	localQueues.Flags().StringVarP(&f.ClusterQueue, "clusterqueue", "c", "", "only those that feed the ClusterQueue of this `NAME`")

	workloads := listNoun(kueuectl.Workload, &f,
		"  docket list kwl -A --status neverfits,stuck -o wide\n  docket list kwl -A --log today.docket --at 2026-03-01T09:30:00Z")
	workloads.Flags().StringVarP(&f.ClusterQueue, "clusterqueue", "c", "", "only those that wait or run in the ClusterQueue of this `NAME`")
	workloads.Flags().StringVarP(&f.LocalQueue, "localqueue", "q", "", "only those of the LocalQueue of this `NAME`")
	workloads.Flags().StringVar(&f.For, "for", "", "only those of the job `TYPE/NAME`")
	workloads.Flags().StringSliceVar(
		&f.Statuses,
		"status",
		nil,
		"only those with one of these `WORDS`: "+strings.Join(kueuectl.StatusWords(), ", "),
	)
	completeWords(workloads, "status", kueuectl.StatusWords()...)

	pods := listNoun(kueuectl.Pod, &f, "  docket list pods --for job/train")
	pods.Use, pods.Aliases, pods.Short = "pods --for TYPE/NAME", []string{"pod", "po"}, "List the pods of a job, or of a pod's group"
	pods.Flags().StringVar(&f.For, "for", "", "the job, as `TYPE/NAME`")

	return verb("list", "List queues, flavors, Workloads, or a job's pods",
		clusterQueues, localQueues, listNoun(kueuectl.Flavor, &f, "  docket list rf"), workloads, pods)
}

func listNoun(n *kueuectl.Noun, f *kueuectl.Filter, example string) *cobra.Command {
	var from source
	var out kueuectl.Output
	var watching bool
	var watch kueuectl.Watch
	cmd := &cobra.Command{
		Use: n.Name(), Aliases: n.Aliases(), Short: "List " + n.Kind + "s", Example: example, ValidArgsFunction: cobra.NoFileCompletions,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf(
					"%s takes no name, but got %q; use get for one object, or --log FILE for a log",
					cmd.CommandPath(),
					args[0],
				)
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			switch {
			case watching || watch.Only:
				return from.session(cmd).Watch(cmd.Context(), n, *f, out, watch)
			case watch.Events:
				return errors.New("--output-watch-events goes with --watch")
			}
			return from.session(cmd).List(cmd.Context(), n, *f, out)
		},
	}
	cmd.Flags().BoolVarP(&watching, "watch", "w", false, "after the list, print each row that changes")
	inSection(cmd, kubectlSection, func() {
		cmd.Flags().BoolVar(&watch.Only, "watch-only", false, "print each row that changes, without the list before")
		cmd.Flags().BoolVar(&watch.Events, "output-watch-events", false, "say of each row whether it was ADDED, MODIFIED or DELETED")
	})
	tableFlags(cmd, &from, &f.At, &out)
	cmd.Flags().StringVarP(&f.Labels, "selector", "l", "", "only those whose labels match the `SELECTOR`, such as team=ads")
	cmd.Flags().StringVar(&f.Fields, "field-selector", "", "only those whose fields match the `SELECTOR`, such as metadata.name=main")
	if n.Namespaced {
		allNamespacesFlag(cmd, &f.AllNamespaces)
	}
	return cmd
}

func tableFlags(cmd *cobra.Command, from *source, at *query.Moment, o *kueuectl.Output) {
	from.register(cmd)
	printFlags(cmd, o)
	cmd.Flags().BoolVar(&o.NoHeaders, "no-headers", false, "print a table without its header")
	cmd.Flags().Var(momentFlag{at}, "at", "show the past: a time such as 2026-03-01T09:30:00Z, an age such as 10m, or a record's sequence")
}

func treeCommand() *cobra.Command {
	var from source
	var f kueuectl.TreeFilter
	var out kueuectl.Output
	cmd := &cobra.Command{
		Use:   "tree [NAME]",
		Short: "Show the cohorts and queues, with what each uses and borrows",
		Long: "Show the cohorts and their ClusterQueues, with a bar for each flavor and resource.\n" +
			"With the NAME of a cohort or a queue, show only that and what is below it.\n" +
			"-o wide adds the LocalQueues, and the most that each could use if nothing else ran.",
		Example: "  docket tree\n  docket tree lab --resource gpu\n  docket tree --log today.docket --at 2026-03-01T09:30:00Z",
		Args: func(cmd *cobra.Command, args []string) error {
			switch {
			case len(args) == 0:
				return nil
			case strings.HasSuffix(args[0], ".docket") && !from.direct():
				return noArgs(cmd, args)
			}
			return oneName(cmd, args)
		},
		ValidArgsFunction: onlyFirst(completeFrom(func(cmd *cobra.Command, s *kueuectl.Session, _ string) []string {
			return s.TreeNames(cmd.Context())
		})),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				f.Name = args[0]
			}
			return from.session(cmd).Tree(cmd.Context(), f, out)
		},
	}
	tableFlags(cmd, &from, &f.At, &out)
	cmd.Flags().StringSliceVarP(&f.Resources, "resource", "r", nil, "only the quota of these `RESOURCES`; gpu also means nvidia.com/gpu")
	return cmd
}
