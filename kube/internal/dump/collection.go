package dump

import (
	"bytes"
	"cmp"
	"encoding/json"
	"time"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/internal/text"
	"github.com/foredrain/foredrain/kube/internal/decode"
)

// collection gathers objects from any number of files. Their order has no effect.
type collection struct {
	most    limits
	builder *cluster.Builder
	// versions has the resourceVersion of each object in the builder.
	versions      map[cluster.Object]uint64
	readings      map[cluster.Key]decode.Reading
	latest        time.Time
	serverVersion string
	// repeats counts the objects that came again with the same resourceVersion, and usage with the same time.
	repeats int

	// collected marks the kinds that were evidently asked for.
	collected map[cluster.Kind]bool
	// hasOwnList marks the kinds that came in typed lists.
	hasOwnList map[cluster.Kind]bool
	// failed says what went wrong with collecting a kind.
	failed map[cluster.Kind]cluster.Coverage
	// tableOnly marks the kinds of which some file holds only kubectl's table output.
	tableOnly map[cluster.Kind]bool
	// paged is set by a list that is one page of several.
	paged bool
	// skipped names the files that could not be read, but seem not to matter.
	skipped []string
}

func newCollection(most limits) *collection {
	return &collection{
		most:       most,
		builder:    cluster.Empty().Edit(),
		versions:   map[cluster.Object]uint64{},
		readings:   map[cluster.Key]decode.Reading{},
		collected:  map[cluster.Kind]bool{},
		hasOwnList: map[cluster.Kind]bool{},
		tableOnly:  map[cluster.Kind]bool{},
		failed:     map[cluster.Kind]cluster.Coverage{},
	}
}

func (c *collection) add(it item) error {
	c.latest = later(c.latest, it.latest)
	c.serverVersion = max(c.serverVersion, it.serverVersion)
	if it.reading != nil {
		c.addReading(*it.reading)
	}
	if it.object != nil {
		c.addObject(it.object, it.resourceVersion)
	}
	switch distinct := len(c.versions) + len(c.readings); {
	case distinct > c.most.objects:
		return overLimit("%s objects", text.Number(c.most.objects))
	case c.repeats > freeRepeats+maxRepeats*distinct:
		return overLimit("%d repeats of each object; check that the input has an end", maxRepeats)
	default:
		return nil
	}
}

func (c *collection) addObject(object cluster.Object, resourceVersion uint64) {
	ref := cluster.RefOf(object)
	c.collected[ref.Kind] = true
	if old := c.builder.Get(ref); old != nil {
		order := cmp.Compare(resourceVersion, c.versions[identity(old)])
		if order == 0 {
			c.repeats++
		}
		if order < 0 || (order == 0 && !supersedes(object, old)) {
			return
		}
		delete(c.versions, identity(old))
	}
	c.builder.Put(object)
	c.versions[identity(object)] = resourceVersion
}

// identity returns a pointer that stays the same while an object is in a builder. A Node does not:
// the builder replaces it whenever its pods change.
func identity(object cluster.Object) cluster.Object {
	if node, ok := object.(*cluster.Node); ok {
		return node.Node
	}
	return object
}

// supersedes breaks a tie of resource versions, if need be by content, so
// that the order of files does not matter.
func supersedes(next, old cluster.Object) bool {
	if cluster.Same(next, old) {
		return false
	}
	a, b := cluster.ToAPI(next), cluster.ToAPI(old)
	aText, _ := json.Marshal(a) // API objects always encode
	bText, _ := json.Marshal(b)
	return cmp.Or(
		a.GetCreationTimestamp().Compare(b.GetCreationTimestamp().Time),
		cmp.Compare(a.GetGeneration(), b.GetGeneration()),
		bytes.Compare(aText, bText),
	) > 0
}

func (c *collection) addReading(next decode.Reading) {
	old, known := c.readings[next.Key]
	if known && next.At.Equal(old.At) {
		c.repeats++
	}
	order := cmp.Or(
		next.At.Compare(old.At),
		cmp.Compare(next.MilliCPU, old.MilliCPU),
		cmp.Compare(next.Memory, old.Memory),
	)
	if !known || order > 0 {
		c.readings[next.Key] = next
	}
}

// addSnapshot merges a recording's moment. Its objects have no resource versions.
func (c *collection) addSnapshot(snapshot *cluster.Snapshot) {
	for object := range snapshot.Objects() {
		c.addObject(object, 0)
	}
	for kind := range cluster.AllKinds() {
		c.collected[kind] = c.collected[kind] || snapshot.Coverage(kind).Complete()
	}
	c.hasOwnList[cluster.KindNode] = true // its coverage is known, so complete must not guess it
	c.latest = later(c.latest, snapshot.Origin.At)
	c.serverVersion = max(c.serverVersion, snapshot.Origin.Version)
	c.builder.Origin.Assumptions = append(c.builder.Origin.Assumptions, snapshot.Origin.Assumptions...)
	c.builder.Origin.LacksHooks = snapshot.Origin.LacksHooks
	c.builder.Origin.Notes = append(c.builder.Origin.Notes, snapshot.Origin.Notes...)
	if usage := snapshot.Usage; usage != nil {
		for name, sample := range usage.Nodes {
			c.addReading(decode.Reading{Key: cluster.Key{Name: name}, At: usage.At, Sample: sample})
		}
		for key, sample := range usage.Pods {
			c.addReading(decode.Reading{Key: key, At: usage.At, Sample: sample})
		}
	}
}
