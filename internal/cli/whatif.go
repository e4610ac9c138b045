package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/cli/manifests"
	"github.com/docket-queue/docket/internal/log/replay"
	"github.com/docket-queue/docket/internal/query"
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

func removals(names []string) (refs []query.Ref, err error) {
	for _, text := range names {
		kind, name, _ := strings.Cut(text, "/")
		kind, _, _ = strings.Cut(kind, ".") // kubectl's -o name adds the group
		i := slices.IndexFunc(events.PolicyKinds, func(k events.Kind) bool { return query.Means(kind, k) })
		if i < 0 || kind == "" || name == "" {
			return nil, fmt.Errorf("--remove takes queuepolicy/NAME or reservation/NAME, but got %q", text)
		}
		refs = append(refs, query.Ref{Kind: events.PolicyKinds[i], Name: name})
	}
	return refs, nil
}

func whatIfCommand() *cobra.Command {
	var from source
	var format asJSON
	var files filenames
	var begin query.Moment
	var remove []string
	cmd := &cobra.Command{
		Use:   "whatif -f FILE...",
		Short: "Rerun a log's work under changed queues, and compare",
		Long: "Rerun the recorded arrivals and run times twice, without the changes and with them, and compare the two.\n" +
			"An object in the files replaces the recorded one of its name. Nothing in the cluster is changed.",
		Example: "  kubectl get clusterqueue research -o yaml > changed.yaml   # and edit it\n  docket whatif -f changed.yaml\n" +
			"  docket whatif -f backfill.yaml --since 7d\n  docket whatif --remove queuepolicy/research",
		RunE: func(cmd *cobra.Command, args []string) error {
			removed, err := removals(remove)
			set := &manifests.Set{}
			if err == nil && (removed == nil || len(files)+len(args) > 0) {
				set, err = files.read(cmd, args, from.namespace())
			}
			if err != nil {
				return err
			}
			changes := whatif.Changes{Config: set.Config, Objects: set.Objects, Remove: removed, Since: begin}
			var report whatif.Report
			from.progress.begin(cmd.ErrOrStderr(), readingTheLog)
			err = from.read(cmd.Context(), func(log records) (err error) {
				report, err = replay.WhatIf(cmd.Context(), log, changes,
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
	files.register(cmd, "changed queues, flavors, policies, Reservations, priority classes or a Configuration")
	cmd.Flags().Var(momentFlag{&begin}, "since", "rerun only from then on, beginning with what ran and waited then")
	cmd.Flags().StringSliceVar(&remove, "remove", nil, "leave out a recorded `KIND/NAME`: a queuepolicy or a reservation")
	return cmd
}
