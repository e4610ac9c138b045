package cli

import (
	"bufio"
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"
)

// canAsk takes no answer from a pipe, which may hold input meant for another program.
func canAsk() bool { return term.IsTerminal(int(os.Stdin.Fd())) }

func agrees(ctx context.Context, cmd *cobra.Command, question string) bool {
	cmd.PrintErr(question + " [y/N] ")
	answers := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n') // no answer is no
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case answer := <-answers:
		return answer == "y" || answer == "yes"
	case <-ctx.Done():
		return false
	}
}
