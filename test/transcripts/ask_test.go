package transcripts

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/log/logsource"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/terminal"
	"github.com/docket-queue/docket/projections"
	"github.com/docket-queue/docket/test/sim/cluster"
)

func answerOf[T any](s *story, topic query.Topic, job string) T {
	a := projections.NewAnswerer(
		s.Context(),
		logsource.Ended(s.stage.Records()),
		func() events.Time { return events.TimeOf(s.stage.Now()) },
	)
	answer, err := query.Ask[T](s.Context(), a, query.Everything, query.Request{Topic: topic, Namespace: namespace, Name: job})
	s.must(err)
	return answer
}

// ask shows what docket explain or docket history would, without sequences.
func (s *story) ask(d *datadriven.TestData) {
	var out strings.Builder
	if job := d.CmdArgs[0].Key; d.Cmd == "explain" {
		s.must(terminal.Explanation(&out, answerOf[query.Explanation](s, query.AboutExplanation, job)))
	} else {
		for _, e := range answerOf[query.History](s, query.AboutHistory, job).Events {
			fmt.Fprintln(&out, e.Time.Std().Format(time.TimeOnly), strings.TrimSuffix(explain.ActionLabel(e.Action)+": "+e.Message, ": "))
		}
	}
	for line := range strings.Lines(out.String()) {
		if line != "\n" && !strings.HasPrefix(line, "As of") && !strings.HasPrefix(line, "Workload:") {
			s.out.WriteString(line)
		}
	}
}

var scenes = flag.Uint64("scenes", 40, "how many random scenes to ask about")

// scene is a random cluster in which some Jobs wait.
type scene struct {
	config     string
	statements []string
	jobs       []string
	afterwards []datadriven.TestData
}

func newScene(seed uint64) scene {
	r := rand.New(rand.NewPCG(seed, 0))
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	sc := scene{config: pick("", "", "fairSharing: {preemptionStrategies: [LessThanOrEqualToFinalShare, LessThanInitialShare]}")}
	sc.statements = []string{"flavor spot {nodeTaints: [{key: spot, effect: NoSchedule}]}", "cohort left parent=top", "cohort top"}
	queues, flavors, memory := 1+r.IntN(3), []string{"a", pick("b", "spot")}[:1+r.IntN(2)], r.IntN(3) == 0
	for q := range queues {
		cohort := pick("", "cohort=top", "cohort=top", "cohort=left")
		words := []string{
			fmt.Sprint("clusterqueue q", q),
			cohort,
			pick("", "", "queueingStrategy=StrictFIFO"),
			pick("", "withinClusterQueue=LowerPriority", "withinClusterQueue=LowerOrNewerEqualPriority"),
			pick(
				"",
				"reclaimWithinCohort=Any",
				"reclaimWithinCohort=LowerPriority",
				"reclaimWithinCohort=Any borrowWithinCohort=LowerPriority",
			),
		}
		for _, flavor := range flavors {
			quota := fmt.Sprintf("%s:gpu=%d", flavor, 1+r.IntN(6))
			if cohort != "" {
				quota += pick("", "", ",borrow:1", ",lend:1")
			}
			words = append(words, quota)
			if memory {
				words = append(words, fmt.Sprintf("%s:memory=%dGi", flavor, 4+r.IntN(20)))
			}
		}
		sc.statements = append(sc.statements, strings.Join(words, " "))
	}
	for j := range 4 + r.IntN(12) {
		name, pods := fmt.Sprint("j", j), 1+r.IntN(4)
		line := fmt.Sprintf(
			"job %s queue=q%d pods=%d gpu=%d priority=%d %s",
			name,
			r.IntN(queues),
			pods,
			1+r.IntN(2),
			10*r.IntN(3),
			pick("", "maxSeconds=600", "maxSeconds=900"),
		)
		if memory {
			line += fmt.Sprintf(" memory=%dGi", 1+r.IntN(4))
		}
		if pods > 2 && r.IntN(5) == 0 {
			line += " minPods=2"
		}
		sc.statements, sc.jobs = append(sc.statements, line), append(sc.jobs, name)
	}
	if seed%4 == 3 {
		names := strings.Join([]string{"q0", "q1", "q2"}[:queues], ",")
		policy := "policy p queues=" + names + " " + pick("{backfill: {bookAfter: 0s}}", "{backfill: {}}", "{preemption: {notice: 2s}}")
		sc.statements = slices.Insert(sc.statements, 3+queues, policy)
	}
	switch r.IntN(6) {
	case 0:
		sc.afterwards = []datadriven.TestData{{Cmd: "deactivate", CmdArgs: []datadriven.CmdArg{{Key: pick(sc.jobs...)}}}}
	case 1:
		sc.afterwards = []datadriven.TestData{
			{Cmd: "apply", Input: "localqueue q0 clusterqueue=q0 stopPolicy=" + pick("Hold", "HoldAndDrain")},
		}
	case 2:
		sc.afterwards = []datadriven.TestData{{Cmd: "apply", Input: sc.statements[3] + " stopPolicy=" + pick("Hold", "HoldAndDrain")}}
	}
	return sc
}

