package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/cli/lint"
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
	strict    bool
	base      []string

	progress progress
}

func simulateCommand() *cobra.Command {
	var s simulation
	cmd := &cobra.Command{
		Use:   "simulate -f FILE... [--trace FILE]",
		Short: "Show what would start and what would wait, with no cluster",
		Long: "Create the queues of some manifests in an imagined cluster, and then their jobs, one after another.\n" +
			"Show which start and where, and which wait and why.\n\n" +
			"It also reports problems in the files, with their lines: names and selectors that match nothing, and quota that\n" +
			"the Nodes in the files do not have. To check a pull request, add --strict and --base.\n\n" +
			"With --trace, run a history of jobs through those queues on a virtual clock, and show the waits, the utilization\n" +
			"and the work lost. A trace is one of these:\n" +
			"  - CSV with the columns name, submit, duration and one for each resource, and optionally limit, user,\n" +
			"    namespace, queue, priority and pods\n" +
			"  - the output of Slurm's sacct --parsable2\n" +
			"  - a file in the Standard Workload Format",
		Example: "  docket simulate -f queues.yaml -f jobs.yaml\n  docket simulate -f queues.yaml --trace jobs.csv\n" +
			"  docket simulate -f queues.yaml --strict --base <(git show main:queues.yaml)",
		RunE: s.run,
	}
	s.format.register(cmd)
	s.files.register(cmd, "queues and jobs")
	cmd.Flags().StringVarP(&s.namespace, "namespace", "n", "default", "for objects and jobs that name none")
	cmd.Flags().StringVar(&s.trace, "trace", "", "run the jobs in `FILE`, or - for standard input")
	cmd.Flags().Var(&s.start, "start", "when the simulation, or the trace's second 0, is; this matters for Reservations")
	cmd.Flags().StringToStringVar(&s.resources, "resource", nil,
		"count a trace's resource as one of the queues', as `FROM=TO`, such as gres/gpu=amd.com/gpu")
	cmd.Flags().BoolVar(&s.strict, "strict", false, "fail if the files have a problem")
	cmd.Flags().StringArrayVar(&s.base, "base", nil, "show how each queue's guarantee and ceiling differ from those in `FILE` or directory")
	return cmd
}

func (s *simulation) run(cmd *cobra.Command, args []string) error {
	traced := cmd.Flags().Changed("trace")
	switch {
	case traced && s.trace == "":
		return errors.New("--trace needs a file, or - for standard input")
	case !traced && s.resources != nil:
		return errors.New("--resource is for the resources of a trace; give --trace FILE too")
	case readsStdinTwice(slices.Concat([]string(s.files), args), s.base, []string{s.trace}):
		return errors.New("only one of -f and --trace can read standard input, or else --base; give a file for the other")
	}
	s.progress.begin(cmd.ErrOrStderr(), "Reading the files")
	defer s.progress.end()
	set, err := s.files.read(cmd, args, s.namespace)
	if err != nil {
		return err
	}
	now := cmp.Or(s.start.Time, events.TimeOf(time.Now()))
	var found lint.Findings
	if s.base != nil {
		base, err := manifests.Read(s.base, cmd.InOrStdin(), s.namespace)
		if err != nil {
			return fmt.Errorf("--base: %w", err)
		}
		found.Changes = lint.Changes(base, set, now)
	}
	if traced {
		err = s.play(cmd, set, &found, now)
	} else {
		err = s.submit(cmd, set, &found, now)
	}
	if err == nil && s.strict && found.Problems != nil {
		return fmt.Errorf("--strict: the files have problems (%d); the first is %s", len(found.Problems), found.Problems[0])
	}
	return err
}

func readsStdinTwice(flags ...[]string) bool {
	return len(slices.DeleteFunc(flags, func(paths []string) bool { return !slices.Contains(paths, "-") })) > 1
}

func (s *simulation) submit(cmd *cobra.Command, set *manifests.Set, found *lint.Findings, now events.Time) error {
	sim, err := whatif.Simulate(cmd.Context(), set.ConfigOrDefault(), set.Objects, now, s.submitted)
	s.progress.end()
	if err != nil {
		return err
	}
	found.Problems = lint.Problems(set, sim.Jobs, now)
	sim.Notes = found.Notes(append(sim.Notes, set.Notes...), bool(s.format))
	type result struct {
		whatif.Simulation
		*lint.Findings
	}
	return show(cmd.OutOrStdout(), s.format, result{sim, found}, func(w io.Writer, _ result) error {
		return errors.Join(whatif.WriteSimulation(w, sim), found.Write(w))
	})
}

func (s *simulation) submitted(done, total int) {
	s.progress.at("Submitting the jobs", int64(done), int64(total))
}

func (s *simulation) play(cmd *cobra.Command, set *manifests.Set, found *lint.Findings, now events.Time) error {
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
	found.Problems = lint.Problems(set, nil, now)
	schedule.Notes = found.Notes(append(schedule.Notes, set.Notes...), bool(s.format))
	type result struct {
		whatif.Schedule
		*lint.Findings
	}
	return show(cmd.OutOrStdout(), s.format, result{schedule, found}, func(w io.Writer, _ result) error {
		return errors.Join(whatif.WriteSchedule(w, schedule), found.Write(w))
	})
}
