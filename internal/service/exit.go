package service

import "fmt"

// ExitCode is the error of a command that has said all there is to say. Main
// exits with it, and prints nothing.
type ExitCode int

func (c ExitCode) Error() string { return fmt.Sprint("exit code ", int(c)) }
