package jobs

// StopAtAnnotation is the time at which a preemption will stop a job and its pods, which all bear it, in RFC 3339.
const StopAtAnnotation = "docket-queue.github.io/stop-at"

// OriginStopAtAnnotation is beside it on a MultiKueue worker, and is the time that the manager has given.
// With it, the manager and a Docket on the worker each leave the other's notice alone.
const OriginStopAtAnnotation = "docket-queue.github.io/origin-stop-at"
