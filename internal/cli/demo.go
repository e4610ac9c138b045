package cli

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/docket-queue/docket/internal/cli/demo"
)

func demoCommand() *cobra.Command {
	var opts demo.Options
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Watch Docket queue Jobs, on a throwaway local control plane",
		Long: "Start etcd, kube-apiserver and Docket on this machine, submit more Jobs than fit, show the decisions,\n" +
			"verify the log and clean up. The first run may have to fetch Kubernetes. Your own cluster is never contacted.",
		Args: noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if opts.Export.Path == "-" {
				return errors.New("the demo itself prints to standard output; give -o the name of a file")
			}
			if err := tryWriting(opts.Export.Path); err != nil {
				return err
			}
			opts.Out, opts.Command = cmd.OutOrStdout(), invocation(os.Args[0])
			opts.Export.Write = func(log records) error { return export(cmd, log, opts.Export.Path) }
			return demo.Run(cmd.Context(), opts)
		},
	}
	cmd.Flags().BoolVar(&opts.Keep, "keep", false, "leave the cluster running until Ctrl-C, and print how to reach it")
	cmd.Flags().StringVarP(&opts.Export.Path, "output", "o", "", "save the demo's log as `FILE`, for replay and verify")
	return cmd
}

// tryWriting finds a bad -o before the demo, whose log is gone afterwards.
func tryWriting(path string) error {
	if info, err := os.Stat(path); path == "" || (err == nil && !info.IsDir() && !info.Mode().IsRegular()) {
		return nil // opening a pipe would wait for its reader, and closing it would end that
	}
	writable := errors.New("writable")
	if err := writeFile(path, func(io.Writer) error { return writable }); !errors.Is(err, writable) {
		return err
	}
	return nil
}

// invocation is what the user types to run this program. The binary that go
// run builds is in a temporary folder or in the build cache.
func invocation(program string) string {
	if filepath.IsAbs(program) && strings.Contains(program, "go-build") {
		return "go run ./cmd/docket"
	}
	return demo.Quote(program)
}
