package cli

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/docket-queue/docket/internal/replay"
	"github.com/docket-queue/docket/store"
)

func replayCommand() *cobra.Command {
	var from source
	var format string
	cmd := &cobra.Command{
		Use:     "replay",
		Short:   "Print the decisions in a log",
		Example: "  docket replay --data-dir docket-data\n  docket replay --log today.docket -o json",
		Args:    noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			write := replay.WriteText
			if format == "json" {
				write = replay.WriteJSON
			} else if format != "text" {
				return fmt.Errorf("--output is %q; use text or json", format)
			}
			defer outliveClosedPipe()()
			return from.read(cmd.Context(), func(log records) error {
				n, err := write(cmd.OutOrStdout(), replay.Entries(notingSnapshot(cmd, log)))
				if errors.Is(err, syscall.EPIPE) {
					return nil // the reader has seen enough
				}
				if n == 0 && err == nil {
					cmd.PrintErrln("The log has no decisions yet.")
				}
				return err
			})
		},
	}
	from.register(cmd)
	cmd.Flags().StringVarP(&format, "output", "o", "text", "`FORMAT`: text, or json for one object a line")
	return cmd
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
				report, err := replay.Verify(notingSnapshot(cmd, log), replay.Options{})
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
