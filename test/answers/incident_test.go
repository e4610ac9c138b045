// Package answers asks questions of whole logs: the recorded incident's, and the simulator's.
package answers

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/cli"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/store"
	"github.com/docket-queue/docket/test/sim"
	"github.com/docket-queue/docket/test/sim/cluster"
)

var (
	seeds   = flag.Uint64("seeds", 12, "how many of the simulator's logs to ask about")
	record  = flag.Bool("record", false, "record examples/incident.docket again")
	rewrite = flag.Bool("rewrite", false, "put what the docs' commands print into the docs")
)

const root = "../.."

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// lab is three teams whose Jobs end by themselves.
type lab struct {
	*testing.T
	*sim.Stage
	lasts map[string]time.Duration // by Job
	since map[string]time.Time     // of the present run
}

func (l *lab) apply(file string) {
	text, err := os.ReadFile(root + "/examples/incident/" + file)
	must(l, err)
	for document := range strings.SplitSeq(string(text), "---\n") {
		var kind metav1.TypeMeta
		must(l, yaml.Unmarshal([]byte(document), &kind))
		o := map[string]cluster.Object{
			"ResourceFlavor": &v1beta2.ResourceFlavor{}, "WorkloadPriorityClass": &v1beta2.WorkloadPriorityClass{},
			"ClusterQueue": &v1beta2.ClusterQueue{}, "LocalQueue": &v1beta2.LocalQueue{},
		}[kind.Kind]
		must(l, yaml.UnmarshalStrict([]byte(document), o))
		if old := l.API().Get(cluster.RefOf(events.Kind(kind.Kind), o)); old != nil {
			must(
				l,
				cluster.Edit(l.API(), events.Kind(kind.Kind), old, func(next cluster.Object) { cluster.Spec(next).Set(cluster.Spec(o)) }),
			)
		} else {
			must(l, l.API().Create(events.Kind(kind.Kind), o))
		}
	}
}

func (l *lab) submit(team, name string, pods int32, gpus int64, minutes, limit int, class string) {
	job := &batchv1.Job{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: team,
			Name:      name,
			Labels:    map[string]string{api.QueueLabel: "gpus", api.MaxExecTimeLabel: fmt.Sprint(limit * 60)},
		},
		Spec: batchv1.JobSpec{Suspend: new(true), Parallelism: &pods, Completions: &pods},
	}
	if class != "" {
		job.Labels[api.PriorityClassLabel] = class
	}
	job.Spec.Template.Spec.Containers = []corev1.Container{{Name: "main", Resources: corev1.ResourceRequirements{
		Requests: corev1.ResourceList{"nvidia.com/gpu": *resource.NewQuantity(gpus, resource.DecimalSI)},
	}}}
	job.Annotations = map[string]string{cluster.SlowToStop: "20s"}
	l.lasts[name] = time.Duration(minutes) * time.Minute
	must(l, l.API().Create(jobs.BatchJob, job))
}

// until plays the pods, and deletes each Job a minute after it has succeeded.
func (l *lab) until(clock string) {
	for l.Now().Format("15:04") < clock {
		l.Pass(time.Minute)
		for _, job := range slices.Clone(cluster.List[*batchv1.Job](l.API(), jobs.BatchJob)) {
			switch {
			case job.Status.Succeeded > 0:
				l.API().Delete(jobs.BatchJob, job, metav1.DeletePropagationBackground)
			case cluster.Suspended(job):
				delete(l.since, job.Name)
			case l.since[job.Name].IsZero():
				l.since[job.Name] = l.Now()
			case l.Now().Sub(l.since[job.Name]) >= l.lasts[job.Name]:
				must(l, cluster.Edit(l.API(), jobs.BatchJob, job, func(job *batchv1.Job) { job.Status.Succeeded = *job.Spec.Completions }))
			}
		}
	}
}

func TestRecordTheIncident(t *testing.T) {
	if !*record {
		t.Skip("it runs with -record")
	}
	l := &lab{T: t, Stage: sim.NewStage(func(explain.DecisionText) {}), lasts: map[string]time.Duration{}, since: map[string]time.Time{}}
	for _, team := range []string{"vision", "speech", "search"} {
		must(t, l.API().Create(events.KindNamespace, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: team}}))
	}
	l.apply("queues.yaml")
	l.until("09:02")
	l.submit("search", "reindex", 2, 4, 400, 480, "")
	l.submit("speech", "eval-1", 1, 2, 25, 60, "")
	l.until("09:10")
	for i := range 36 {
		l.submit("vision", fmt.Sprintf("sweep-%02d", i+1), 1, 4, 40+i*17%45, 120, "")
	}
	l.until("09:45")
	l.submit("speech", "release", 2, 8, 90, 180, "high")
	l.until("10:20")
	l.submit("search", "embed-all", 8, 8, 60, 120, "")
	l.until("12:30")
	l.apply("reclaim.yaml")
	l.until("14:20")
	l.submit("speech", "eval-2", 1, 2, 25, 60, "")
	l.until("16:30")
	l.Verify()
	var file bytes.Buffer
	_, err := store.Export(&file, l.Records())
	must(t, err)
	must(t, os.WriteFile(root+"/examples/incident.docket", file.Bytes(), 0o644))
}

func docket(t *testing.T, args ...string) (string, error) {
	var out strings.Builder
	cmd := cli.Command()
	cmd.SilenceErrors, cmd.SilenceUsage = true, true
	cmd.SetArgs(args)
	cmd.SetOut(&out)
	cmd.SetErr(&out)
	err := cmd.ExecuteContext(t.Context())
	return out.String(), err
}

var session = regexp.MustCompile("(?s)```console\n\\$ docket ([^\n]*)\n.*?```")

// Each console block of these pages is one command, and all that it prints.
func TestTheDocsCommands(t *testing.T) {
	t.Chdir(root)
	t.Setenv("KUBECONFIG", os.DevNull)
	for _, name := range []string{"getting-started/incident", "guides/whatif", "guides/topology", "guides/slurm"} {
		page := "docs/" + name + ".md"
		text, err := os.ReadFile(page)
		must(t, err)
		if !session.Match(text) {
			t.Errorf("%s has no commands", page)
		}
		fresh := session.ReplaceAllStringFunc(string(text), func(block string) string {
			command := session.FindStringSubmatch(block)[1]
			out, err := docket(t, strings.Fields(command)...)
			must(t, err)
			fresh := "```console\n$ docket " + command + "\n" + out + "```"
			if fresh != block && !*rewrite {
				t.Errorf("%s is out of date; run with -rewrite. It now prints:\n%s", page, fresh)
			}
			return fresh
		})
		if *rewrite {
			must(t, os.WriteFile(page, []byte(fresh), 0o644))
		}
	}
}
