// Package synthetic generates the large clusters that benchmarks measure. Each has three zones.
//
// The cluster of Objects and Snapshot has thirty pods on each node, in ReplicaSets of ten. A sixth of
// the ReplicaSets have required anti-affinity, a sixth preferred anti-affinity, and a sixth a soft spread
// over zones. The pods of any one zone fit in the other two.
//
// Shapes has clusters that are awkward for a simulator, each in one way.
package synthetic

import (
	"crypto/sha256"
	"fmt"
	"iter"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/foredrain/foredrain/internal/cluster"
)

const (
	// PodsPerNode is the number of pods on every node.
	PodsPerNode = 30
	// Zone is the first of the three zones. It has a third of the nodes.
	Zone = "a"

	replicas   = 10
	namespaces = 30
)

var created = metav1.NewTime(time.Date(2026, 1, 5, 9, 0, 0, 0, time.UTC))

// NodeName returns the name of a node, counting from 0.
func NodeName(i int) string { return fmt.Sprintf("node-%04d", i) }

func zoneOf(node int) string { return fmt.Sprintf("%c", 'a'+node%3) }

// Objects yields the objects of a cluster, which must have at least ten nodes. They
// have all the fields that an API server would return, except managedFields.
func Objects(nodes int) iter.Seq[cluster.APIObject] {
	return func(yield func(cluster.APIObject) bool) {
		g := &generator{nodes: nodes, yield: yield}
		for i := range namespaces {
			g.emit(cluster.KindNamespace, namespace(i))
		}
		for i := 0; i < nodes && !g.stopped; i++ {
			g.emit(cluster.KindNode, node(i))
		}
		for i := 0; i < nodes*PodsPerNode/replicas && !g.stopped; i++ {
			set := replicaSet(i)
			g.emit(cluster.KindReplicaSet, set)
			for serial := i * replicas; serial < (i+1)*replicas; serial++ {
				g.emit(cluster.KindPod, pod(set, serial, serial%nodes))
			}
		}
	}
}

// generator hands a cluster's objects to an iterator's caller.
type generator struct {
	nodes   int
	yield   func(cluster.APIObject) bool
	stopped bool
}

func (g *generator) emit(kind cluster.Kind, object cluster.APIObject) {
	object.GetObjectKind().SetGroupVersionKind(kind.GroupVersionKind())
	g.stopped = g.stopped || !g.yield(object)
}

// Snapshot returns the same cluster as a snapshot.
func Snapshot(nodes int) *cluster.Snapshot { return snapshotOf(Objects(nodes)) }

func snapshotOf(objects iter.Seq[cluster.APIObject]) *cluster.Snapshot {
	draft := cluster.Empty().Edit()
	draft.Origin = cluster.Origin{Name: "synthetic", Version: "v1.34.3", At: created.Time}
	for object := range objects {
		compact, _ := cluster.Compact(object)
		draft.Put(compact)
	}
	return draft.Freeze()
}

func objectMeta(namespace, name string, labels map[string]string) metav1.ObjectMeta {
	id := digest(namespace + "/" + name)
	uid := types.UID(id[:8] + "-" + id[8:12] + "-" + id[12:16] + "-" + id[16:20] + "-" + id[20:32])
	return metav1.ObjectMeta{Namespace: namespace, Name: name, UID: uid, Labels: labels, CreationTimestamp: created}
}

func digest(seed string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(seed))) }
