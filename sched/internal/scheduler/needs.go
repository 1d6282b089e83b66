package scheduler

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/foredrain/foredrain/internal/cluster"
)

// Pods that the filters cannot tell apart share their victims, their failures and their messages.

// equivalenceClass is what pods share if they are copies of each other.
type equivalenceClass struct {
	namespace string
	spec      *cluster.PodSpec
	labels    *cluster.Labels
	owner     cluster.Owner
	// name is set for a pod that is like no other.
	name string
}

func equivalenceClassOf(pod *cluster.Pod) equivalenceClass {
	class := equivalenceClass{namespace: pod.Namespace, spec: pod.Spec, labels: pod.Labels, owner: pod.Owner}
	if pod.NominatedNode != "" || len(pod.PVCs()) > 0 || len(pod.Spec.ResourceClaims) > 0 {
		class.name = pod.Name
	}
	return class
}

// describer is implemented by a filter that looks at nothing but one nodeInfo, and so gives
// different workloads the same answer if they need the same.
type describer interface {
	// needs returns all that the filter knows of the pod, and false if it cannot say for this one.
	needs() (string, bool)
}

// needs returns all that the filters and preemption know of the pod, and false if some filter cannot say.
func (c *cycle) needs() (indexName, bool) {
	name := c.requestsIndex("needs")
	name.detail += "\n" + c.matcher.name.detail
	name.priority = c.pod.Priority()
	if ptr.Deref(c.pod.Spec.PreemptionPolicy, "") == corev1.PreemptNever {
		name.detail += "\nnever preempts"
	}
	for _, f := range c.filters {
		needs, described := f.needs()
		if !described {
			return name, false
		}
		if needs != "" {
			name.detail += "\n" + string(f.plugin) + " " + needs
		}
	}
	return name, c.preFilterStatus == nil
}

// needs is "" for the filters that read only the pod's tolerations, node affinity and requests.
func (f namedFilter) needs() (needs string, described bool) {
	if d, describes := f.filter.(describer); describes {
		return d.needs()
	}
	return "", f.static
}
