// Package transcripts tells the scheduler's rules as stories. The commands are
// described in docs/internals/testing.md.
package transcripts

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api/config"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/test/sim"
	"github.com/docket-queue/docket/test/sim/cluster"
)

const namespace = "default"

// bookkeeping is the decisions that a transcript leaves out.
var bookkeeping = []string{"open", "bind", "admit", "ready", "close", "block", "meter"}

type story struct {
	*testing.T
	stage   *sim.Stage
	api     *cluster.Server
	out     strings.Builder
	restore func()            // the last backup
	saved   map[string]string // a Job's annotations
	taken   stepsTaken
	// showPhases has steps and phases shown in place of the decisions' words.
	showPhases bool
}

func TestTranscripts(t *testing.T) {
	taken, walked := stepsTaken{}, 0
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		walked++
		s := &story{T: t, taken: taken}
		s.reset()
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			s.T = t
			s.out.Reset()
			s.run(d)
			return strings.ReplaceAll(s.out.String(), namespace+"/", "")
		})
		s.stage.Verify()
	})
	if files, _ := os.ReadDir("testdata"); walked == len(files) && !t.Failed() { // or -run has chosen some
		taken.wantAll(t)
	}
}

func (s *story) reset() {
	s.stage = sim.NewStage(func(told explain.DecisionText) {
		if !s.showPhases && !slices.Contains(bookkeeping, told.Action) && !strings.HasPrefix(told.Detail, "Is about to preempt") {
			s.say("%s", strings.TrimSuffix(fmt.Sprintf("%s %s: %s", told.Action, told.Subject, told.Detail), ": "))
		}
	})
	s.stage.WatchSteps(s.step)
	s.api = s.stage.API()
	s.must(s.api.Create(events.KindNamespace, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}}))
}

func (s *story) say(format string, args ...any) { fmt.Fprintf(&s.out, format+"\n", args...) }

func (s *story) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *story) run(d *datadriven.TestData) {
	pause := time.Second
	switch d.Cmd {
	case "reset":
		s.stage.Verify()
		s.reset()
		fallthrough
	case "apply":
		for statement := range strings.Lines(strings.ReplaceAll(d.Input, "\n ", " ")) {
			s.apply(statement)
			if !d.HasArg("together") {
				s.stage.Pass(time.Second)
			}
		}
	case "show-phases":
		s.showPhases = true
	case "configure":
		c, err := config.Parse([]byte("apiVersion: config.kueue.x-k8s.io/v1beta2\nkind: Configuration\n"+d.Input), "")
		s.must(err)
		s.stage.Configure(c)
	case "wait":
		var err error
		pause, err = time.ParseDuration(d.CmdArgs[0].Key)
		s.must(err)
	case "refuse-workload":
		jobs := d.CmdArgs
		s.api.Refuses = func(kind events.Kind, o cluster.Object) bool {
			owner := metav1.GetControllerOf(o)
			return kind == events.KindWorkload && owner != nil &&
				slices.ContainsFunc(jobs, func(a datadriven.CmdArg) bool { return a.Key == owner.Name })
		}
	case "protect-pods":
		s.protectPods()
	case "lose-log":
		s.stage.LoseLog()
	case "rehash":
		var version int
		d.ScanArgs(s.T, "version", &version)
		s.stage.Rehash(uint32(version))
	case "stop-docket", "start-docket", "back-up-log", "back-up-cluster", "restore", "unserve", "serve":
		s.mishap(d)
	case "delay-actuator":
		delay, err := time.ParseDuration(d.CmdArgs[0].Key)
		s.must(err)
		s.stage.DelayActuator(delay)
	case "refuse-places":
		s.api.Webhook = refusePlaces
	case "restart-scheduler":
		s.stage.RestartScheduler()
	case "restart-actuator":
		s.stage.RestartActuator()
	case "metrics":
		s.metrics(d.Input)
		return
	case "marks":
		s.showMarks(d.CmdArgs)
		return
	case "reasons":
		s.reasons()
		return
	case "policies":
		s.showPolicies()
		return
	case "deadline":
		s.setDeadlines(d.CmdArgs)
	case "mark":
		s.mark(d.Input)
	case "delete-queue":
		s.deleteQueues(d.Input)
	case "status":
		s.status(d.CmdArgs)
		return
	case "explain", "history":
		s.ask(d)
		return
	case "slices":
		s.showSlices(d.CmdArgs[0].Key)
		return
	case "kueue-grows":
		s.growAsKueue(d.CmdArgs)
	case "describe":
		s.describe(d.CmdArgs[0].Key)
		return
	case "workers", "cut", "full", "on", "answer", "autoscaler":
		s.direct(d)
	case "gate", "gates", "make-room", "apply-on", "quota-management", "quota":
		s.manage(d)
	case "requests":
		s.requests()
		return
	case "end", "remove", "resize", "ungate":
		s.actOnPods(d)
	case "delete-node":
		s.deleteNodes(d.CmdArgs)
	case "ranks":
		s.ranks(d.CmdArgs[0].Key)
		return
	case "pods":
		s.pods()
		return
	default:
		s.act(d.Cmd, d.CmdArgs)
	}
	s.stage.Pass(pause)
}

