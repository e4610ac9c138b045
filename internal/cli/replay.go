package cli

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/docket-queue/docket/internal/log/logsource"
	"github.com/docket-queue/docket/internal/log/replay"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/store"
)

func replayCommand() *cobra.Command {
	var from source
	var format asJSON
	var job string
	request := query.Request{Topic: query.AboutDecisions}
	cmd := &cobra.Command{
		Use:     "replay",
		Short:   "Print the decisions in a log",
		Example: "  docket replay --follow -n vision\n  docket replay --log today.docket -c research --since 2026-03-01T09:00:00Z -o json",
		Args:    noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			request.Namespace = from.givenNamespace()
			if job != "" {
				named, err := jobOf(job)
				request.Kind, request.Name = named.Kind, named.Name
				if err != nil {
					return err
				}
			}
			write := replay.WriteText
			if format {
				write = replay.WriteJSON
			}
			defer outliveClosedPipe()()
			if !isTerminal(cmd.OutOrStdout()) && !request.Follow { // or else the lines are the progress
				from.progress.begin(cmd.ErrOrStderr(), readingTheLog)
			}
			defer from.progress.end()
			return from.decisions(cmd, request, func(entries iter.Seq2[replay.Entry, error]) error {
				n, err := write(cmd.OutOrStdout(), entries)
				from.progress.end()
				switch {
				case errors.Is(err, syscall.EPIPE), request.Follow && cmd.Context().Err() != nil:
					return nil // the reader has seen enough
				case n == 0 && err == nil && request == query.Request{Topic: request.Topic}:
					cmd.PrintErrln("The log has no decisions yet.")
				case n == 0 && err == nil:
					cmd.PrintErrln("No decision matches.")
				}
				return err
			})
		},
	}
	from.register(cmd)
	format.register(cmd)
	flags := cmd.Flags()
	namespace := flags.Lookup("namespace")
	namespace.Usage = "only this namespace (default: all)"
	delete(namespace.Annotations, sectionAnnotation) // here it is one of the filters
	flags.StringVar(&job, "for", "", "only the job or Workload `TYPE/NAME`")
	flags.StringVarP(&request.ClusterQueue, "clusterqueue", "c", "", "only this ClusterQueue")
	flags.StringVarP(&request.LocalQueue, "localqueue", "q", "", "only this LocalQueue")
	flags.Var(momentFlag{&request.Since}, "since", "only from this time, age or record on")
	flags.Var(momentFlag{&request.Until}, "until", "only up to this time, age or record")
	flags.BoolVarP(&request.Follow, "follow", "f", false, "go on printing as decisions are made")
	return cmd
}

// decisions spares a log that is read directly the way through JSON.
func (s *source) decisions(cmd *cobra.Command, r query.Request, use func(iter.Seq2[replay.Entry, error]) error) error {
	if s.direct() {
		return s.openLog(cmd.Context(), func(ctx context.Context, log logsource.Log) error {
			return use(replay.Select(notingSnapshot(cmd, logsource.RecordsFor(ctx, log, r)), query.Everything, r))
		})
	}
	return s.open(cmd.Context(), func(a query.Answerer) error {
		stream := streamOf(cmd.Context(), a, r)
		defer stream.close()
		return use(replay.ReadJSON(stream))
	})
}

func verifyCommand() *cobra.Command {
	var from source
	cmd := &cobra.Command{
		Use:   "verify",
		Short: "Decide a log's cycles again, and compare",
		Long: "Decide a log's cycles again from its facts, and exit 1 at the first decision that differs.\n" +
			"Cycles of another policy version are followed, but not checked.",
		Example: "  docket verify --data-dir docket-data",
		Args:    noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			defer outliveClosedPipe()()
			return from.read(cmd.Context(), func(log records) error {
				from.progress.begin(cmd.ErrOrStderr(), readingTheLog)
				report, err := replay.Verify(notingSnapshot(cmd, log), replay.Options{})
				from.progress.end()
				if err == nil {
					_, _ = fmt.Fprintln(cmd.OutOrStdout(), report) // the exit code is the verdict
				}
				return err
			})
		},
	}
	from.register(cmd)
	return cmd
}

// notingSnapshot tells the user, once, if the log's beginning was trimmed.
func notingSnapshot(cmd *cobra.Command, log records) records {
	noted := false
	return func(yield func(store.Record, error) bool) {
		for record, err := range log {
			if record.Subject == store.Snapshot && !noted {
				noted = true
				cmd.PrintErrf("The log was trimmed; starting from its snapshot of record %d.\n", record.Seq)
			}
			if !yield(record, err) {
				return
			}
		}
	}
}

// outliveClosedPipe makes a write to a closed standard output fail with EPIPE.
// By default it ends the process, which would leave temporary files behind.
func outliveClosedPipe() (restore func()) {
	ignored := make(chan os.Signal, 1)
	signal.Notify(ignored, syscall.SIGPIPE)
	return func() { signal.Stop(ignored) }
}
