package story

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

const baseConfig = `apiVersion: config.kueue.x-k8s.io/v1beta2
kind: Configuration
namespace: kueue-system
`

// Docket is an installation: either "docket run", or the three services and a
// NATS server as four processes.
type Docket struct {
	// In "docket run" these are all the same process.
	Ingest, Scheduler, Actuator, NATS *Process
	// DataDir is that of "docket run", or else the scheduler's.
	DataDir string
	// NATSURL is empty for "docket run".
	NATSURL string
}

func newDocket(c *cluster, dir string, opts Options) (*Docket, error) {
	d := &Docket{DataDir: filepath.Join(dir, "data")}
	config := filepath.Join(dir, "config.yaml")
	if err := os.WriteFile(config, []byte(baseConfig+opts.Config), 0o600); err != nil {
		return nil, err
	}
	service := func(program string, args ...[]string) *Process {
		address := Address()
		return &Process{Program: program, Args: append(slices.Concat(args...), "--http-addr", address), HTTP: address, readyPath: "/readyz"}
	}
	kube, data := []string{"--kubeconfig", c.Kubeconfig}, []string{"--data-dir", d.DataDir}
	ingest := []string{"--install", "--config", config, "--webhook-addr", c.webhookAddr}
	if !opts.Split {
		all := service("docket", []string{"run"}, ingest, kube, data)
		if opts.Release {
			all.Program = Released + all.Program
		}
		d.Ingest, d.Scheduler, d.Actuator, d.NATS = all, all, all, all
		return d, nil
	}
	listen, monitor, natsConfig := Address(), Address(), filepath.Join(dir, "nats.conf")
	d.NATSURL = "nats://" + listen
	nats := []string{"--nats-url", d.NATSURL}
	d.Ingest, d.Scheduler, d.Actuator = service(
		"ingest",
		nats,
		ingest,
		kube,
	), service(
		"scheduler",
		nats,
		data,
	), service(
		"actuator",
		nats,
		kube,
	)
	d.NATS = &Process{Program: "nats-server", Args: []string{"--config", natsConfig}, HTTP: monitor, readyPath: "/healthz"}
	return d, os.WriteFile(natsConfig, fmt.Appendf(nil, "listen: %q\nhttp: %q\njetstream { store_dir: %q, sync_interval: always }\n",
		listen, monitor, filepath.Join(dir, "nats")), 0o600)
}

// Processes lists each process once.
func (d *Docket) Processes() []*Process {
	return slices.Compact([]*Process{d.Ingest, d.Scheduler, d.Actuator, d.NATS})
}

// Start starts the processes that do not run, and returns once all are ready.
func (d *Docket) Start() error {
	if err := d.NATS.Start(); err != nil {
		return err
	}
	return startAll(d.Processes()...)
}

// Kill is kill -9 for every process.
func (d *Docket) Kill() {
	for _, p := range d.Processes() {
		p.Kill()
	}
}

// Idle returns nil if the actuator has caught up and has nothing left to write.
func (d *Docket) Idle() error {
	decided, err1 := d.Scheduler.Metric("docket_scheduler_log_sequence")
	read, err2 := d.Actuator.Metric("docket_actuator_log_sequence")
	waiting, err3 := d.Actuator.Metric("docket_actuator_writes_waiting")
	return cmp.Or(err1, err2, err3, Want(decided > 0, "the scheduler has run no cycle"),
		Equal("the actuator's place in the log", read, decided), Equal("the number of waiting writes", waiting, 0))
}

// ReadLog runs a docket command on the log, and returns what it prints.
func (s *Story) ReadLog(args ...string) string {
	s.Helper()
	r := Run(s.T, "docket", append(args, s.Docket.source()...)...)
	if r.Code != 0 {
		s.Fatalf("docket %q exited with %d:\n%s%s", args, r.Code, r.Stdout, r.Stderr)
	}
	return r.Stdout
}

func (d *Docket) source() []string {
	if d.NATSURL != "" {
		return []string{"--nats-url", d.NATSURL}
	}
	return []string{"--data-dir", d.DataDir}
}

// OtherDocket returns a second "docket run" for the story's cluster, with a log and
// an address of its own. It has not been started.
func (s *Story) OtherDocket() *Docket {
	s.Helper()
	elsewhere := *s.cluster
	elsewhere.webhookAddr = Address()
	d, err := newDocket(&elsewhere, s.TempDir(), Options{})
	s.Must(err)
	s.Cleanup(d.Kill)
	return d
}
