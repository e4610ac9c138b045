package replay_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide"
	"github.com/docket-queue/docket/internal/log/logtest"
	"github.com/docket-queue/docket/internal/log/replay"
	"github.com/docket-queue/docket/store"
)

func TestVerifyCountsWhatItChecked(t *testing.T) {
	log := logtest.New(t).Story()
	want := count(log.Cycles())
	for _, opts := range []replay.Options{{}, {Cold: true}} {
		report, err := replay.Verify(log.Read(t.Context()), opts)
		if err != nil || report != (replay.Report{Checked: want}) {
			t.Fatalf("with %+v, got %+v and the error %v", opts, report, err)
		}
		wantInOrder(t, report.String(), fmt.Sprintf("Verified 4 cycles with %d decisions", want.Decisions))
	}
}

func TestVerifySaysThatAnEmptyLogProvesNothing(t *testing.T) {
	report, err := replay.Verify(logtest.New(t).Read(t.Context()), replay.Options{})
	wantInOrder(t, fmt.Sprint(report, err), "Checked nothing", "<nil>")
}

// In the story's last cycle, first finishes and third is admitted.
const lastCycle = 4

func reservation(c *events.Cycle) int {
	return slices.IndexFunc(c.Decisions, func(d events.Decision) bool { return d.Reserve != nil })
}

func halve(c *events.Cycle) { c.Decisions[reservation(c)].Reserve.PodSets[0].Charges[0].Amount /= 2 }

func inLastCycle(alter func(*events.Cycle)) func(*events.Cycle) {
	return func(c *events.Cycle) {
		if c.Number == lastCycle {
			alter(c)
		}
	}
}

func TestVerifyShowsBothSides(t *testing.T) {
	log := logtest.New(t).Story()
	cycles := log.Cycles()
	last := &cycles[lastCycle-1]
	for name, tc := range map[string]struct {
		alter func(*events.Cycle)
		index int
		want  []string
	}{
		"altered": {halve, reservation(last) + 1, []string{
			"recorded: reserve lab/third", "gpu=2", `"amount":2`, "decided: reserve lab/third", "gpu=4", `"amount":4`,
		}},
		"left out": {func(c *events.Cycle) { c.Decisions = c.Decisions[:reservation(c)] }, reservation(last) + 1, []string{
			"recorded: nothing", "decided: reserve lab/third",
		}},
		"added": {func(c *events.Cycle) {
			c.Decisions = append(c.Decisions, events.Decision{Workload: 2, Finish: &events.Finish{Reason: events.Failed}})
		}, len(last.Decisions) + 1, []string{"recorded: finish lab/second", "decided: nothing"}},
	} {
		t.Run(name, func(t *testing.T) {
			report, err := replay.Verify(logtest.Each(log.Altered(inLastCycle(tc.alter))), replay.Options{})
			d, ok := errors.AsType[*replay.Difference](err)
			if !ok || d.Cycle != lastCycle || d.Index != tc.index || report.Checked != count(cycles[:lastCycle-1]) {
				t.Fatalf("want decision %d to differ, got %+v and the error %v", tc.index, report, err)
			}
			wantInOrder(t, d.Error(), append(tc.want, "verified 3 cycles")...)
		})
	}
}

func TestVerifyStopsAtTheFirstDifference(t *testing.T) {
	_, err := replay.Verify(logtest.Each(logtest.New(t).Story().Altered(func(c *events.Cycle) {
		if reservation(c) >= 0 {
			halve(c)
		}
	})), replay.Options{})
	wantInOrder(t, fmt.Sprint(err), "of cycle 2, in log record 4", "lab/first", "verified 1 cycle ")
}

func TestVerifyShowsBothSidesOfAPipe(t *testing.T) {
	once := bytes.NewBuffer(logtest.File(t, logtest.New(t).Story().Altered(inLastCycle(halve))))
	_, err := replay.Verify(store.ReadFile(once), replay.Options{})
	wantInOrder(t, fmt.Sprint(err), "recorded: {", `"amount":2`, "decided: {", `"amount":4`)
}

func TestVerifyRefusesTimeThatFalls(t *testing.T) {
	records := logtest.New(t).Story().Altered(inLastCycle(func(c *events.Cycle) { c.Now = logtest.Start }))
	_, err := replay.Verify(logtest.Each(records), replay.Options{})
	wantInOrder(t, fmt.Sprint(err), "cycle 4 has the time 2026-03-01T09:00:00", "damaged")
}

func TestVerifyFollowsOtherPolicies(t *testing.T) {
	log := logtest.New(t).Story()
	cycles := log.Cycles()
	until := func(last uint64) (replay.Report, error) {
		return replay.Verify(logtest.Each(log.Altered(func(c *events.Cycle) {
			if c.Number <= last {
				c.Policy = decide.Policy + 1
			}
		})), replay.Options{})
	}
	report, err := until(3)
	if err != nil || report != (replay.Report{Checked: count(cycles[3:]), Skipped: count(cycles[:3])}) {
		t.Fatalf("got %+v and the error %v", report, err)
	}
	wantInOrder(t, report.String(), "Verified 1 cycle ", "Skipped 3 cycles")
	report, err = until(lastCycle)
	wantInOrder(t, fmt.Sprint(report, err), "Checked nothing: skipped 4 cycles", "<nil>")
}
