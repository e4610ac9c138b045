package e2e

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/test/e2e/story"
)

// reportRows returns the rows of a story's queue "q" as CSV has them, by their first column.
func reportRows(s *story.Story, user string, args ...string) (map[string]map[string]string, error) {
	args = append([]string{"report", "--clusterqueue", s.Global("q"), "-o", "csv", "--kubeconfig", s.Kubeconfig(), "--as", user}, args...)
	result := story.Run(s.T, "docket", args...)
	lines, err := csv.NewReader(strings.NewReader(result.Stdout)).ReadAll()
	if err != nil || len(lines) == 0 {
		return nil, errors.Join(err, errors.New(result.Stderr))
	}
	rows := map[string]map[string]string{}
	for _, line := range lines[1:] {
		rows[line[0]] = map[string]string{}
		for i, column := range lines[0] {
			rows[line[0]][column] = line[i]
		}
	}
	return rows, nil
}

func hasHours(row map[string]string, jobs, waiting string) error {
	hours, _ := strconv.ParseFloat(row["hours"], 64)
	return story.Want(hours > 0 && row["jobs"] == jobs && row["waiting"] == waiting, "the row is %v", row)
}

func TestAReportShowsOnlyReadableNamespaces(t *testing.T) {
	s := story.Alone(t, story.Options{Config: "integrations: {labelKeysToCopy: [project]}\n"})
	s.Queue("q", 2)
	neighbour := *s
	neighbour.Namespace = "classified"
	s.Create(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: neighbour.Namespace}},
		&v1beta2.LocalQueue{ObjectMeta: neighbour.Meta("q"), Spec: v1beta2.LocalQueueSpec{ClusterQueue: s.Global("q")}})
	s.Submit("mine", "q", 1, story.Label("project", "open"))
	theirs := neighbour.Submit("theirs", "q", 1, story.Label("project", "classified"))
	s.Runs("mine")
	neighbour.Runs("theirs")
	s.Submit("next", "q", 1, story.Label("project", "open"))
	s.Waits("next")
	user := tenant(s)

	check := func() error {
		all, err1 := reportRows(s, "", "--by", "label:project", "--since", "1h")
		own, err2 := reportRows(s, user, "--by", "label:project")
		return cmp.Or(err1, err2, hasHours(all["open"], "1", "1"), hasHours(all["classified"], "1", "0"), hasHours(own["open"], "1", "1"),
			story.Want(len(own) == 1 && own["open"]["borrowed_hours"] == "", "the tenant reads %v", own))
	}
	s.Eventually("the report has both projects, and the tenant's has one", check)
	_, err := reportRows(s, user, "-n", neighbour.Namespace)
	s.Must(story.Want(err != nil && strings.Contains(err.Error(), "may not"), "asking about the neighbour gave %v", err))

	var total query.Report
	text, err := getAs(s, user, query.Path+"report")
	s.Must(cmp.Or(err, json.Unmarshal([]byte(text), &total)))
	s.Must(story.Want(len(total.Rows) == 1 && total.Rows[0].Jobs == 1, "the total is %s", text))
	text, err = getAs(s, user, query.Path+"report?by=namespace&format=csv")
	s.Must(cmp.Or(err, story.Contains(text, "namespace,resource,hours,", "\n"+s.Namespace+",cpu,")))
	table := story.Run(t, "docket", "report", "--since", "30d", "--time-zone", "Asia/Kolkata", "--kubeconfig", s.Kubeconfig())
	t.Log(table.Stdout)
	s.Must(story.Contains(table.Stdout, "(Asia/Kolkata)", s.Global("q"), "later than was asked for"))

	s.Docket.Kill()
	s.Must(s.Docket.Start())
	s.Eventually("the totals have outlasted a crash", check)
	s.Delete(theirs, metav1.DeletePropagationBackground)
	s.Runs("next")
}

func TestTheManagersReportCoversAllWorkers(t *testing.T) {
	f := story.SharedFleet(t)
	f.Connect(1)
	f.Queue("q", 2, f.Checked(story.DispatchCheck))
	for name, w := range map[string]*story.Worker{"east": f.East, "west": f.West} {
		f.Steer(w)
		f.Submit(name, "q", 1)
		f.SucceedOn(w, name)
	}
	f.Eventually("the manager has counted both jobs", func() error {
		rows, err := reportRows(f.Story, "", "--by", "namespace")
		return cmp.Or(err, hasHours(rows[f.Namespace], "2", "0"))
	})
}
