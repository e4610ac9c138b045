package cli

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/docket-queue/docket/internal/cli/manifests"
	"github.com/docket-queue/docket/internal/log/replay"
	"github.com/docket-queue/docket/internal/query/whatif"
)

// filenames is the flag -f. Arguments count too, since a shell's wildcard makes them.
type filenames []string

func (f *filenames) register(cmd *cobra.Command, what string) {
	cmd.Flags().StringArrayVarP((*[]string)(f), "filename", "f", nil, "`FILE` or directory with "+what+", or - for standard input")
}

func (f filenames) read(cmd *cobra.Command, args []string, namespace string) (*manifests.Set, error) {
	if len(f) == 0 {
		return nil, errors.New("say which manifests to read, with -f FILE")
	}
	return manifests.Read(slices.Concat([]string(f), args), cmd.InOrStdin(), namespace)
}

func whatIfCommand() *cobra.Command {
	var from source
	var format asJSON
	var files filenames
	cmd := &cobra.Command{
		Use:   "whatif -f FILE...",
		Short: "Rerun a log's work under changed queues, and compare",
		Long: "Rerun the recorded arrivals and run times twice, without the changes and with them, and compare each ClusterQueue.\n" +
			"An object in the files replaces the recorded one of its name. Nothing in the cluster is changed.",
		Example: "  kubectl get clusterqueue research -o yaml > changed.yaml   # and edit it\n  docket whatif -f changed.yaml",
		RunE: func(cmd *cobra.Command, args []string) error {
			set, err := files.read(cmd, args, from.namespace())
			if err != nil {
				return err
			}
			var report whatif.Report
			from.progress.begin(cmd.ErrOrStderr(), readingTheLog)
			err = from.read(cmd.Context(), func(log records) (err error) {
				report, err = replay.WhatIf(cmd.Context(), log, whatif.Changes{Config: set.Config, Objects: set.Objects},
					func(done, total int) { from.progress.at("Running it again", int64(done), int64(total)) })
				return err
			})
			from.progress.end()
			if err != nil {
				return err
			}
			report.Changes = slices.Concat(report.Changes, set.Notes)
			return show(cmd.OutOrStdout(), format, report, whatif.WriteText)
		},
	}
	from.register(cmd)
	format.register(cmd)
	files.register(cmd, "changed queues, flavors, priority classes or a Configuration")
	return cmd
}

func simulateCommand() *cobra.Command {
	var format asJSON
	var files filenames
	var namespace string
	cmd := &cobra.Command{
		Use:   "simulate -f FILE...",
		Short: "Show what would start and what would wait, with no cluster",
		Long: "Create the queues of some manifests in an imagined cluster, and then their jobs, one after another.\n" +
			"Show which start and where, and which wait and why.",
		Example: "  docket simulate -f queues.yaml -f jobs.yaml",
		RunE: func(cmd *cobra.Command, args []string) error {
			var p progress
			p.begin(cmd.ErrOrStderr(), "Reading the files")
			defer p.end()
			set, err := files.read(cmd, args, namespace)
			if err != nil {
				return err
			}
			sim, err := whatif.Simulate(cmd.Context(), set.ConfigOrDefault(), set.Objects,
				func(done, total int) { p.at("Submitting the jobs", int64(done), int64(total)) })
			p.end()
			if err != nil {
				return err
			}
			sim.Notes = append(sim.Notes, set.Notes...)
			return show(cmd.OutOrStdout(), format, sim, whatif.WriteSimulation)
		},
	}
	format.register(cmd)
	files.register(cmd, "queues and jobs")
	cmd.Flags().StringVarP(&namespace, "namespace", "n", "default", "for objects that name none")
	return cmd
}
