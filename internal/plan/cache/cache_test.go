package cache

import "testing"

func TestTheNewestVersionStands(t *testing.T) {
	ref, uid := numbered(1, 0).Ref(), numbered(1, 0).UID()
	for _, c := range []struct {
		rule string
		do   func(*Cache)
		want uint64 // 0 if the object is gone
	}{
		{"a watch event replaces an older version", func(c *Cache) { c.Watched(numbered(1, 6), false) }, 6},
		{"a reply stands until the watch catches up", func(c *Cache) {
			c.Read(numbered(1, 7))
			c.Watched(numbered(1, 6), false)
		}, 7},
		{"a late reply does not bring back a deleted object", func(c *Cache) {
			c.Watched(numbered(1, 7), true)
			c.Read(numbered(1, 6))
		}, 0},
		{"a late watch event does not bring back one that is known to be gone", func(c *Cache) {
			c.Gone(ref, uid)
			c.Watched(numbered(1, 6), false)
		}, 0},
		{"a list removes what it lacks", func(c *Cache) { c.Listed(ref.Kind, nil, "6") }, 0},
		{"a list keeps a newer reply", func(c *Cache) {
			c.Read(numbered(1, 7))
			c.Listed(ref.Kind, nil, "6")
		}, 7},
		{"the list of a restored cluster replaces newer versions", func(c *Cache) { c.Listed(ref.Kind, []*Object{numbered(1, 2)}, "3") }, 2},
	} {
		objects := New()
		objects.Watched(numbered(1, 5), false)
		c.do(objects)
		var got uint64
		if live := objects.Get(ref); live != nil {
			got = live.Version()
		}
		if got != c.want {
			t.Errorf("%s: the cache has version %d, not %d", c.rule, got, c.want)
		}
	}
}
