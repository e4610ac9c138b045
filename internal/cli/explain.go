package cli

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/terminal"
)

func explainCommand() *cobra.Command {
	return aboutAJob(query.AboutExplanation, terminal.Explanation, &cobra.Command{
		Use:   "explain TYPE/NAME",
		Short: "Say why a job waits, and what would let it in",
		Long: "Say where a job or a Workload stands and why. For one that waits: its place in line, what it lacks, who has that,\n" +
			"why it may not borrow or preempt, the smallest changes that would let it in, and when it may start.\n" +
			"For one that is admitted: why its pods do not run. Given a pod, answer for the pod's job.",
		Example: "  docket explain job/train -n vision\n  docket explain pod/train-x7k2p -n vision\n" +
			"  docket explain job/train -n vision --at 2026-03-01T09:30:00Z --log today.docket",
	})
}

func historyCommand() *cobra.Command {
	return aboutAJob(query.AboutHistory, terminal.History, &cobra.Command{
		Use:     "history TYPE/NAME",
		Short:   "Tell a job's whole life, also after it is deleted",
		Example: "  docket history job/train -n vision",
	})
}

func aboutAJob[T any](topic query.Topic, asText func(io.Writer, T) error, cmd *cobra.Command) *cobra.Command {
	var from source
	var format asJSON
	var at query.Moment
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return errors.New("say which job, as in " + cmd.CommandPath() + " job/NAME -n NAMESPACE")
		}
		request, err := jobOf(args...)
		if err != nil {
			return err
		}
		request.Topic, request.Namespace, request.At = topic, from.namespace(), at
		var answer T
		err = from.ask(cmd, func(a query.Answerer) (err error) {
			answer, err = query.Ask[T](cmd.Context(), a, query.Everything, request)
			return err
		})
		if err != nil {
			return err
		}
		return show(cmd.OutOrStdout(), format, answer, asText)
	}
	cmd.ValidArgsFunction = onlyFirst(completeJobs)
	from.register(cmd)
	format.register(cmd)
	cmd.Flags().Var(momentFlag{&at}, "at", "answer as of a time, an age such as 10m, or a record in the log")
	return cmd
}