func (sc scene) play(t *testing.T) *story {
	s := &story{T: t, taken: stepsTaken{}}
	s.reset()
	steps := []datadriven.TestData{{Cmd: "configure", Input: sc.config}, {Cmd: "apply", Input: strings.Join(sc.statements, "\n")}}
	for _, d := range slices.Concat(steps, sc.afterwards) {
		s.run(&d)
	}
	return s
}

func (s *story) runs(job string) bool { return !cluster.Suspended(s.job(job)) }

// change edits the cluster as a user would.
func (s *story) change(e query.Explanation, changes []query.Change) {
	job := s.job(e.Name)
	editJob := func(edit func(*batchv1.Job)) { s.must(cluster.Edit(s.api, jobs.BatchJob, s.job(e.Name), edit)) }
	editWorkload := func(edit func(*v1beta2.Workload)) {
		s.must(cluster.Edit(s.api, events.KindWorkload, s.workload(job), edit))
	}
	var ofQueue []query.Change
	for _, c := range changes {
		number, _ := strconv.ParseInt(c.To, 10, 32)
		switch c.Setting {
		case query.AddToleration:
			editJob(func(job *batchv1.Job) {
				job.Spec.Template.Spec.Tolerations = append(
					job.Spec.Template.Spec.Tolerations,
					corev1.Toleration{Key: c.To, Operator: corev1.TolerationOpExists},
				)
			})
		case query.SetCount:
			editJob(func(job *batchv1.Job) { job.Spec.Parallelism = new(int32(number)) })
		case query.SetMaxExecTime:
			editJob(func(job *batchv1.Job) { job.Labels[api.MaxExecTimeLabel] = c.To })
		case query.SetPriority:
			editWorkload(func(w *v1beta2.Workload) { w.Spec.Priority = new(int32(number)) })
		case query.SetActive:
			editWorkload(func(w *v1beta2.Workload) { w.Spec.Active = new(true) })
		case query.ResumeLocalQueue:
			s.apply(fmt.Sprintf("localqueue %s clusterqueue=%s", e.LocalQueue, e.ClusterQueue))
		default:
			ofQueue = append(ofQueue, c)
			continue
		}
		s.stage.Pass(time.Second)
	}
	cq := s.api.Get(apiwrite.Ref{Kind: events.KindClusterQueue, Name: e.ClusterQueue}).(*v1beta2.ClusterQueue)
	s.must(cluster.Edit(s.api, events.KindClusterQueue, cq, func(cq *v1beta2.ClusterQueue) {
		for _, c := range ofQueue {
			changeQueue(cq, c)
		}
	}))
	s.stage.Pass(10 * time.Second)
}

