package story

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

const (
	// patience is reached only by a test that fails, so it can be long.
	patience = 2 * time.Minute
	// moment is how long Stays looks. A slow machine can only make it see less.
	moment = 2 * time.Second
	// maxPause keeps many waiting stories from taking the API server's time.
	maxPause = 200 * time.Millisecond
)

type finalError struct{ error }

// Final marks an error that no waiting will cure, so that the wait ends at once.
func Final(err error) error { return finalError{err} }

// poll returns nil once check does, or else its last error.
func poll(check func() error) error {
	deadline := time.Now().Add(patience)
	for pause := 20 * time.Millisecond; ; pause = min(2*pause, maxPause) {
		err := check()
		if _, final := errors.AsType[finalError](err); err == nil || final || time.Now().After(deadline) {
			return err
		}
		time.Sleep(pause)
	}
}

// Eventually waits until check returns nil.
func (s *Story) Eventually(what string, check func() error) {
	s.Helper()
	if err := poll(check); err != nil {
		s.Fatalf("never happened: %s: %v", what, err)
	}
}

// Stays checks for a moment that something does not change. First wait until
// Docket has seen whatever might change it.
func (s *Story) Stays(what string, check func() error) {
	s.Helper()
	for end := time.Now().Add(moment); time.Now().Before(end); time.Sleep(maxPause) {
		if err := check(); err != nil {
			s.Fatalf("did not stay true: %s: %v", what, err)
		}
	}
}

// Must ends the story on an error.
func (s *Story) Must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// Want returns an error unless ok.
func Want(ok bool, format string, args ...any) error {
	if ok {
		return nil
	}
	return fmt.Errorf(format, args...)
}

// Equal returns an error unless the two are equal.
func Equal[T comparable](what string, got, want T) error {
	return Want(got == want, "%s is %v, want %v", what, got, want)
}

// Contains returns an error unless text holds each of the words.
func Contains(text string, words ...string) error {
	for _, word := range words {
		if !strings.Contains(text, word) {
			return fmt.Errorf("%q lacks %q", text, word)
		}
	}
	return nil
}
