package podgroup

import "github.com/docket-queue/docket/internal/api"

// User returns whoever created the pod group's parent, or else its Lead.
func (c *Snapshot) User() string {
	if c.Parent != nil {
		return c.Parent.Annotations[api.UserAnnotation]
	}
	return c.Lead.User
}

// Serves reports whether the pod group has no end.
func (c *Snapshot) Serves() bool { return c.FromParent() || c.Lead.Serving || c.Lead.OfDeployment }
