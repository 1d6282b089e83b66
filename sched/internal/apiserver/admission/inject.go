package admission

import (
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/foredrain/foredrain/internal/cluster"
)

// Precedent is an existing pod of the same workload as a new pod. Mutating
// webhooks cannot be called, so whatever it has beyond its template is assumed
// to have been injected by one, and is injected into the new pod too.
type Precedent struct {
	Pod *cluster.Pod
	// Template is the pod template that its controller had before the plan.
	Template *cluster.PodSpec
	// Faithful is set if the pod is known to have been created from that template.
	Faithful bool
}

// DefaultServiceAccount is for the pods that name none. It is in every namespace, and is made anew if it is deleted.
const DefaultServiceAccount = "default"

// Inject adds to a new pod's spec what webhooks added to an existing pod. It
// reports whether it added any containers.
func (s Server) Inject(spec *corev1.PodSpec, p Precedent) bool {
	existing := p.Pod.Spec.DeepCopy()
	template := &p.Template.PodSpec
	count := len(spec.Containers) + len(spec.InitContainers)
	if s.webhookSetsResources(p) {
		s.copyResources(p.Pod, spec, existing, template)
	}
	InjectSecurity(spec, p)
	if spec.ServiceAccountName == "" && existing.ServiceAccountName == DefaultServiceAccount {
		spec.ServiceAccountName = DefaultServiceAccount // so that the two pods can share one spec
	}
	spec.Containers = withInjected(spec.Containers, existing.Containers, template.Containers)
	spec.InitContainers = withInjected(spec.InitContainers, existing.InitContainers, template.InitContainers)
	injected := len(spec.Containers)+len(spec.InitContainers) > count
	if injected {
		spec.Volumes = append(spec.Volumes, injectedVolumes(existing, template)...)
	}
	if p.Faithful {
		injectSchedulingRules(spec, existing, template)
		s.injectClasses(spec, existing, template)
	}
	// If the pod has been edited, its extra tolerations may have been added by hand.
	if p.Faithful && p.Pod.Generation <= 1 {
		inTemplate := func(t corev1.Toleration) bool { return hasToleration(template.Tolerations, t) }
		spec.Tolerations = withTolerations(spec.Tolerations, slices.DeleteFunc(existing.Tolerations, inTemplate))
	}
	return injected
}

func containerIndex(containers []corev1.Container, name string) int {
	return slices.IndexFunc(containers, func(c corev1.Container) bool { return c.Name == name })
}

// withInjected adds the containers that the existing pod has and its template
// lacks. Each keeps its position, because a sidecar's requests add to those of
// the init containers after it.
func withInjected(current, existing, template []corev1.Container) []corev1.Container {
	for i, c := range existing {
		if containerIndex(template, c.Name) < 0 && containerIndex(current, c.Name) < 0 {
			current = slices.Insert(current, min(i, len(current)), c)
		}
	}
	return current
}

// injectedVolumes returns the emptyDir volumes that came with injected sidecars.
// They matter because kubectl drain refuses a pod that has one.
func injectedVolumes(existing, template *corev1.PodSpec) []corev1.Volume {
	return slices.DeleteFunc(existing.Volumes, func(v corev1.Volume) bool {
		sameName := func(other corev1.Volume) bool { return other.Name == v.Name }
		return v.EmptyDir == nil || slices.ContainsFunc(template.Volumes, sameName)
	})
}

// webhookSetsResources reports whether a webhook could be why the existing pod's
// resources differ from its template's. The other causes, an in-place resize or
// an earlier LimitRange, do not apply to a new pod.
func (s Server) webhookSetsResources(p Precedent) bool {
	if IsAutoscaled(p.Pod) {
		return true
	}
	if !p.Faithful || p.Pod.Generation > 1 {
		return false
	}
	// The cause may also be a LimitRange that the snapshot could not read.
	return s.MayMutatePods() || !s.Cluster.Coverage(cluster.KindLimitRange).Complete()
}

// MayMutatePods reports whether a mutating webhook sees new pods, or the webhooks could not be read.
func (s Server) MayMutatePods() bool {
	for configuration := range s.Cluster.MutatingWebhooks().All() {
		for _, webhook := range configuration.Webhooks {
			if Intercepts(webhook.Rules, "pods") {
				return true
			}
		}
	}
	webhooks := s.Cluster.Coverage(cluster.KindMutatingWebhook)
	return !webhooks.Complete() && webhooks != cluster.NotCollected
}

// The VerticalPodAutoscaler's admission controller marks a pod whose resources it sets.
// Its updater marks one that it resizes in place, which may have no other mark.
const (
	vpaAdmittedAnnotation = "vpaUpdates"
	vpaResizedAnnotation  = "vpaInPlaceUpdated"
)

// IsAutoscaled reports whether a VerticalPodAutoscaler has set a pod's resources.
func IsAutoscaled(pod *cluster.Pod) bool {
	_, admitted := pod.Annotations[vpaAdmittedAnnotation]
	_, resized := pod.Annotations[vpaResizedAnnotation]
	return admitted || resized
}

// InjectedAnnotations returns those that a new pod gets from the webhooks that saw
// its sibling, which may be nil. They pass on to the new pod's own replacement.
func InjectedAnnotations(sibling *cluster.Pod) map[string]string {
	if sibling == nil || !IsAutoscaled(sibling) {
		return nil
	}
	return map[string]string{vpaAdmittedAnnotation: ""}
}

