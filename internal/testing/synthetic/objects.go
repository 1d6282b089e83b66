package synthetic

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func namespaceName(i int) string { return fmt.Sprintf("team-%02d", i%namespaces) }

func namespace(i int) *corev1.Namespace {
	name := namespaceName(i)
	return &corev1.Namespace{ObjectMeta: objectMeta("", name, map[string]string{corev1.LabelMetadataName: name})}
}

func node(i int) *corev1.Node {
	name := NodeName(i)
	size := corev1.ResourceList{
		"cpu":    resource.MustParse("16"),
		"memory": resource.MustParse("64Gi"),
		"pods":   resource.MustParse("110"),
	}
	return &corev1.Node{
		ObjectMeta: objectMeta("", name, map[string]string{
			corev1.LabelHostname:     name,
			corev1.LabelTopologyZone: zoneOf(i),
			corev1.LabelOSStable:     "linux",
			corev1.LabelArchStable:   "amd64",
		}),
		Status: corev1.NodeStatus{
			Capacity:    size,
			Allocatable: size,
			NodeInfo:    corev1.NodeSystemInfo{KubeletVersion: "v1.34.3"},
			Conditions: []corev1.NodeCondition{{
				Type:               corev1.NodeReady,
				Status:             corev1.ConditionTrue,
				LastHeartbeatTime:  created,
				LastTransitionTime: created,
			}},
		},
	}
}

func replicaSet(i int) *appsv1.ReplicaSet {
	name := fmt.Sprintf("app-%05d", i)
	labels := map[string]string{"app": name}
	set := &appsv1.ReplicaSet{
		ObjectMeta: objectMeta(namespaceName(i/6), name, labels),
		Spec: appsv1.ReplicaSetSpec{
			Replicas: new(int32(replicas)),
			Selector: &metav1.LabelSelector{MatchLabels: labels},
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: labels},
				Spec: corev1.PodSpec{
					Containers:                    []corev1.Container{container(name, i)},
					RestartPolicy:                 corev1.RestartPolicyAlways,
					DNSPolicy:                     corev1.DNSClusterFirst,
					SchedulerName:                 corev1.DefaultSchedulerName,
					TerminationGracePeriodSeconds: new(int64(30)),
				},
			},
		},
		Status: appsv1.ReplicaSetStatus{Replicas: replicas, ReadyReplicas: replicas, AvailableReplicas: replicas},
	}
	addSpreadingRules(&set.Spec.Template.Spec, set.Spec.Selector, i)
	return set
}

func container(name string, i int) corev1.Container {
	c := corev1.Container{
		Name:                     "main",
		Image:                    "registry.example/" + name + ":1.0",
		ImagePullPolicy:          corev1.PullIfNotPresent,
		TerminationMessagePath:   corev1.TerminationMessagePathDefault,
		TerminationMessagePolicy: corev1.TerminationMessageReadFile,
		Resources: corev1.ResourceRequirements{Requests: corev1.ResourceList{
			"cpu":    *resource.NewMilliQuantity(int64(100+i%5*50), resource.DecimalSI),
			"memory": *resource.NewQuantity(int64(1+i%7)<<27, resource.BinarySI),
		}},
	}
	for n := range 12 {
		c.Env = append(c.Env, corev1.EnvVar{
			Name:  fmt.Sprint("SETTING_", n),
			Value: fmt.Sprint("value-", n, "-of-", name),
		})
	}
	return c
}

// addSpreadingRules gives three of every six ReplicaSets a rule that keeps their pods apart.
func addSpreadingRules(spec *corev1.PodSpec, ownPods *metav1.LabelSelector, setIndex int) {
	switch setIndex % 6 {
	case 0:
		spec.Affinity = requiredAntiAffinity(ownPods)
	case 1:
		spec.Affinity = preferredAntiAffinity(ownPods)
	case 2:
		spec.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{
			spread(ownPods, corev1.LabelTopologyZone, corev1.ScheduleAnyway),
		}
	}
}

func requiredAntiAffinity(pods *metav1.LabelSelector) *corev1.Affinity {
	return &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{
		RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{onSameNode(pods)},
	}}
}

func preferredAntiAffinity(pods *metav1.LabelSelector) *corev1.Affinity {
	return &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{
		PreferredDuringSchedulingIgnoredDuringExecution: []corev1.WeightedPodAffinityTerm{
			{Weight: 100, PodAffinityTerm: onSameNode(pods)},
		},
	}}
}

