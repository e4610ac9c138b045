package cli

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/cli/manifests"
	"github.com/docket-queue/docket/internal/cli/traces"
	"github.com/docket-queue/docket/internal/query/whatif"
)

// simulation is the flags of docket simulate.
type simulation struct {
	format    asJSON
	files     filenames
	namespace string
	start     timeFlag
	trace     string
	resources map[string]string

	progress progress
}

func simulateCommand() *cobra.Command {
	var s simulation
	cmd := &cobra.Command{
		Use:   "simulate -f FILE... [--trace FILE]",
		Short: "Show what would start and what would wait, with no cluster",
		Long: "Create the queues of some manifests in an imagined cluster, and then their jobs, one after another.\n" +
			"Show which start and where, and which wait and why.\n\n" +
			"With --trace, run a history of jobs through those queues on a virtual clock, and show the waits, the utilization\n" +
			"and the work lost. A trace is one of these:\n" +
			"  - CSV with the columns name, submit, duration and one for each resource, and optionally limit, user,\n" +
			"    namespace, queue, priority and pods\n" +
			"  - the output of Slurm's sacct --parsable2\n" +
			"  - a file in the Standard Workload Format",
		Example: "  docket simulate -f queues.yaml -f jobs.yaml\n  docket simulate -f queues.yaml --trace jobs.csv",
		RunE:    s.run,
	}
	s.format.register(cmd)
	s.files.register(cmd, "queues and jobs")
	cmd.Flags().StringVarP(&s.namespace, "namespace", "n", "default", "for objects and jobs that name none")
	cmd.Flags().StringVar(&s.trace, "trace", "", "run the jobs in `FILE`, or - for standard input")
	cmd.Flags().Var(&s.start, "start", "when the simulation, or the trace's second 0, is; this matters for Reservations")
	cmd.Flags().StringToStringVar(&s.resources, "resource", nil,
		"count a trace's resource as one of the queues', as `FROM=TO`, such as gres/gpu=amd.com/gpu")
	return cmd
}

func (s *simulation) run(cmd *cobra.Command, args []string) error {
	traced := cmd.Flags().Changed("trace")
	switch {
	case traced && s.trace == "":
		return errors.New("--trace needs a file, or - for standard input")
	case !traced && s.resources != nil:
		return errors.New("--resource is for the resources of a trace; give --trace FILE too")
	case s.trace == "-" && slices.Contains(slices.Concat([]string(s.files), args), "-"):
		return errors.New("only one of -f and --trace can read standard input; give a file for the other")
	}
	s.progress.begin(cmd.ErrOrStderr(), "Reading the files")
	defer s.progress.end()
	set, err := s.files.read(cmd, args, s.namespace)
	switch {
	case err != nil:
		return err
	case traced:
		return s.play(cmd, set)
	}
	now := cmp.Or(s.start.Time, events.TimeOf(time.Now()))
	sim, err := whatif.Simulate(cmd.Context(), set.ConfigOrDefault(), set.Objects, now, s.submitted)
	s.progress.end()
	if err != nil {
		return err
	}
	sim.Notes = append(sim.Notes, set.Notes...)
	return show(cmd.OutOrStdout(), s.format, sim, whatif.WriteSimulation)
}

func (s *simulation) submitted(done, total int) {
	s.progress.at("Submitting the jobs", int64(done), int64(total))
}

func (s *simulation) play(cmd *cobra.Command, set *manifests.Set) error {
	config := set.ConfigOrDefault()
	trace, err := traces.Read(s.trace, cmd.InOrStdin(), config, set.Objects,
		traces.Options{Namespace: s.namespace, Resources: s.resources, Start: s.start.Time})
	if err != nil {
		return err
	}
	schedule, err := whatif.Play(cmd.Context(), config, set.Objects, trace, s.submitted)
	s.progress.end()
	if err != nil {
		return err
	}
	schedule.Notes = append(schedule.Notes, set.Notes...)
	return show(cmd.OutOrStdout(), s.format, schedule, whatif.WriteSchedule)
}
