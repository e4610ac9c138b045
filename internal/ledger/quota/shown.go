package quota

// ShownUnit returns the unit in which a resource's hours are shown, and how many of the log's units make one.
// The name is empty for cores and whole units.
func ShownUnit(resource string) (name string, size float64) {
	if InBytes(resource) {
		return "GiB", 1 << 30
	}
	return "", 1 / Units(resource, 1)
}
