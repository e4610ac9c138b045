// Package config reads Kueue's Configuration file, v1beta2 or v1beta1.
//
// Parse knows every field and feature gate of Kueue v0.19 and v0.20, and refuses
// all others. Docket doesn't act on all of them, so whoever calls Parse must
// show the user what Unhonoured returns. The package does no I/O.
package config

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Configuration has the shape of v1beta2, with defaults filled in. A section
// is a pointer only where its absence has a meaning.
type Configuration struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`

	Namespace                  string `json:"namespace"`
	ManageJobsWithoutQueueName bool   `json:"manageJobsWithoutQueueName"`
	// ManagedJobsNamespaceSelector is never nil.
	ManagedJobsNamespaceSelector *metav1.LabelSelector `json:"managedJobsNamespaceSelector"`
	Integrations                 Integrations          `json:"integrations"`
	Resources                    Resources             `json:"resources"`
	// WaitForPodsReady, FairSharing and AdmissionFairSharing are nil when off.
	WaitForPodsReady        *WaitForPodsReady       `json:"waitForPodsReady"`
	FairSharing             *FairSharing            `json:"fairSharing"`
	AdmissionFairSharing    *AdmissionFairSharing   `json:"admissionFairSharing"`
	ObjectRetentionPolicies ObjectRetentionPolicies `json:"objectRetentionPolicies"`
	MultiKueue              MultiKueue              `json:"multiKueue"`
	// FeatureGates holds only the gates that the file names; ask Gate instead.
	FeatureGates map[string]bool `json:"featureGates"`

	Webhook                Webhook                `json:"webhook"`
	InternalCertManagement InternalCertManagement `json:"internalCertManagement"`
	TLS                    TLS                    `json:"tls"`
	Health                 Health                 `json:"health"`
	Metrics                Metrics                `json:"metrics"`
	LeaderElection         LeaderElection         `json:"leaderElection"`
	// ClientConnection is nil unless the file sets it.
	ClientConnection *ClientConnection `json:"clientConnection"`
	Controller       Controller        `json:"controller"`
	VisibilityServer VisibilityServer  `json:"visibilityServer"`
	PprofBindAddress string            `json:"pprofBindAddress"`

	// written holds the path of every field that the file itself sets.
	written map[string]bool
}

// Integrations says which kinds of job are queued.
type Integrations struct {
	Frameworks         []string `json:"frameworks"`
	ExternalFrameworks []string `json:"externalFrameworks"`
	LabelKeysToCopy    []string `json:"labelKeysToCopy"`
	// CustomKinds is Docket's own: Kueue does not know it.
	CustomKinds []KindDescription `json:"customKinds,omitempty"`
	// UserLabel is Docket's own too. It names the user of work that a controller creates.
	UserLabel string `json:"userLabel,omitempty"`
}

// Resources says how pod requests become quota.
type Resources struct {
	ExcludeResourcePrefixes []string                 `json:"excludeResourcePrefixes"`
	QuotaCheckStrategy      QuotaCheckStrategy       `json:"quotaCheckStrategy"`
	Transformations         []ResourceTransformation `json:"transformations"`
	DeviceClassMappings     []DeviceClassMapping     `json:"deviceClassMappings"`
}

// QuotaCheckStrategy says what becomes of a resource that no quota covers.
type QuotaCheckStrategy string

// The quota check strategies.
const (
	BlockUndeclared  QuotaCheckStrategy = "BlockUndeclared"
	IgnoreUndeclared QuotaCheckStrategy = "IgnoreUndeclared"
)

// ResourceTransformation charges Outputs for each unit of Input.
type ResourceTransformation struct {
	Input      corev1.ResourceName    `json:"input"`
	Strategy   TransformationStrategy `json:"strategy"`
	MultiplyBy corev1.ResourceName    `json:"multiplyBy"`
	Outputs    corev1.ResourceList    `json:"outputs"`
}

// TransformationStrategy says whether a transformed input is still charged.
type TransformationStrategy string

// The transformation strategies.
const (
	Retain  TransformationStrategy = "Retain"
	Replace TransformationStrategy = "Replace"
)

// DeviceClassMapping charges DRA device classes to one resource name.
type DeviceClassMapping struct {
	Name             corev1.ResourceName   `json:"name"`
	DeviceClassNames []corev1.ResourceName `json:"deviceClassNames"`
	Sources          []DeviceClassSource   `json:"sources"`
}

// DeviceClassSource names either a counter or a capacity to charge.
type DeviceClassSource struct {
	Counter  *DeviceAmount `json:"counter"`
	Capacity *DeviceAmount `json:"capacity"`
}

// DeviceAmount is a counter or capacity of a driver's devices.
type DeviceAmount struct {
	Name           string         `json:"name"`
	Driver         string         `json:"driver"`
	DeviceSelector DeviceSelector `json:"deviceSelector"`
}

// DeviceSelector picks devices by a CEL expression.
type DeviceSelector struct {
	CEL struct {
		Expression string `json:"expression"`
	} `json:"cel"`
}

// WaitForPodsReady evicts admitted work whose pods don't get ready.
type WaitForPodsReady struct {
	Timeout metav1.Duration `json:"timeout"`
	// RecoveryTimeout is off when zero.
	RecoveryTimeout   metav1.Duration   `json:"recoveryTimeout"`
	BlockAdmission    bool              `json:"blockAdmission"`
	RequeuingStrategy RequeuingStrategy `json:"requeuingStrategy"`
	// These two belong to gates that Docket does not honour.
	UnscheduledTimeout   metav1.Duration `json:"unscheduledTimeout,omitzero"`
	MaxTimeoutOnWorkload metav1.Duration `json:"maxTimeoutOnWorkload,omitzero"`
}

// RequeuingStrategy says how work that timed out queues again.
type RequeuingStrategy struct {
	// Timestamp is Eviction or Creation.
	Timestamp string `json:"timestamp"`
	// BackoffLimitCount is nil when there is no limit.
	BackoffLimitCount  *int32 `json:"backoffLimitCount"`
	BackoffBaseSeconds int32  `json:"backoffBaseSeconds"`
	BackoffMaxSeconds  int32  `json:"backoffMaxSeconds"`
}

// FairSharing preempts by share within a cohort.
type FairSharing struct {
	PreemptionStrategies []PreemptionStrategy `json:"preemptionStrategies"`
}

// PreemptionStrategy is a test that a preemptor's share must pass.
type PreemptionStrategy string

// The preemption strategies.
const (
	LessThanOrEqualToFinalShare PreemptionStrategy = "LessThanOrEqualToFinalShare"
	LessThanInitialShare        PreemptionStrategy = "LessThanInitialShare"
)

// AdmissionFairSharing orders LocalQueues by their past usage.
type AdmissionFairSharing struct {
	UsageHalfLifeTime     metav1.Duration                 `json:"usageHalfLifeTime"`
	UsageSamplingInterval metav1.Duration                 `json:"usageSamplingInterval"`
	ResourceWeights       map[corev1.ResourceName]float64 `json:"resourceWeights"`
}

// ObjectRetentionPolicies says when objects that are done get deleted.
type ObjectRetentionPolicies struct {
	Workloads WorkloadRetention `json:"workloads"`
}

// WorkloadRetention holds delays before deletion; nil means never.
type WorkloadRetention struct {
	AfterFinished           *metav1.Duration `json:"afterFinished"`
	AfterDeactivatedByKueue *metav1.Duration `json:"afterDeactivatedByKueue"`
}

// MultiKueue tunes dispatch to worker clusters.
type MultiKueue struct {
	GCInterval                  metav1.Duration `json:"gcInterval"`
	Origin                      string          `json:"origin"`
	WorkerLostTimeout           metav1.Duration `json:"workerLostTimeout"`
	DispatcherName              string          `json:"dispatcherName"`
	IncrementalDispatcherConfig struct {
		StepSize int32 `json:"stepSize"`
	} `json:"incrementalDispatcherConfig"`
	ExternalFrameworks []struct {
		Name string `json:"name"`
	} `json:"externalFrameworks"`
	ClusterProfile ClusterProfile `json:"clusterProfile"`
}

// ClusterProfile lists ways to get credentials for worker clusters.
type ClusterProfile struct {
	AccessProviders      []AccessProvider `json:"accessProviders"`
	CredentialsProviders []AccessProvider `json:"credentialsProviders"`
}

// AccessProvider is a named credential plugin.
type AccessProvider struct {
	Name       string     `json:"name"`
	ExecConfig ExecConfig `json:"execConfig"`
}

// ExecConfig is the exec section of a kubeconfig. It may hold secrets.
type ExecConfig struct {
	Command string   `json:"command"`
	Args    []string `json:"args"`
	Env     []struct {
		Name  string `json:"name"`
		Value string `json:"value"`
	} `json:"env"`
	APIVersion         string `json:"apiVersion"`
	InstallHint        string `json:"installHint"`
	ProvideClusterInfo bool   `json:"provideClusterInfo"`
	InteractiveMode    string `json:"interactiveMode"`
}

// Webhook says where the webhooks listen.
type Webhook struct {
	Host    string `json:"host"`
	Port    int    `json:"port"`
	CertDir string `json:"certDir"`
}

// InternalCertManagement says whether the webhooks' certificates are self-made.
type InternalCertManagement struct {
	Enable             bool   `json:"enable"`
	WebhookServiceName string `json:"webhookServiceName"`
	WebhookSecretName  string `json:"webhookSecretName"`
}

// TLS restricts the TLS servers, by name. TLSOptions gives the IDs.
type TLS struct {
	MinVersion       string   `json:"minVersion"`
	CipherSuites     []string `json:"cipherSuites"`
	CurvePreferences []int32  `json:"curvePreferences"`
}

// Health says where the probes are served.
type Health struct {
	HealthProbeBindAddress string `json:"healthProbeBindAddress"`
	ReadinessEndpointName  string `json:"readinessEndpointName"`
	LivenessEndpointName   string `json:"livenessEndpointName"`
}

// Metrics says which metrics are served, and where.
type Metrics struct {
	BindAddress                 string             `json:"bindAddress"`
	EnableClusterQueueResources bool               `json:"enableClusterQueueResources"`
	LocalQueueMetrics           *LocalQueueMetrics `json:"localQueueMetrics"`
	CustomLabels                []CustomLabel      `json:"customLabels"`
}

// LocalQueueMetrics selects the LocalQueues that get metrics of their own.
type LocalQueueMetrics struct {
	Enable             bool                  `json:"enable"`
	LocalQueueSelector *metav1.LabelSelector `json:"localQueueSelector"`
}

// CustomLabel copies an object's label or annotation to its metrics.
type CustomLabel struct {
	Name                string   `json:"name"`
	SourceLabelKey      string   `json:"sourceLabelKey"`
	SourceAnnotationKey string   `json:"sourceAnnotationKey"`
	SourceKind          string   `json:"sourceKind"`
	TrackedValues       []string `json:"trackedValues"`
}

// LeaderElection describes Kueue's lease.
type LeaderElection struct {
	LeaderElect  bool   `json:"leaderElect"`
	ResourceName string `json:"resourceName"`
	// ResourceNamespace defaults to the configuration's Namespace.
	ResourceNamespace string          `json:"resourceNamespace"`
	ResourceLock      string          `json:"resourceLock"`
	LeaseDuration     metav1.Duration `json:"leaseDuration"`
	RenewDeadline     metav1.Duration `json:"renewDeadline"`
	RetryPeriod       metav1.Duration `json:"retryPeriod"`
}

// ClientConnection limits requests to the API server. A negative QPS lifts the limit.
type ClientConnection struct {
	QPS   float32 `json:"qps"`
	Burst int32   `json:"burst"`
}

// Controller tunes Kueue's reconcilers.
type Controller struct {
	GroupKindConcurrency map[string]int `json:"groupKindConcurrency"`
	CacheSyncTimeout     time.Duration  `json:"cacheSyncTimeout"`
}

// VisibilityServer says where the visibility API listens.
type VisibilityServer struct {
	BindAddress string `json:"bindAddress"`
	BindPort    int32  `json:"bindPort"`
}
