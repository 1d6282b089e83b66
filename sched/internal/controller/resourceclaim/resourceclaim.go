// Package resourceclaim is the ResourceClaim controller. It makes a new pod's claims from their
// templates, and frees the devices of a pod that has stopped.
package resourceclaim

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/apiserver"
	"github.com/foredrain/foredrain/sched/internal/engine"
	"github.com/foredrain/foredrain/sched/internal/engine/event"
	"github.com/foredrain/foredrain/sched/internal/helper"
)

type claimController struct {
	engine *engine.Engine
	api    *apiserver.Server
	pods   *engine.Queue[cluster.Key]
	// waiting holds the pods that lack a claim, because its template is missing or it was refused.
	waiting  engine.OrderedSet[cluster.Key]
	refusals map[cluster.Key]error
}

// Start starts the controller, with the Pending pods whose claims it has yet to make.
func Start(e *engine.Engine, api *apiserver.Server) {
	c := &claimController{engine: e, api: api, refusals: map[cluster.Key]error{}}
	c.pods = engine.NewQueue(e, engine.Volumes, c.syncPod)
	e.WatchPods(c.podChanged)
	e.WatchAllButPods(c.objectChanged)
	e.OnFinish(c.recordRefusals)
	if !cluster.HasPendingPodsWithClaims(e.Initial()) {
		return
	}
	for pod := range e.Initial().PendingPods() {
		c.podChanged(nil, pod)
	}
}

func (c *claimController) podChanged(before, after *cluster.Pod) {
	switch {
	case before == nil && len(after.Spec.ResourceClaims) > 0:
		c.pods.Add(after.Key())
	case helper.HasStopped(before, after) && (len(before.Spec.ResourceClaims) > 0 || before.GeneratedClaims != nil):
		c.engine.Soon(func() { c.release(before) })
	}
}

func (c *claimController) objectChanged(change event.ObjectChanged) {
	kind := change.Ref.Kind
	freesQuota := kind == cluster.KindQuota || (kind == cluster.KindResourceClaim && change.After == nil)
	if freesQuota || kind == cluster.KindResourceClaimTemplate {
		for _, key := range c.waiting.Take() {
			c.pods.Add(key)
		}
	}
}

func (c *claimController) syncPod(key cluster.Key) {
	delete(c.refusals, key)
	pod := c.engine.Pod(key)
	if pod == nil || !pod.Active() || !c.engine.State().Coverage(cluster.KindResourceClaim).Complete() {
		return
	}
	for _, wanted := range cluster.ResourceClaims(pod) {
		if wanted.Name == "" {
			c.generate(c.engine.Pod(key), wanted)
			continue
		}
		// A pod that names its node skips the scheduler, which would have reserved the claim.
		claim := c.engine.State().ResourceClaims().Get(pod.Namespace, wanted.Name)
		if pod.NodeName != "" && claim != nil && claim.Status.Allocation != nil {
			c.engine.Put(helper.Reserved(claim, pod))
		}
	}
}

func (c *claimController) generate(pod *cluster.Pod, wanted cluster.PodResourceClaim) {
	template := c.engine.State().ResourceClaimTemplates().Get(pod.Namespace, wanted.Template)
	if template == nil {
		c.waiting.Add(pod.Key())
		return
	}
	claim := &resourcev1.ResourceClaim{
		ObjectMeta: metav1.ObjectMeta{
			Namespace:       pod.Namespace,
			Name:            c.engine.GenerateName(pod.Namespace, pod.Name+"-"+wanted.Entry+"-"),
			Labels:          maps.Clone(template.Spec.Labels),
			OwnerReferences: helper.AsOwner(pod).References(),
		},
		Spec: template.Spec.Spec,
	}
	if err := c.api.Create(claim); err != nil {
		c.waiting.Add(pod.Key())
		c.refusals[pod.Key()] = err
		return
	}
	generated := ptr.Deref(pod.GeneratedClaims, cluster.GeneratedClaims{})
	status := corev1.PodResourceClaimStatus{Name: wanted.Entry, ResourceClaimName: &claim.Name}
	generated.FromTemplates = append(slices.Clip(generated.FromTemplates), status)
	c.engine.UpdatePod(pod, func(p *cluster.Pod) { p.GeneratedClaims = &generated })
}

// release gives up a stopped pod's claims. One without users goes, if it was the pod's own or has been deleted.
func (c *claimController) release(pod *cluster.Pod) {
	for _, claim := range cluster.ResourceClaimsOf(c.engine.State(), pod) {
		released := helper.Released(claim, pod)
		unwanted := claim.DeletionTimestamp != nil || helper.IsGeneratedFor(claim, pod)
		if unwanted && len(released.Status.ReservedFor) == 0 {
			c.engine.Remove(cluster.RefOf(claim))
		} else if len(released.Status.ReservedFor) < len(claim.Status.ReservedFor) {
			c.engine.Put(released)
		}
	}
}

func (c *claimController) recordRefusals() {
	for _, key := range c.waiting.Take() {
		if pod := c.engine.Pod(key); pod != nil && c.refusals[key] != nil {
			reason := "its claim for devices cannot be created: " + c.refusals[key].Error()
			c.engine.Record(event.StillPending{Pod: pod, Reason: reason})
		}
	}
}
