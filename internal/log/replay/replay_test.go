package replay_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/log/logtest"
	"github.com/docket-queue/docket/internal/log/replay"
	"github.com/docket-queue/docket/store"
)

func text(t *testing.T, records []store.Record) (string, error) {
	t.Helper()
	var out strings.Builder
	_, err := replay.WriteText(&out, replay.Entries(logtest.Each(records)))
	return out.String(), err
}

func jsonLines(t *testing.T, records []store.Record) string {
	t.Helper()
	var out strings.Builder
	if _, err := replay.WriteJSON(&out, replay.Entries(logtest.Each(records))); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func count(cycles []events.Cycle) replay.Count {
	n := replay.Count{Cycles: len(cycles)}
	for _, c := range cycles {
		n.Decisions += len(c.Decisions)
	}
	return n
}

// wantInOrder checks that text has the parts, one after another.
func wantInOrder(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest := strings.Join(strings.Fields(text), " ")
	for _, part := range parts {
		var found bool
		_, rest, found = strings.Cut(rest, part)
		if !found {
			t.Fatalf("%q is missing or out of order in:\n%s", part, text)
		}
	}
}

func wantPrintable(t *testing.T, text string) {
	t.Helper()
	if strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }) {
		t.Errorf("a control character passed through: %q", text)
	}
}

func TestTextTellsTheStory(t *testing.T) {
	log := logtest.New(t).Story()
	out, err := text(t, log.Records)
	if err != nil {
		t.Fatal(err)
	}
	wantInOrder(t, out, "TIME CYCLE ACTION SUBJECT MESSAGE",
		"2026-03-01T09:00:01.000Z 2 reserve lab/first in research", "nvidia.com/gpu=4 (a100)", "admit lab/first", "admit lab/second",
		"3 wait lab/third", "4 finish lab/first", "4 admit lab/third")
	lines := strings.Split(strings.TrimSuffix(out, "\n"), "\n")
	if want := count(log.Cycles()).Decisions; len(lines)-1 != want {
		t.Errorf("%d decisions gave %d lines", want, len(lines)-1)
	}
	for _, line := range lines[1:] {
		if strings.Index(line, "lab/") != strings.Index(lines[0], "SUBJECT") {
			t.Errorf("not aligned with the heading: %s", line)
		}
	}
}

func TestLongLogsLoseNoLine(t *testing.T) {
	log := logtest.New(t).Begin()
	jobs := []events.Fact{logtest.Queue(2000, "")}
	for i := range 2000 {
		jobs = append(jobs, logtest.Job(fmt.Sprint("job-", i), 1))
	}
	log.Observe(jobs...)
	out, err := text(t, log.Records)
	if admitted, headings := strings.Count(out, " admit "), strings.Count(out, "TIME"); err != nil || admitted != 2000 || headings != 1 {
		t.Errorf("got %d admissions under %d headings, and the error %v", admitted, headings, err)
	}
	if report, err := replay.Verify(
		logtest.Each(log.Records),
		replay.Options{Cold: true},
	); err != nil ||
		report.Checked != count(log.Cycles()) {
		t.Errorf("got %v and the error %v", report, err)
	}
}

func TestJSONHasTheDocumentedFields(t *testing.T) {
	log := logtest.New(t).Story()
	lines := slices.Collect(strings.Lines(jsonLines(t, log.Records)))
	if want := count(log.Cycles()).Decisions; len(lines) != want {
		t.Errorf("%d decisions gave %d lines", want, len(lines))
	}
	for _, line := range lines {
		var fields map[string]json.RawMessage
		var decision map[string]json.RawMessage
		if err := errors.Join(json.Unmarshal([]byte(line), &fields), json.Unmarshal(fields["decision"], &decision)); err != nil {
			t.Fatalf("%v in %s", err, line)
		}
		names := strings.Join(slices.Sorted(maps.Keys(fields)), " ")
		if names != "action cycle decision message name namespace record time workloadID" || len(decision) != 1 {
			t.Errorf("unexpected fields in %s", line)
		}
	}
	wantInOrder(
		t,
		strings.Join(lines, ""),
		`{"time":"2026-03-01T09:00:01.000Z","cycle":2,"record":4,"action":"reserve","namespace":"lab","name":"first","workloadID":1,"message":"in research`,
		`"decision":{"reserve":{"clusterQueue":"research"`,
		`{"resource":"nvidia.com/gpu","flavor":"a100","amount":4}`,
	)
}

func TestNamesStayText(t *testing.T) {
	const name = "a\x1b[2J\u009b\u202e\rb"
	log := logtest.New(t).Begin()
	queue := logtest.Queue(8, "")
	queue.Object.ClusterQueue.Groups[0].Flavors[0].Flavor = name
	log.Observe(logtest.Job(name, 4))
	log.Observe(queue, logtest.Job("next", 4))

	out, err := text(t, log.Records)
	if err != nil {
		t.Fatal(err)
	}
	wantInOrder(t, out, `lab/a\x1b[2J`)
	wantPrintable(t, out)
	wantPrintable(t, jsonLines(t, log.Records))

	// Admitting without a reservation is an error that names the Workload.
	altered := log.Altered(func(c *events.Cycle) {
		c.Decisions = slices.DeleteFunc(c.Decisions, func(d events.Decision) bool { return d.Reserve != nil })
	})
	_, replayErr := text(t, altered)
	_, verifyErr := replay.Verify(logtest.Each(altered), replay.Options{})
	for _, err := range []error{replayErr, verifyErr} {
		wantInOrder(t, fmt.Sprint(err), `a\x1b[2J`)
		wantPrintable(t, fmt.Sprint(err))
	}
}

func TestDecisionsBeforeAnErrorArePrinted(t *testing.T) {
	log := logtest.New(t).Story()
	bad := log.Put(store.Cycles, []byte{200})
	out, err := text(t, log.Records)
	if !errors.Is(err, events.ErrNewerFormat) {
		t.Fatalf("got %v", err)
	}
	wantInOrder(t, err.Error(), fmt.Sprint("record ", bad.Seq), "format 200", "upgrade")
	wantInOrder(t, out, "admit lab/third")
}

func TestMissingRecordsAreNotSkipped(t *testing.T) {
	records := logtest.New(t).Story().Records
	for _, damaged := range [][]store.Record{records[2:], slices.Concat(records[:2], records[4:])} {
		_, replayErr := text(t, damaged)
		_, verifyErr := replay.Verify(logtest.Each(damaged), replay.Options{})
		wantInOrder(t, fmt.Sprint(replayErr, verifyErr), "is missing", "is missing")
	}
}

// A file's checksums say nothing about what its writer put in the records.
func TestNoChangedByteCausesAPanic(t *testing.T) {
	records := logtest.New(t).Story().Records
	refused := 0
	for i, record := range records {
		for j := range record.Data {
			for _, bits := range []byte{0x01, 0x04, 0x20} {
				changed := slices.Clone(records)
				changed[i].Data = slices.Clone(record.Data)
				changed[i].Data[j] ^= bits
				_, replayErr := replay.WriteJSON(io.Discard, replay.Entries(logtest.Each(changed)))
				_, verifyErr := replay.Verify(logtest.Each(changed), replay.Options{})
				wantPrintable(t, fmt.Sprint(replayErr, verifyErr))
				if replayErr != nil && verifyErr == nil {
					t.Errorf("verify accepts a log that replay refuses: %v", replayErr)
				}
				if verifyErr != nil {
					refused++
				}
			}
		}
	}
	if refused == 0 {
		t.Error("no change was noticed")
	}
}
