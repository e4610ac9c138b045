package e2e

import (
	"fmt"
	"os"
	"syscall"
	"testing"
	"unsafe"

	"github.com/docket-queue/docket/test/e2e/story"
)

// typedOnTerminal returns a pseudo-terminal on which a line has been typed.
func typedOnTerminal(s *story.Story, line string) *os.File {
	s.Helper()
	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0)
	if err != nil {
		s.Skipf("needs a pseudo-terminal: %v", err)
	}
	s.Cleanup(func() { _ = keyboard.Close() })
	var number uint32 // which is 0 to unlock, and then receives the terminal's
	for _, request := range []uintptr{syscall.TIOCSPTLCK, syscall.TIOCGPTN} {
		_, _, errno := syscall.Syscall(syscall.SYS_IOCTL, keyboard.Fd(), request, uintptr(unsafe.Pointer(&number)))
		s.Must(story.Want(errno == 0, "ioctl: %v", errno))
	}
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|syscall.O_NOCTTY, 0)
	s.Must(err)
	s.Cleanup(func() { _ = terminal.Close() })
	_, err = keyboard.WriteString(line + "\n")
	s.Must(err)
	return terminal
}

func TestDeleteAsksFirst(t *testing.T) {
	s := story.Shared(t)
	sh := s.Shell()
	job := s.Submit("train", "none", 1)
	line := "docket delete kwl " + s.Workload("train").Name
	for _, answer := range []string{"n", ""} {
		sh.Stdin = typedOnTerminal(s, answer)
		sh.Refuses(line, "jobs.batch/train", "[y/N]", "nothing was deleted")
	}
	s.Must(story.Equal("the Job's UID", s.Job("train").UID, job.UID))
	sh.Stdin = typedOnTerminal(s, "y")
	sh.Does(line, "jobs.batch/train deleted")
	s.Gone(job)
}
