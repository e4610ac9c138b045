package story

import (
	"context"
	"errors"
	"os"
	"sync"

	"k8s.io/apimachinery/pkg/runtime"
	clientscheme "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/docket-queue/docket/internal/api/v1alpha1"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/kube/localcluster"
)

const (
	// lentClusters serve the stories that run alone, one after another. Each
	// costs as much processor time to start as several stories do to run. On two
	// cores, more would finish no sooner, and would make large requests time out.
	lentClusters = 2
	// sharedSlots is how many stories use the shared cluster at a time.
	sharedSlots = 8

	sharedConfig = "integrations: {frameworks: [batch/job, pod, statefulset]}\n"
)

type cluster struct {
	*localcluster.ControlPlane
	client client.WithWatch
	// webhookAddr serves each Docket in turn, so that only the first has to
	// write the CRDs.
	webhookAddr string
	// controllers starts them once, and reports whether there are any. Call it
	// after the first installation.
	controllers func() (bool, error)
	stop        func() error
}

var started struct {
	sync.Mutex
	stops []func() error
}

func atExit(stop func() error) {
	started.Lock()
	defer started.Unlock()
	started.stops = append(started.stops, stop)
}

func stopClusters() (err error) {
	for _, stop := range started.stops {
		err = errors.Join(err, stop())
	}
	return err
}

var scheme = sync.OnceValues(func() (*runtime.Scheme, error) {
	s := runtime.NewScheme()
	return s, errors.Join(clientscheme.AddToScheme(s), v1beta2.AddToScheme(s), v1alpha1.AddToScheme(s))
})

func startCluster(progress bool) (*cluster, error) {
	var opts localcluster.Options
	if progress {
		opts.Progress = os.Stderr
	}
	plane, err := localcluster.Start(context.Background(), opts)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	c := &cluster{ControlPlane: plane, webhookAddr: Address()}
	c.controllers = sync.OnceValues(func() (bool, error) { return plane.StartControllers(ctx) })
	c.stop = func() error {
		cancel()
		return plane.Stop()
	}
	atExit(c.stop)
	go plane.RunNodes(ctx)
	types, err := scheme()
	if err == nil {
		c.client, err = client.NewWithWatch(plane.Config, client.Options{Scheme: types})
	}
	return c, err
}

// lent holds the clusters that no story has. Nil is one yet to be started.
var lent = func() chan *cluster {
	clusters := make(chan *cluster, lentClusters)
	for range lentClusters {
		clusters <- nil
	}
	return clusters
}()

var seats = make(chan struct{}, sharedSlots)

type installation struct {
	cluster *cluster
	docket  *Docket
	// operators are what a Prepare has started.
	operators []*Process
}

var shared = sync.OnceValues(func() (installation, error) { return install(sharedConfig) })

// Prepare adds CRDs and operators to a new cluster, with their files in dir. It
// returns the processes that it has started, also with an error.
type Prepare func(kubeconfig, dir string) ([]*Process, error)

// installWith is install, followed by prepare. The garbage collector starts after that, so it knows the new kinds.
func installWith(config string, prepare Prepare) (installation, error) {
	in, err := install(config)
	if err != nil {
		return in, err
	}
	dir, err := os.MkdirTemp(scratch, "operators-")
	if err != nil {
		return in, err
	}
	in.operators, err = prepare(in.cluster.Kubeconfig, dir)
	atExit(func() error {
		for _, p := range in.operators {
			p.Kill()
		}
		return nil
	})
	return in, err
}

// install starts a cluster and a Docket for the rest of the run. That is split,
// since only then can its log be verified while it runs.
func install(config string) (in installation, err error) {
	dir, err := os.MkdirTemp(scratch, "docket-")
	if err != nil {
		return in, err
	}
	if in.cluster, err = startCluster(true); err != nil {
		return in, err
	}
	if in.docket, err = newDocket(in.cluster, dir, Options{Split: true, Config: config}); err != nil {
		return in, err
	}
	atExit(func() error {
		in.docket.Kill()
		return nil
	})
	return in, in.docket.Start()
}
