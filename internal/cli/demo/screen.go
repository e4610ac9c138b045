package demo

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/term"
)

const (
	// Lines are as wide as the terminal, within these bounds.
	narrowest, widest = 60, 110
	// readingTime comes before each step, if someone is watching.
	readingTime = 1500 * time.Millisecond
)

// screen lays out the demo's output. It ignores errors in writing: the demo
// has to clean up either way.
type screen struct {
	out      io.Writer
	width    int
	terminal bool
}

func newScreen(out io.Writer) *screen {
	s := &screen{out: out, width: widest}
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		s.terminal = true
		if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
			s.width = min(max(width-1, narrowest), widest)
		}
	}
	return s
}

func (s *screen) gap()            { s.verbatim("") }
func (s *screen) say(text string) { s.wrap("", text) }

// verbatim never wraps, so that a command can be pasted.
func (s *screen) verbatim(line string) { _, _ = fmt.Fprintln(s.out, line) }

func (s *screen) heading(text string) {
	s.gap()
	s.wrap("== ", text)
}

func (s *screen) caption(text string) {
	s.gap()
	s.say(text)
}

func (s *screen) decision(action, subject, detail string) {
	s.wrap(fmt.Sprintf("  %-7s %-8s ", action, subject), detail)
}

func (s *screen) aside(text string) { s.wrap("  => ", text) }

// wrap prints text after a lead, and indents further lines as far.
func (s *screen) wrap(lead, text string) {
	indent := utf8.RuneCountInString(lead)
	line, fresh := lead, true
	for word := range strings.FieldsSeq(text) {
		if !fresh && utf8.RuneCountInString(line+word) > s.width {
			s.verbatim(strings.TrimRight(line, " "))
			line = strings.Repeat(" ", indent)
		}
		line, fresh = line+word+" ", false
	}
	s.verbatim(strings.TrimRight(line, " "))
}

func (s *screen) pause(ctx context.Context) {
	if !s.terminal {
		return
	}
	select {
	case <-ctx.Done():
	case <-time.After(readingTime):
	}
}