func changeQueue(cq *v1beta2.ClusterQueue, c query.Change) {
	switch c.Setting {
	case query.ResumeQueue:
		cq.Spec.StopPolicy = v1beta2.StopPolicyNone
	case query.SetWithinQueue:
		cq.Spec.Preemption.WithinClusterQueue = v1beta2.PreemptionPolicy(c.To)
	case query.SetReclaim:
		cq.Spec.Preemption.ReclaimWithinCohort = v1beta2.PreemptionPolicy(c.To)
	}
	for _, flavor := range cq.Spec.ResourceGroups[0].Flavors {
		for i := range flavor.Resources {
			switch q := &flavor.Resources[i]; {
			case flavor.Name != c.Flavor || string(q.Name) != c.Resource:
			case c.Setting == query.SetNominalQuota:
				q.NominalQuota = resource.MustParse(c.To)
			default:
				q.BorrowingLimit = new(resource.MustParse(c.To))
			}
		}
	}
}

// smaller returns a change of one GPU or pod less, if it is one of those.
func smaller(c query.Change) (query.Change, bool) {
	to, _ := strconv.Atoi(c.To)
	c.To = strconv.Itoa(to - 1)
	if c.Setting == query.SetCount {
		c.To = strconv.Itoa(to + 1)
	}
	return c, c.To != c.From && (c.Resource == "gpu" || c.Setting == query.SetCount)
}

// The trials behind a suggestion have neither Jobs nor an actuator. This has both.
func TestEachSuggestionLetsItsJobIn(t *testing.T) {
	seen := map[query.Setting]int{}
	for seed := range *scenes {
		sc := newScene(seed)
		s := sc.play(t)
		waiting := slices.DeleteFunc(slices.Clone(sc.jobs), s.runs)
		for _, job := range waiting[max(len(waiting)-2, 0):] {
			e := answerOf[query.Explanation](s, query.AboutExplanation, job)
			fail := func(format string, args ...any) {
				t.Errorf(
					"seed %d, %s: %s\n%s\n%s\n%v",
					seed,
					job,
					fmt.Sprintf(format, args...),
					sc.config,
					strings.Join(sc.statements, "\n"),
					sc.afterwards,
				)
			}
			if len(e.Suggestions) == 0 {
				fail("it is %s, and nothing is suggested", e.Status)
			}
			for _, suggestion := range e.Suggestions {
				again := sc.play(t)
				again.change(e, suggestion.Changes)
				if !again.runs(job) {
					fail("it does not run after: %s", suggestion.Message)
				}
				for _, c := range suggestion.Changes {
					seen[c.Setting]++
				}
				if less, can := smaller(suggestion.Changes[0]); can && len(suggestion.Changes) == 1 {
					again = sc.play(t)
					again.change(e, []query.Change{less})
					if again.runs(job) {
						fail("%s is enough, for: %s", less.To, suggestion.Message)
					}
				}
			}
		}
	}
	for _, setting := range []query.Setting{
		query.SetActive, query.ResumeLocalQueue, query.ResumeQueue, query.SetNominalQuota, query.SetBorrowingLimit,
		query.SetPriority, query.SetCount, query.AddToleration, query.SetWithinQueue, query.SetReclaim,
	} {
		if seen[setting] == 0 {
			t.Errorf("no scene had %s suggested", setting)
		}
	}
}

func TestJobsStartWhenEstimated(t *testing.T) {
	// Stops and starts take the stage some milliseconds, and an estimate none.
	const slack = 5 * time.Second
	estimates := 0
	for seed := range *scenes {
		sc := newScene(seed)
		s := sc.play(t)
		for _, job := range slices.DeleteFunc(slices.Clone(sc.jobs), s.runs) {
			if at := answerOf[query.Explanation](s, query.AboutExplanation, job).EstimatedStart; at != 0 {
				estimates++
				s.stage.Pass(at.Std().Sub(s.stage.Now()) - slack)
				early := s.runs(job)
				s.stage.Pass(2 * slack)
				if early || !s.runs(job) {
					t.Errorf("seed %d: %s was to start at %s; it ran before: %t, and after: %t", seed, job, at.Std(), early, s.runs(job))
				}
				break
			}
		}
	}
	if estimates == 0 {
		t.Error("no scene had an estimate")
	}
}
