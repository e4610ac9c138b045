package deploy

import (
	"cmp"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/docket-queue/docket/internal/kube/install"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/test/e2e/story"
)

// publishEndpoints stands in for their controller: an APIService is unavailable
// without any. Nothing dials the address, as the API server calls the Service's
// own, through the test's proxy.
func (c *cluster) publishEndpoints() {
	service := &corev1.Service{}
	if err := c.Client.Get(c.Context(), client.ObjectKey{Namespace: c.home, Name: "docket-webhook"}, service); err != nil {
		c.Must(client.IgnoreNotFound(err)) // an observer has none
		return
	}
	c.Must(client.IgnoreAlreadyExists(c.Client.Create(c.Context(), &discoveryv1.EndpointSlice{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: c.home,
			Name:      service.Name,
			Labels:    map[string]string{discoveryv1.LabelServiceName: service.Name},
		},
		AddressType: discoveryv1.AddressTypeIPv4,
		Ports:       []discoveryv1.EndpointPort{{Name: &service.Spec.Ports[0].Name, Port: new(int32(9443))}},
		Endpoints: []discoveryv1.Endpoint{
			{Addresses: []string{"192.0.2.1"}, Conditions: discoveryv1.EndpointConditions{Ready: new(true)}},
		},
	})))
}

func (c *cluster) apiServices() (ours int) {
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(install.APIServiceResource.GroupVersion().WithKind("APIServiceList"))
	c.Must(c.Client.List(c.Context(), list))
	for _, o := range list.Items {
		if install.OwnsAPIService(&o) {
			ours++
		}
	}
	return ours
}

// answers waits until a GET gives the words, in its body or in its refusal.
func answers(s *story.Story, core kubernetes.Interface, uri string, words ...string) {
	s.Helper()
	s.Eventually(uri+" is answered", func() error {
		body, err := core.Discovery().RESTClient().Get().RequestURI(uri).DoRaw(s.Context())
		return story.Contains(fmt.Sprint(string(body), err), words...)
	})
}

// checkQuestions asks as the two users of checkBatchRoles, and as one with no role.
func (c *cluster) checkQuestions() {
	rules := get[rbacv1.ClusterRole](c.Story, "", "docket-query").Rules
	c.Must(cmp.Or(
		story.Equal("the number of APIServices", c.apiServices(), 3),
		story.Want(
			equality.Semantic.DeepEqual(rules, install.QueryRules()),
			"the chart's rules are %v, not %v",
			rules,
			install.QueryRules(),
		),
	))
	as := func(user string) kubernetes.Interface {
		config := rest.CopyConfig(c.plane.Config)
		config.Impersonate.UserName = user
		return must(kubernetes.NewForConfig(config))
	}
	pending := "/apis/visibility.kueue.x-k8s.io/v1beta2/clusterqueues/" + c.Global("q") + "/pendingworkloads"
	answers(c.Story, as("user"), query.Path+"explanation?kind=job&name=second&namespace="+c.Namespace, `"name":"second"`, `"status"`)
	answers(c.Story, as("user"), query.Path+"log?watch=true", "forbidden")
	answers(c.Story, as("admin"), query.Path+"log?watch=true", "\x89DKT", "<nil>")
	answers(c.Story, as("admin"), pending, "PendingWorkloadsSummary")
	answers(c.Story, as("stranger"), query.Path+"queues", "stranger may not read Workloads")
	c.expectRights(
		"system:serviceaccount:kueue-system:docket-ingest",
		false,
		"create clusterrolebindings rbac.authorization.k8s.io",
		"update apiservices apiregistration.k8s.io v1.apps",
		"get configmaps core docket-config",
	)
}

func (e *engine) seesSecondWait() {
	answers(
		e.Story,
		e.core,
		"/apis/visibility.kueue.x-k8s.io/v1beta2/namespaces/default/localqueues/demo/pendingworkloads",
		`"name":"second"`,
	)
}
