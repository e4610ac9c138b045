package apiwrite

import "github.com/docket-queue/docket/events"

// KindChildCluster is RayClusters as RayJobs and RayServices read them, whether or not they are queued themselves.
const KindChildCluster events.Kind = "ChildRayCluster"

// ForSizes is the purpose of copying their counts to their parent.
const ForSizes Purpose = "sizes"

// ForChildGates is the purpose of putting the elastic gate back on their templates.
const ForChildGates Purpose = "child-gates"
