package synthetic

import (
	"fmt"
	"iter"
	"math/rand/v2"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/foredrain/foredrain/internal/cluster"
)

// Shape is a way to fill a cluster of any size. Its objects are all in one namespace, and have only
// the fields that a simulation needs, so that loading them does not hide what simulating costs.
type Shape struct {
	Name string
	// cores is the CPU of each node.
	cores        int
	addWorkloads func(*generator)
}

// Shapes returns a plain cluster, and those that are ordinary in production but awkward for a simulator.
func Shapes() []Shape {
	return []Shape{
		{Name: "plain", cores: 16, addWorkloads: plain},
		{Name: "full-with-priorities", cores: shapePodsPerNode, addWorkloads: fullWithPriorities},
		{Name: "many-budgets", cores: 16, addWorkloads: manyBudgets},
		{Name: "many-pending", cores: 16, addWorkloads: manyPending},
		{Name: "one-big-anti-affinity", cores: 16, addWorkloads: oneBigAntiAffinity},
		{Name: "one-big-budget", cores: 16, addWorkloads: oneBigBudget},
		{Name: "one-big-spread", cores: 16, addWorkloads: oneBigSpread},
		{Name: "statefulsets", cores: 16, addWorkloads: statefulSets},
	}
}

// shapePodsPerNode is how many pods a shape's main workloads have on each node.
const shapePodsPerNode = 10

// Objects yields the objects of a cluster of this shape, which must have at least ten nodes.
func (s Shape) Objects(nodes int) iter.Seq[cluster.APIObject] {
	return func(yield func(cluster.APIObject) bool) {
		g := &generator{nodes: nodes, yield: yield}
		g.emit(cluster.KindNamespace, &corev1.Namespace{ObjectMeta: objectMeta("", metav1.NamespaceDefault, nil)})
		g.addPriorityClass("system-cluster-critical", 2_000_000_000)
		for i := range nodes {
			g.emit(cluster.KindNode, poolNode(i, s.cores))
		}
		s.addWorkloads(g)
	}
}

// Snapshot returns the same cluster as a snapshot.
func (s Shape) Snapshot(nodes int) *cluster.Snapshot { return snapshotOf(s.Objects(nodes)) }

// plain has as many Deployments as nodes, each with ten small pods.
func plain(g *generator) {
	for i := range g.nodes {
		g.addDeployment(newWorkload(fmt.Sprint("app-", i), shapePodsPerNode), g.nodesFrom(i*shapePodsPerNode, 1))
	}
}

// fullWithPriorities has no CPU to spare, and pods of ten priorities, so a displaced pod preempts or waits.
func fullWithPriorities(g *generator) {
	classes := make([]*schedulingv1.PriorityClass, 10)
	for i := range classes {
		classes[i] = g.addPriorityClass(fmt.Sprint("p", i), int32(100*i))
	}
	random := rand.New(rand.NewPCG(1, 1))
	for i := range g.nodes {
		w := newWorkload(fmt.Sprint("app-", i), shapePodsPerNode)
		class := classes[random.IntN(len(classes))]
		w.spec.PriorityClassName = class.Name
		w.spec.Priority = &class.Value
		w.requestCPU("1")
		// Pods that are far apart give each node another mix of priorities than its neighbours have.
		g.addDeployment(w, g.nodesFrom(i, g.nodes/shapePodsPerNode))
	}
}

// manyBudgets has its pods in Deployments of two, each with a PDB.
func manyBudgets(g *generator) {
	const size = 2
	for i := range g.nodes * shapePodsPerNode / size {
		w := newWorkload(fmt.Sprint("app-", i), size)
		g.addDeployment(w, g.nodesFrom(i*size, 1))
		g.addPDB(w)
	}
}

// manyPending is plain with as many pods again that are Pending, and would each fit only on an empty node.
func manyPending(g *generator) {
	plain(g)
	for i := range g.nodes {
		w := newWorkload(fmt.Sprint("wait-", i), shapePodsPerNode)
		w.requestCPU("15500m")
		g.addDeployment(w, nil)
	}
}

// oneBigAntiAffinity has one Deployment with preferred anti-affinity on every node,
// and one with required anti-affinity on three fifths of them.
func oneBigAntiAffinity(g *generator) {
	required := newWorkload("app-0", g.nodes*3/5)
	required.spec.Affinity = requiredAntiAffinity(required.selector())
	g.addDeployment(required, g.nodesFrom(0, 1))
	preferred := newWorkload("big", g.nodes*shapePodsPerNode)
	preferred.spec.Affinity = preferredAntiAffinity(preferred.selector())
	g.addDeployment(preferred, g.nodesFrom(0, 1))
}

// oneBigBudget has all its pods under one PDB, which lets one go at a time.
func oneBigBudget(g *generator) {
	w := newWorkload("app-0", g.nodes*shapePodsPerNode)
	g.addDeployment(w, g.nodesFrom(0, 1))
	g.addPDB(w)
}

// oneBigSpread has all its pods in one Deployment, with a hard spread over zones and a soft one over nodes.
func oneBigSpread(g *generator) {
	w := newWorkload("app-0", g.nodes*shapePodsPerNode)
	w.spec.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{
		spread(w.selector(), corev1.LabelTopologyZone, corev1.DoNotSchedule),
		spread(w.selector(), corev1.LabelHostname, corev1.ScheduleAnyway),
	}
	g.addDeployment(w, g.nodesFrom(0, 1))
}

// statefulSets is plain with two StatefulSets for each node. Each has a PDB, and three pods with zonal volumes.
func statefulSets(g *generator) {
	const size = 3
	plain(g)
	g.addStorageDriver()
	for i := range 2 * g.nodes {
		w := newWorkload(fmt.Sprint("db-", i), size)
		g.addStatefulSet(w, g.nodesFrom(i*size, 1))
		g.addPDB(w)
	}
}
