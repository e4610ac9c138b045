package service

import (
	"errors"
	"log/slog"
	"strings"
	"testing"

	"github.com/docket-queue/docket/internal/log/fold"
)

func TestAMismatchThatRebuildingDoesNotMendStopsNothing(t *testing.T) {
	var said strings.Builder
	env := NewProcess(slog.New(slog.NewTextHandler(&said, nil))).Service("actuator")
	if err := env.Mismatched(fold.ErrMismatch); !errors.Is(err, fold.ErrMismatch) {
		t.Errorf("the first gave %v, so nothing is rebuilt", err)
	}
	if err := errors.Join(env.Mismatched(fold.ErrMismatch), env.Mismatched(fold.ErrMismatch)); err != nil {
		t.Errorf("later ones gave %v", err)
	}
	if strings.Count(said.String(), "level=ERROR") != 2 {
		t.Errorf("want one error for each outcome, got:\n%s", &said)
	}
}
