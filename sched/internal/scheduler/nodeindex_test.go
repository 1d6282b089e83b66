package scheduler

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/release"
)

// appSpecs[i] is the spec of the pods with the label app=i. The last ones seldom fit.
var appSpecs = []string{`
containers: [{name: c, image: "a:1", resources: {requests: {cpu: 300m, memory: 1Gi}}}]
topologySpreadConstraints:
- {maxSkew: 3, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: "0"}}}
- {maxSkew: 1, topologyKey: host, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {app: "1"}}}
`, `
containers: [{name: c, image: "b:1", resources: {requests: {cpu: 700m, memory: 300Mi}}}]
affinity:
  podAntiAffinity:
    preferredDuringSchedulingIgnoredDuringExecution:
    - weight: 7
      podAffinityTerm:
        topologyKey: host
        namespaceSelector: {matchLabels: {team: a}}
        labelSelector: {matchLabels: {app: "1"}}
`, `
containers: [{name: c, resources: {requests: {cpu: 100m}}}]
affinity:
  nodeAffinity:
    preferredDuringSchedulingIgnoredDuringExecution:
    - {weight: 5, preference: {matchExpressions: [{key: zone, operator: In, values: ["1"]}]}}
  podAntiAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
    - {topologyKey: host, labelSelector: {matchLabels: {app: "0"}}}
`, `
priority: 10
containers: [{name: c, resources: {requests: {cpu: 7950m, memory: 1Gi}}}]
`, `
priority: 5
containers: [{name: c, resources: {requests: {cpu: 7950m}}, ports: [{hostPort: 80}]}]
topologySpreadConstraints:
- {maxSkew: 1, topologyKey: host, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: "1"}}}
`, `
nodeSelector: {zone: "2"}
containers: [{name: c, resources: {requests: {cpu: 8100m, memory: 15Gi}}}]
`}

// changingCluster is large enough for several chunks of nodes, and for indexes of pod counts.
type changingCluster struct {
	*cluster.Builder
	random    *rand.Rand
	specs     []*cluster.PodSpec
	scheduler *Scheduler
}

const nodeNamesInUse = 150

func newChangingCluster(t *testing.T) *changingCluster {
	t.Helper()
	c := &changingCluster{Builder: cluster.Empty().Edit(), random: rand.New(rand.NewPCG(1, 2))}
	for _, text := range appSpecs {
		var spec corev1.PodSpec
		if err := yaml.UnmarshalStrict([]byte(text), &spec); err != nil {
			t.Fatal(err)
		}
		c.specs = append(c.specs, cluster.NewPodSpec(&spec))
	}
	for range nodeNamesInUse {
		c.Put(c.randomNode())
	}
	c.scheduler = New(&c.Snapshot, release.Detect(&c.Snapshot), nil)
	c.scheduler.updatedCache()
	return c
}

func (c *changingCluster) randomNodeName() string {
	return fmt.Sprint("n", c.random.IntN(nodeNamesInUse))
}

func (c *changingCluster) randomNode() *cluster.Node {
	name := c.randomNodeName()
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"host": name}}}
	node.Labels["zone"] = fmt.Sprint(c.random.IntN(3))
	node.Status.Allocatable = corev1.ResourceList{
		"cpu":    *resource.NewQuantity(4+4*c.random.Int64N(2), resource.DecimalSI),
		"memory": resource.MustParse("16Gi"),
		"pods":   resource.MustParse("12"),
	}
	switch c.random.IntN(12) {
	case 0:
		node.Spec.Unschedulable = true
	case 1:
		node.Spec.Taints = []corev1.Taint{{Key: name, Effect: corev1.TaintEffectNoSchedule}}
	case 2:
		node.Spec.Taints = []corev1.Taint{{Key: "spot", Effect: corev1.TaintEffectPreferNoSchedule}}
	case 3:
		delete(node.Labels, "zone")
	case 4, 5:
		node.Status.Images = []corev1.ContainerImage{{Names: []string{"a:1"}, SizeBytes: 900 << 20}}
	}
	return cluster.NewNode(node)
}

func (c *changingCluster) randomPod(apps int) *cluster.Pod {
	app := c.random.IntN(apps)
	return &cluster.Pod{
		Namespace: fmt.Sprint("ns", c.random.IntN(2)),
		Name:      fmt.Sprint("p", c.random.IntN(800)),
		Labels:    cluster.NewLabels(map[string]string{"app": fmt.Sprint(app)}),
		Spec:      c.specs[app],
	}
}

func (c *changingCluster) change(step int) {
	pod := c.randomPod(3)
	switch {
	case step%40 == 39:
		node := c.randomNode()
		c.Put(node)
		c.scheduler.markStale(node.Name)
	case step%170 == 169:
		name := c.randomNodeName()
		c.Delete(cluster.NewRef(cluster.KindNode, "", name))
		c.scheduler.markStale(name)
	case step%700 == 698:
		c.Put(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: pod.Namespace, Labels: labels.Set{"team": "a"}}})
	case step%9 == 0:
		old, _ := c.Delete(cluster.RefOf(pod)).(*cluster.Pod)
		c.scheduler.podChanged(old, nil)
	default:
		pod.NodeName = c.randomNodeName()
		switch {
		case step%11 == 0:
			pod.Deleted = metav1.Unix(1, 0).Time
		case step%13 == 0:
			pod.Phase = corev1.PodSucceeded
		case step%101 == 0:
			pod.Spec = c.specs[3]
			pod.NodeName, pod.NominatedNode = "", pod.NodeName
		}
		old, _ := c.Put(pod).(*cluster.Pod)
		c.scheduler.podChanged(old, pod)
	}
}

