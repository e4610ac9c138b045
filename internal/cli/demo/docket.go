package demo

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"os"
	"strings"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/klog/v2"

	"github.com/docket-queue/docket/internal/api/config"
	"github.com/docket-queue/docket/internal/cli/allinone"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/ingest"
	"github.com/docket-queue/docket/internal/log/broker"
	"github.com/docket-queue/docket/internal/service"
	"github.com/docket-queue/docket/store"
)

// Records is a log, from its first record.
type Records = iter.Seq2[store.Record, error]

// docket is what "docket run --install" runs.
type docket struct {
	options  allinone.Options
	messages *os.File
	serving  chan *broker.Embedded
	log      *store.Log // set by awaitLog
}

// silenceLibraries keeps the libraries that start the control plane from
// logging into the demo's output.
func silenceLibraries() {
	klog.SetSlogLogger(slog.New(slog.DiscardHandler))
}

func newDocket(kubeconfig, dataDir, messagesPath string) (*docket, error) {
	messages, err := os.Create(messagesPath)
	if err != nil {
		return nil, err
	}
	d := &docket{messages: messages, serving: make(chan *broker.Embedded, 1)}
	d.options = allinone.Options{
		Flags:     ingest.Flags{Install: true, WebhookAddr: "127.0.0.1:0"},
		Config:    config.Default(""),
		DataDir:   dataDir,
		Endpoints: service.Endpoints{HTTPAddr: "0", Kubeconfig: kubeconfig},
		Serving:   func(server *broker.Embedded) { d.serving <- server },
	}
	return d, nil
}

// run returns nil once ctx has ended, and else why Docket stopped.
func (d *docket) run(ctx context.Context) error {
	defer func() { _ = d.messages.Close() }()
	logger := slog.New(slog.NewTextHandler(d.messages, nil))
	slog.SetDefault(logger)
	if err := allinone.Run(ctx, service.NewProcess(logger), d.options); err != nil {
		return fmt.Errorf("the demo's Docket stopped: %w", err)
	}
	return nil
}

// awaitLog returns once the webhooks work and the log exists.
func (d *docket) awaitLog(ctx context.Context) error {
	var server *broker.Embedded
	select {
	case server = <-d.serving:
	case <-ctx.Done():
		return ctx.Err()
	}
	nc, err := server.Connect("docket-demo") // the server closes it
	if err != nil {
		return err
	}
	return d.await(ctx, "Docket to create its log", func(ctx context.Context) (bool, error) {
		d.log, err = store.Open(ctx, nc)
		if errors.Is(err, store.ErrNoLog) {
			return false, nil
		}
		return err == nil, err
	})
}

// await polls until done. If it gives up, it quotes Docket's last messages,
// which are about to be removed.
func (d *docket) await(ctx context.Context, what string, done wait.ConditionWithContextFunc) error {
	err := wait.PollUntilContextTimeout(ctx, pollEvery, patience, true, done)
	if !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	const quoted, longest = 8, 400
	text, _ := os.ReadFile(d.messages.Name())
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	tail := ""
	for _, line := range lines[max(0, len(lines)-quoted):] {
		tail += "\n  " + explain.Clean(line, longest)
	}
	return fmt.Errorf("gave up waiting for %s after %s; Docket's last messages were:%s", what, patience, tail)
}
