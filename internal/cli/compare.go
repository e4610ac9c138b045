package cli

import (
	"github.com/spf13/cobra"

	"github.com/docket-queue/docket/internal/log/replay"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/compare"
)

func compareCommand() *cobra.Command {
	var from source
	var format asJSON
	var since query.Moment
	cmd := &cobra.Command{
		Use:   "compare",
		Short: "Show where Docket would have decided otherwise than Kueue, and what Kueue's faults cost",
		Long: "Go through the log of a Docket that has observed Kueue. List the admissions and preemptions that Docket would have\n" +
			"made otherwise, and sum up the time for which quota did no work. Nothing in the cluster is changed.",
		Example: "  docket compare --data-dir docket-data --since 7d",
		Args:    noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var report compare.Report
			from.progress.begin(cmd.ErrOrStderr(), readingTheLog)
			err := from.read(cmd.Context(), func(log records) (err error) {
				report, err = replay.Compare(log, since)
				return err
			})
			from.progress.end()
			if err != nil {
				return err
			}
			return show(cmd.OutOrStdout(), format, report, compare.WriteText)
		},
	}
	from.register(cmd)
	format.register(cmd)
	cmd.Flags().Var(momentFlag{&since}, "since", "compare only from then on")
	return cmd
}
