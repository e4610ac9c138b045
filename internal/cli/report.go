package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/terminal"
)

var reportFormats = []string{"text", "csv", "json"}

// longestNote is beyond any of Docket's own.
const longestNote = 1000

func reportCommand() *cobra.Command {
	var from source
	var by []string
	var format string
	request := query.Request{Topic: query.AboutReport}
	cmd := &cobra.Command{
		Use:   "report",
		Short: "Say who used, borrowed, wasted and waited for quota",
		Long: "Sum up resource-hours, jobs and waits over a period of up to 13 months.\n" +
			"The report covers all the namespaces in which you may read Workloads, unless -n names one.",
		Example: "  docket report --by user --since 30d\n" +
			"  docket report --by clusterqueue,label:team --since 2026-12-01 --until 2027-01-01 --time-zone Europe/Berlin -o csv",
		Args: noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !slices.Contains(reportFormats, format) {
				return fmt.Errorf("there is no format %q; give -o text, csv or json", format)
			}
			if cmd.Flags().Changed("namespace") {
				request.Namespace = from.namespace()
			}
			request.Report.By = strings.Join(by, ",")
			if err := resolvePeriod(&request.Report); err != nil {
				return err
			}
			var report query.Report
			err := from.ask(cmd, func(a query.Answerer) (err error) {
				report, err = query.Ask[query.Report](cmd.Context(), a, query.Everything, request)
				return err
			})
			if err != nil {
				return err
			}
			if format != "csv" {
				return show(cmd.OutOrStdout(), format == "json", report, terminal.Report)
			}
			for _, note := range report.Notes {
				cmd.PrintErrln(explain.Clean(note, longestNote))
			}
			return report.WriteCSV(cmd.OutOrStdout())
		},
	}
	from.register(cmd)
	flags, options := cmd.Flags(), &request.Report
	flags.StringSliceVar(&by, "by", []string{string(query.ByClusterQueue)},
		"`COLUMNS` of the rows: cohort, clusterqueue, localqueue, namespace, user, flavor, day, label:KEY")
	flags.StringVar(&options.Since, "since", "", "begin at a `TIME`, a date, or an age such as 30d; the default is all that is kept")
	flags.StringVar(&options.Until, "until", "", "end just before a `TIME`, a date or an age; the default is now")
	flags.StringVar(&options.TimeZone, "time-zone", "UTC", "`ZONE` of dates and days, such as Europe/Berlin")
	flags.StringVar(&request.ClusterQueue, "clusterqueue", "", "count only the ClusterQueue `NAME`")
	flags.StringVar(&options.Resource, "resource", "", "count only the resource `NAME`, such as nvidia.com/gpu")
	flags.StringVarP(&format, "output", "o", "text", "`FORMAT`: text, csv or json")
	var columns []string
	for _, column := range query.Columns {
		columns = append(columns, string(column))
	}
	completeWords(cmd, "output", reportFormats...)
	completeWords(cmd, "by", columns...)
	return cmd
}

// resolvePeriod checks the options before a log is read. Ages are before now, also for a log that has ended.
func resolvePeriod(o *query.ReportOptions) error {
	_, badColumn := o.Columns()
	since, until, err := o.Period(time.Now())
	o.Since, o.Until = (&query.Moment{Time: since}).String(), (&query.Moment{Time: until}).String()
	return errors.Join(badColumn, err)
}