// act does something to each Job that is named.
func (s *story) act(verb string, args []datadriven.CmdArg) {
	for _, arg := range args {
		job := s.job(arg.Key)
		if job == nil {
			s.say("there is no Job %s", arg.Key)
			continue
		}
		edit := func(edit func(*batchv1.Job)) { s.must(cluster.Edit(s.api, jobs.BatchJob, job, edit)) }
		switch verb {
		case "finish":
			edit(func(job *batchv1.Job) { job.Status.Succeeded = *job.Spec.Completions })
		case "finish-pod":
			edit(func(job *batchv1.Job) { job.Status.Succeeded++ })
		case "parallelism":
			pods, err := strconv.ParseInt(arg.Vals[0], 10, 32)
			s.must(err)
			edit(func(job *batchv1.Job) { job.Spec.Parallelism = new(int32(pods)) })
		case "drop-topology-gate":
			s.dropTopologyGate(arg.Key)
		case "boost":
			s.boost(s.api, s.workload(job), arg.Vals[0])
		case "add-finalizer":
			edit(func(job *batchv1.Job) { job.Finalizers = []string{"example.com/archive"} })
		case "remove-finalizer":
			edit(func(job *batchv1.Job) { job.Finalizers = nil })
		case "grow":
			edit(func(job *batchv1.Job) { job.Spec.Parallelism = job.Spec.Completions })
		case "ready":
			edit(func(job *batchv1.Job) { delete(job.Annotations, cluster.NeverReady) })
		case "unready":
			edit(func(job *batchv1.Job) { metav1.SetMetaDataAnnotation(&job.ObjectMeta, cluster.NeverReady, "true") })
		case "stopped":
			s.api.Hurry(job)
		case "delete":
			s.api.Delete(jobs.BatchJob, job, metav1.DeletePropagationBackground)
		case "deactivate", "reactivate":
			s.must(
				cluster.Edit(
					s.api,
					events.KindWorkload,
					s.workload(job),
					func(w *v1beta2.Workload) { w.Spec.Active = new(verb == "reactivate") },
				),
			)
		default:
			s.meddle(verb, job)
		}
	}
}

func (s *story) job(name string) *batchv1.Job {
	job, _ := s.api.Get(apiwrite.Ref{Kind: jobs.BatchJob, Namespace: namespace, Name: name}).(*batchv1.Job)
	return job
}

// workload returns a Job's Workload, or its newest slice.
func (s *story) workload(job *batchv1.Job) *v1beta2.Workload {
	if all := s.slicesOf(job); len(all) > 0 {
		return all[len(all)-1]
	}
	return nil
}