// answers is all that a scheduler says of a pod.
type answers struct {
	Feasible, Best, BestVictims, WaitsFor []string
	Message, Reason                       string
}

func answersByIndex(s *Scheduler, pod *cluster.Pod) (a answers) {
	attempt := s.Try(pod)
	c := attempt.cycle
	a.Feasible, a.Best = attempt.Feasible(), c.cache.namesOf(c.best(attempt.feasible))
	if len(a.Feasible) == 0 {
		a.BestVictims = c.cache.namesOf(c.preempt(ReportedAllowance).best)
		a.Message, a.Reason, a.WaitsFor = attempt.Message(), attempt.Reason(), attempt.waitsFor()
	}
	return a
}

// answersNodeByNode asks every plugin about every node.
func answersNodeByNode(s *Scheduler, pod *cluster.Pod) answers {
	attempt := Attempt{cycle: s.newCycle(pod)}
	c, a := attempt.cycle, answers{Feasible: []string{}, Best: []string{}}
	nodes := slices.Collect(c.cache.nodes(c.cache.present))
	feasible := c.newSet()
	for _, n := range nodes {
		c.rejected = append(c.rejected, alikeNodes{example: n})
		if c.fits(n) {
			feasible.add(n.index)
		}
	}
	results := c.scoreResults(feasible)
	for _, result := range results {
		if result.Score == results[0].Score {
			a.Best = append(a.Best, result.Name)
		}
	}
	if a.Feasible = c.cache.namesOf(feasible); len(a.Feasible) > 0 {
		return a
	}
	a.BestVictims = []string{}
	var top *Candidate
	for _, n := range nodes {
		candidate := c.candidateOn(n, ReportedAllowance)
		if candidate != nil && (top == nil || candidate.rank.beats(top.rank)) {
			top, a.BestVictims = candidate, nil
		}
		if candidate != nil && candidate.rank == top.rank {
			a.BestVictims = append(a.BestVictims, n.Name)
		}
	}
	a.Message, a.Reason, a.WaitsFor = attempt.Message(), attempt.Reason(), attempt.waitsFor()
	return a
}

func checkPodCounts(t *testing.T, c *cycle) {
	t.Helper()
	query := podQuery{namespace: c.pod.Namespace, selector: labels.SelectorFromSet(c.pod.Labels.Set)}
	var terms []podCount
	for _, term := range c.existingTermsMatchingPod() {
		terms = append(terms, term.counts...)
	}
	hasTerm := func(other *cluster.Pod) bool { return len(slices.Collect(c.termsMatchingPod(other))) > 0 }
	check := func(what string, counts []podCount, selects func(*cluster.Pod) bool) {
		for n := range c.cache.nodes(c.cache.present) {
			var got int32
			for _, count := range counts {
				got += count.pods * int32(oneIf(count.nodes.has(n.index)))
			}
			if want := countSelected(n.Pods, selects); got != want {
				t.Fatalf("%s has %d pods %s, not %d", n.Name, want, what, got)
			}
		}
	}
	check("with its labels", c.countPods(query), query.selects)
	check("with a term for it", terms, hasTerm)
}

func TestIndexesGiveTheAnswersOfALookAtEveryNode(t *testing.T) {
	c := newChangingCluster(t)
	var placed, stranded, preempting int
	for step := range 3000 {
		c.change(step)
		if step%7 != 0 {
			continue
		}
		if step%490 == 0 { // as the next wave of a roll does
			handedOver := c.scheduler.updatedCache()
			handedOver.detachTopologies()
			c.scheduler.cache = handedOver.fork()
			c.Builder = c.Freeze().Fork()
			c.scheduler.cluster = &c.Snapshot
		}
		incoming := c.randomPod(len(appSpecs))
		got := answersByIndex(c.scheduler, incoming)
		want := answersNodeByNode(New(&c.Snapshot, c.scheduler.rules, nil), incoming)
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("after %d changes, for %v:\n got %+v\nwant %+v", step, incoming.Labels, got, want)
		}
		checkPodCounts(t, c.scheduler.newCycle(incoming))
		placed += oneIf(len(got.Feasible) > 1)
		stranded += oneIf(got.Message != "")
		preempting += oneIf(len(got.BestVictims) > 0)
	}
	subjects := map[string]bool{}
	for name := range c.scheduler.cache.shared.byName {
		subjects[name.subject] = true
	}
	if min(placed, stranded, preempting) < 40 || !subjects["pods by selector"] || !subjects["pods by spec"] {
		t.Errorf("too little was tested: %d placed, %d stranded, %d preempting, by %v",
			placed, stranded, preempting, subjects)
	}
}
