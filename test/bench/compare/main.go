// Command compare measures "docket run" on a real control plane, beside the API
// server alone and, if given one, a Kueue binary.
//
//	go run ./test/bench/compare -runs 3 -json results.json
//	go run ./test/bench/compare -from results.json -plot resumed.svg
//
// Each contender gets a fresh etcd and kube-apiserver on loopback, and no other
// cluster is contacted. No controllers run, so no pods are made: the figures
// hold the cost of the queue manager and of the API server. It needs Linux.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
)

func main() {
	opts, err := parse(os.Args[1:], os.Stderr)
	if errors.Is(err, flag.ErrHelp) {
		return
	} else if err != nil {
		fmt.Fprintln(os.Stderr, "compare:", err)
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err = run(ctx, opts, os.Stdout, os.Stderr)
	if err != nil && ctx.Err() != nil {
		err = errors.New("interrupted")
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "compare:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, opts options, out, progress io.Writer) (err error) {
	var r *results
	if opts.from != "" {
		r, err = loadResults(opts.from)
	} else {
		r, err = measure(ctx, opts, progress)
	}
	if err != nil {
		return err
	}
	if err := printTable(out, r); err != nil || opts.plot == "" {
		return err
	}
	svg, err := plot(r)
	if err != nil {
		return err
	}
	return os.WriteFile(opts.plot, svg, 0o644)
}
