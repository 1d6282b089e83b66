package kube_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/kube"
)

const priorityClass = `{"kind":"PriorityClass","apiVersion":"scheduling.k8s.io/v1",` +
	`"metadata":{"name":"high"},"value":1}`

func nodesAndPods() files { return files{"all.json": asJSON(asList(sampleItems()[:4]))} }

func TestMissingIsNotEmpty(t *testing.T) {
	const emptyList = `{"kind":"List","apiVersion":"v1","items":[]}`
	const forbidden = `Error from server (Forbidden): poddisruptionbudgets.policy is forbidden: ` +
		`User "u" cannot list resource "poddisruptionbudgets" in API group "policy"` + "\n"
	const emptyPDBList = `{"kind":"PodDisruptionBudgetList","apiVersion":"policy/v1","items":null}`
	const priorityList = `{"kind":"PriorityClassList","apiVersion":"scheduling.k8s.io/v1","items":[` +
		priorityClass + `]}`
	const pdbTable = "NAME   MIN AVAILABLE   ALLOWED DISRUPTIONS\ndb     1               0\n"
	for name, c := range map[string]struct {
		more files
		want cluster.Coverage
	}{
		"no sign of PDBs":           {nil, cluster.NotCollected},
		"a PDB":                     {files{"x": asJSON(sampleItems()[5])}, cluster.Seen},
		"an empty typed list":       {files{"x": emptyPDBList}, cluster.Seen},
		"an empty List by name":     {files{"pdb.json": emptyList}, cluster.Seen},
		"an empty array by folder":  {files{"pod-disruption-budgets/shop.json": "[]"}, cluster.Seen},
		"kubectl found none":        {files{"pdbs.yaml": "No resources found\n"}, cluster.Seen},
		"an empty List of anything": {files{"x.json": emptyList}, cluster.NotCollected},
		"a file of no bytes":        {files{"pdb.json": ""}, cluster.Failed},
		"a complete dump":           {files{"x": priorityClass}, cluster.Seen},
		"a bundle with priorities":  {files{"x": priorityList}, cluster.NotCollected},
		"a PDB after other YAML": {
			files{"x.yaml": "replicas: 3\n---\n" + asYAML(sampleItems()[5])},
			cluster.Seen,
		},
		"a table of PDBs": {
			files{"x": priorityClass, "out.txt": pdbTable},
			cluster.NotCollected,
		},
		"a table beside the data": {
			files{"x": asJSON(sampleItems()[5]), "pdb.txt": "NAME   AGE\ndb     1d\n"},
			cluster.Seen,
		},
		"kubectl was refused": {
			files{"x": priorityClass, "pdb.json": forbidden + emptyList},
			cluster.Forbidden,
		},
		"the collector failed": {
			files{"x": asJSON(sampleItems()[5]), "pod-disruption-budgets-errors.json": `{"shop": "timeout"}`},
			cluster.Failed,
		},
	} {
		t.Run(name, func(t *testing.T) {
			if got := load(t, nodesAndPods().with(c.more).folder(t)).Coverage(cluster.KindPDB); got != c.want {
				t.Errorf("PDBs are %v, want %v", got, c.want)
			}
		})
	}
}

func TestLinkedFoldersAreReadOnce(t *testing.T) {
	root := nodesAndPods().folder(t)
	elsewhere := files{"x": asJSON(sampleItems()[5])}.folder(t)
	there := os.Symlink(elsewhere.Name, filepath.Join(root.Name, "more"))
	back := os.Symlink(root.Name, filepath.Join(elsewhere.Name, "back"))
	if there != nil || back != nil {
		t.Skip("this system makes no links")
	}
	if got := load(t, root).PDBs().Len(); got != 1 {
		t.Errorf("got %d PDBs, want the one behind the link", got)
	}
}

func TestADumpWithWorkloadsAndNoPodsLacksThem(t *testing.T) {
	const node = `{"kind":"Node","apiVersion":"v1","metadata":{"name":"n1"}}`
	const template = `{"kind":"Deployment","apiVersion":"apps/v1","metadata":{"name":"web"},"spec":{"replicas":%d}}`
	for replicas, want := range []cluster.Coverage{cluster.Seen, cluster.NotCollected} {
		deployment := fmt.Sprintf(template, replicas)
		if got := load(t, piped(node+priorityClass+deployment)).Coverage(cluster.KindPod); got != want {
			t.Errorf("with %d replicas, pods are %v, want %v", replicas, got, want)
		}
	}
}

func TestAssumptionsAreListed(t *testing.T) {
	const firstPage = `{"kind":"PodList","apiVersion":"v1","metadata":{"continue":"abc"},"items":[]}`
	for want, more := range map[string]files{
		"The dump is complete":            {"x": priorityClass},
		"in the dump: shop":               nil,
		"that it lacks. Pods run only in": {"x": priorityClass},
		"1 unreadable file":               {"limits-etc.yaml": "Unable to connect to the server: EOF\n"},
		"says that more follow":           {"x": firstPage},
	} {
		got := fmt.Sprint(load(t, nodesAndPods().with(more).folder(t)).Origin.Assumptions)
		if !strings.Contains(got, want) {
			t.Errorf("got the assumptions %s, want %q", got, want)
		}
	}
}

func TestAssumeNoneCoversOnlyWhatIsUnseen(t *testing.T) {
	options := kube.LoadOptions{AssumeNone: []cluster.Kind{cluster.KindPDB, cluster.KindPVC}}
	recording, err := kube.Load(t.Context(), []kube.Input{piped(sampleYAML)}, options)
	check(t, err)
	s := recording.At(recording.End())
	got := fmt.Sprint(s.Coverage(cluster.KindPDB), s.PDBs().Len(),
		s.Coverage(cluster.KindPVC), s.Coverage(cluster.KindPV), s.Origin.Assumptions[1:])
	want := "seen 1 assumed none not collected [" +
		"--assume-none poddisruptionbudgets has no effect, since the data holds 1. " +
		"The cluster has no persistentvolumeclaims, as --assume-none says.]"
	if got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