// copyResources gives each container the resources that it has in the existing
// pod, unless the plan has changed them. It leaves out the values that a
// LimitRange may have filled in, so that the current LimitRanges fill them in.
func (s Server) copyResources(pod *cluster.Pod, spec, existing, template *corev1.PodSpec) {
	items := s.limitItems(pod.Namespace, corev1.LimitTypeContainer)
	if IsAutoscaled(pod) {
		items = nil
	}
	eachCommonContainer(spec, existing, template, func(current, existing, inTemplate *corev1.Container) {
		if !semanticEqual(current.Resources, inTemplate.Resources) {
			return
		}
		current.Resources = existing.Resources
		for _, item := range items {
			dropDefaulted(current.Resources.Requests, inTemplate.Resources.Requests, item.DefaultRequest)
			dropDefaulted(current.Resources.Limits, inTemplate.Resources.Limits, item.Default)
		}
	})
}

// dropDefaulted deletes from list the resources that have a default and are not in the template.
func dropDefaulted(list, inTemplate, defaults corev1.ResourceList) {
	for name := range defaults {
		if _, explicit := inTemplate[name]; !explicit {
			delete(list, name)
		}
	}
}

// eachCommonContainer visits each container of spec that is also in the existing pod and in its template.
func eachCommonContainer(
	spec, existing, template *corev1.PodSpec, visit func(current, existing, inTemplate *corev1.Container),
) {
	each := func(current, existing, template []corev1.Container) {
		for i := range current {
			existingIndex := containerIndex(existing, current[i].Name)
			templateIndex := containerIndex(template, current[i].Name)
			if existingIndex >= 0 && templateIndex >= 0 {
				visit(&current[i], &existing[existingIndex], &template[templateIndex])
			}
		}
	}
	each(spec.Containers, existing.Containers, template.Containers)
	each(spec.InitContainers, existing.InitContainers, template.InitContainers)
}

func injectSchedulingRules(spec, existing, template *corev1.PodSpec) {
	for key := range template.NodeSelector {
		delete(existing.NodeSelector, key)
	}
	spec.NodeSelector = merged(existing.NodeSelector, spec.NodeSelector)
	if len(template.TopologySpreadConstraints)+len(spec.TopologySpreadConstraints) == 0 {
		spec.TopologySpreadConstraints = existing.TopologySpreadConstraints
	}
	if semanticEqual(spec.ResourceClaims, template.ResourceClaims) {
		spec.ResourceClaims = existing.ResourceClaims
	}
	if spec.SchedulerName == template.SchedulerName {
		spec.SchedulerName = existing.SchedulerName
	}
	if existing.Affinity != nil {
		current := ptr.Deref(spec.Affinity, corev1.Affinity{})
		inTemplate := ptr.Deref(template.Affinity, corev1.Affinity{})
		spec.Affinity = injectedAffinity(current, *existing.Affinity, inTemplate)
	}
}

func injectedAffinity(current, existing, template corev1.Affinity) *corev1.Affinity {
	if semanticEqual(current.NodeAffinity, template.NodeAffinity) {
		current.NodeAffinity = existing.NodeAffinity
	}
	if current.PodAffinity == nil && template.PodAffinity == nil {
		current.PodAffinity = existing.PodAffinity
	}
	if current.PodAntiAffinity == nil && template.PodAntiAffinity == nil {
		current.PodAntiAffinity = existing.PodAntiAffinity
	}
	if current == (corev1.Affinity{}) {
		return nil
	}
	return &current
}

// injectClasses copies the existing pod's priority and runtime class, unless the
// plan has changed them. It also copies the values that they resolved to, which
// are kept if the snapshot lacks the classes.
func (s Server) injectClasses(spec, existing, template *corev1.PodSpec) {
	if spec.PriorityClassName == template.PriorityClassName {
		spec.Priority = existing.Priority
		spec.PreemptionPolicy = existing.PreemptionPolicy
		class := s.Cluster.PriorityClasses().Get("", existing.PriorityClassName)
		if spec.PriorityClassName == "" && class != nil && s.defaultPriorityClass() == nil {
			spec.PriorityClassName = class.Name
		}
	}
	if semanticEqual(spec.RuntimeClassName, template.RuntimeClassName) {
		spec.RuntimeClassName = existing.RuntimeClassName
		spec.Overhead = existing.Overhead
	}
}

// Intercepts reports whether a webhook's rules cover the creation of "pods" or "pods/eviction".
func Intercepts(rules []admissionv1.RuleWithOperations, resource string) bool {
	patterns := []string{resource, "*/*", "*"}
	if resource != "pods" {
		patterns = []string{resource, "*/*", "pods/*", "*/eviction"}
	}
	return slices.ContainsFunc(rules, func(rule admissionv1.RuleWithOperations) bool {
		return containsAny(rule.Operations, admissionv1.Create, admissionv1.OperationAll) &&
			containsAny(rule.APIGroups, "", "*") &&
			containsAny(rule.Resources, patterns...)
	})
}

func containsAny[T comparable](list []T, wanted ...T) bool {
	return slices.ContainsFunc(list, func(item T) bool { return slices.Contains(wanted, item) })
}
