package cli_test

import (
	"strings"
	"testing"
)

func wantInOrder(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		var found bool
		_, rest, found = strings.Cut(rest, part)
		if !found {
			t.Fatalf("%q is missing or out of order in:\n%s", part, text)
		}
	}
}

func TestHelpGroupsTheCommands(t *testing.T) {
	wantInOrder(
		t,
		succeeds(t, "--help"),
		"See jobs and queues:",
		"  explain",
		"Change queues and Workloads:",
		"  create",
		"Passed to kubectl:",
		"  get",
	)
}

func TestHelpListsOwnFlagsFirst(t *testing.T) {
	wantInOrder(
		t,
		succeeds(t, "explain", "--help"),
		"\nFlags:",
		"--at ",
		"--output ",
		"Flags to read a log",
		"--data-dir ",
		"kubectl's flags:",
		"--as ",
	)
	wantInOrder(t, succeeds(t, "list", "kwl", "--help"), "\nFlags:", "--output ", "--status ", "kubectl's flags:", "--template ")
}