func onSameNode(pods *metav1.LabelSelector) corev1.PodAffinityTerm {
	return corev1.PodAffinityTerm{TopologyKey: corev1.LabelHostname, LabelSelector: pods}
}

func spread(
	pods *metav1.LabelSelector, key string, action corev1.UnsatisfiableConstraintAction,
) corev1.TopologySpreadConstraint {
	return corev1.TopologySpreadConstraint{MaxSkew: 1, TopologyKey: key, WhenUnsatisfiable: action, LabelSelector: pods}
}

func pod(set *appsv1.ReplicaSet, serial, node int) *corev1.Pod {
	id := digest(fmt.Sprint(serial))
	p := &corev1.Pod{
		ObjectMeta: objectMeta(set.Namespace, set.Name+"-"+id[:8], set.Labels),
		Spec:       *set.Spec.Template.Spec.DeepCopy(),
	}
	p.GenerateName = set.Name + "-"
	owner := metav1.NewControllerRef(set, appsv1.SchemeGroupVersion.WithKind("ReplicaSet"))
	p.OwnerReferences = []metav1.OwnerReference{*owner}
	p.Spec.NodeName = NodeName(node)
	addAdmissionDefaults(&p.Spec, "kube-api-access-"+id[8:13])
	p.Status = corev1.PodStatus{
		Phase:      corev1.PodRunning,
		Conditions: readyConditions(),
		QOSClass:   corev1.PodQOSBurstable,
		StartTime:  &created,
		HostIP:     fmt.Sprintf("10.0.%d.%d", node>>8, node&255),
		PodIP:      fmt.Sprintf("10.%d.%d.%d", 128+serial>>16, serial>>8&255, serial&255),
		ContainerStatuses: []corev1.ContainerStatus{{
			Name:        "main",
			Ready:       true,
			Started:     new(true),
			Image:       p.Spec.Containers[0].Image,
			ImageID:     "sha256:" + digest(set.Name),
			ContainerID: "containerd://" + id,
			State:       corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: created}},
		}},
	}
	return p
}

func readyConditions() (conditions []corev1.PodCondition) {
	for _, conditionType := range []corev1.PodConditionType{
		corev1.PodReadyToStartContainers,
		corev1.PodInitialized,
		corev1.PodReady,
		corev1.ContainersReady,
		corev1.PodScheduled,
	} {
		conditions = append(conditions, corev1.PodCondition{
			Type:               conditionType,
			Status:             corev1.ConditionTrue,
			LastTransitionTime: created,
		})
	}
	return conditions
}

// addAdmissionDefaults adds the fields that the API server's admission plugins would.
func addAdmissionDefaults(spec *corev1.PodSpec, tokenVolume string) {
	spec.ServiceAccountName = "default"
	spec.Priority = new(int32(0))
	spec.PreemptionPolicy = new(corev1.PreemptLowerPriority)
	for _, key := range []string{corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable} {
		spec.Tolerations = append(spec.Tolerations, corev1.Toleration{
			Key:               key,
			Operator:          corev1.TolerationOpExists,
			Effect:            corev1.TaintEffectNoExecute,
			TolerationSeconds: new(int64(300)),
		})
	}
	spec.Containers[0].VolumeMounts = []corev1.VolumeMount{{
		Name:      tokenVolume,
		ReadOnly:  true,
		MountPath: "/var/run/secrets/kubernetes.io/serviceaccount",
	}}
	spec.Volumes = []corev1.Volume{{
		Name:         tokenVolume,
		VolumeSource: corev1.VolumeSource{Projected: serviceAccountVolume()},
	}}
}

func serviceAccountVolume() *corev1.ProjectedVolumeSource {
	return &corev1.ProjectedVolumeSource{Sources: []corev1.VolumeProjection{
		{ServiceAccountToken: &corev1.ServiceAccountTokenProjection{
			Path:              "token",
			ExpirationSeconds: new(int64(3607)),
		}},
		{ConfigMap: &corev1.ConfigMapProjection{
			LocalObjectReference: corev1.LocalObjectReference{Name: "kube-root-ca.crt"},
			Items:                []corev1.KeyToPath{{Key: "ca.crt", Path: "ca.crt"}},
		}},
		{DownwardAPI: &corev1.DownwardAPIProjection{Items: []corev1.DownwardAPIVolumeFile{{
			Path:     "namespace",
			FieldRef: &corev1.ObjectFieldSelector{APIVersion: "v1", FieldPath: "metadata.namespace"},
		}}}},
	}}
}
