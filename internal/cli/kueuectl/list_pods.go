package kueuectl

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/kubernetes/scheme"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/cli/inspect"
)

// podChoice picks a job's pods: the server by the selector, then keep.
type podChoice struct {
	selector string
	keep     func(metav1.Object) bool
}

func bySelector(selector string) podChoice {
	return podChoice{selector, func(metav1.Object) bool { return true }}
}

const rayClusterLabel = "ray.io/cluster"

func (s *Session) podsOf(ctx context.Context, job *object) (podChoice, error) {
	kind := job.GroupVersionKind().GroupKind()
	if label := inspect.NameLabel(events.Kind(kind.String())); label != "" {
		return bySelector(label + "=" + job.GetName()), nil
	}
	switch kind.Group {
	case "":
		if kind.Kind == Pod.Kind {
			return podChoice{keep: func(pod metav1.Object) bool {
				return pod.GetUID() == job.GetUID() || (groupOf(job) != "" && groupOf(pod) == groupOf(job))
			}}, nil
		}
	case "apps":
		fields, err := fieldsOf[struct {
			Spec struct {
				Selector *metav1.LabelSelector `json:"selector"`
			} `json:"spec"`
		}](job)
		if err != nil || fields.Spec.Selector == nil {
			break
		}
		selector, err := metav1.LabelSelectorAsSelector(fields.Spec.Selector)
		if err != nil {
			return podChoice{}, err
		}
		return bySelector(selector.String()), nil
	case "kubeflow.org":
		operator := strings.ToLower(kind.Kind) + "-controller"
		if kind.Kind == "MPIJob" {
			operator = "mpi-operator"
		}
		return bySelector("training.kubeflow.org/job-name=" + job.GetName() + ",training.kubeflow.org/operator-name=" + operator), nil
	case "ray.io":
		ofJob, _, _ := unstructured.NestedString(job.Object, "status", "rayClusterName")
		ofService, _, _ := unstructured.NestedString(job.Object, "status", "activeServiceStatus", "rayClusterName")
		if cluster := cmp.Or(ofJob, ofService); cluster != "" {
			return bySelector(rayClusterLabel + "=" + cluster), nil
		}
	}
	// Whatever the kind, a start writes the Workload's name into the pod templates.
	workloads := map[string]bool{}
	err := s.eachWorkloadOf(ctx, job, metav1.ListOptions{}, func(o *object) error {
		workloads[o.GetName()] = true
		return nil
	})
	return podChoice{keep: func(pod metav1.Object) bool {
		return workloads[pod.GetAnnotations()[api.WorkloadAnnotation]] || workloads[groupOf(pod)]
	}}, err
}

func groupOf(pod metav1.Object) string {
	return cmp.Or(pod.GetAnnotations()[api.GroupNameKey], pod.GetLabels()[api.GroupNameKey])
}

func (s *Session) pods(ctx context.Context, f Filter, l *listing) error {
	if f.For == "" {
		return errors.New("say whose pods to list, with --for TYPE/NAME")
	}
	jobs, err := s.named(ctx, f)
	if err != nil {
		return err
	}
	for _, job := range jobs {
		choice, err := s.podsOf(ctx, &job)
		if err != nil {
			return err
		}
		opts := f.options()
		opts.LabelSelector = both(opts.LabelSelector, choice.selector)
		if l.encoder == nil {
			err = s.podRows(ctx, job.GetNamespace(), opts, choice, l)
		} else {
			err = s.each(ctx, Pod, job.GetNamespace(), opts, func(o *object) error {
				if choice.keep(o) {
					l.add(row{}, o)
				}
				return nil
			})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// podRows has the server make the table, which is then that of kubectl get pods.
func (s *Session) podRows(ctx context.Context, namespace string, opts metav1.ListOptions, choice podChoice, l *listing) error {
	core, err := corev1client.NewForConfig(s.config)
	if err != nil {
		return err
	}
	if opts.Limit, err = pageSize(); err != nil {
		return err
	}
	for {
		result := core.RESTClient().Get().Namespace(namespace).Resource("pods").VersionedParams(&opts, scheme.ParameterCodec).
			SetHeader("Accept", "application/json;as=Table;v=v1;g=meta.k8s.io").Do(ctx)
		if err := result.Error(); err != nil {
			return failure(err)
		}
		var table metav1.Table
		data, _ := result.Raw() // its error is the same
		if err := json.Unmarshal(data, &table); err != nil {
			return fmt.Errorf("cannot read the table of pods: %w", err)
		}
		if err := l.addTable(table, choice); err != nil {
			return err
		}
		opts.Continue = table.Continue
		if opts.Continue == "" {
			return nil
		}
	}
}

func (l *listing) addTable(table metav1.Table, choice podChoice) error {
	var shown []int
	l.header = nil
	for i, column := range table.ColumnDefinitions {
		if column.Priority == 0 || l.wide() {
			shown, l.header = append(shown, i), append(l.header, strings.ToUpper(column.Name))
		}
	}
	for _, from := range table.Rows {
		var pod metav1.PartialObjectMetadata
		if err := json.Unmarshal(from.Object.Raw, &pod); err != nil || len(from.Cells) != len(table.ColumnDefinitions) {
			return errors.New("cannot read the table of pods; try -o yaml")
		}
		if !choice.keep(&pod) {
			continue
		}
		r := row{namespace: pod.Namespace, name: pod.Name, version: pod.ResourceVersion}
		for _, i := range shown {
			r.cells = append(r.cells, fmt.Sprint(from.Cells[i]))
		}
		l.rows = append(l.rows, r)
	}
	return nil
}
