package kube

import (
	"maps"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/source/kubeobj"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

func TestAStoreKeepsTheLatestOfEachObjectInItsPlace(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, hashes := newStore(), rapid.Uint32Range(1, 8).Draw(t, "hashes")
		s.hash = func(key objectKey) uint32 { return uint32(key.name[0]) % hashes }
		want := map[string]*state.Node{}
		earlier := state.New()
		for range rapid.IntRange(1, 200).Draw(t, "steps") {
			node := &state.Node{Name: rapid.StringMatching("[a-h]").Draw(t, "name")}
			key := objectKey{name: node.Name}
			handedOut := slices.Clone(earlier.Nodes)
			var held state.Object
			if rapid.Bool().Draw(t, "removed") {
				s.remove(key)
				delete(want, node.Name)
			} else {
				s.put(node)
				held, want[node.Name] = node, node
			}
			st := state.New()
			s.addTo(st, state.FeedNodes.Kind())
			got, moved := map[string]*state.Node{}, 0
			for i, n := range st.Nodes {
				got[n.Name] = n
				if i < len(handedOut) && handedOut[i] != n {
					moved++
				}
			}
			if !maps.Equal(got, want) || len(st.Nodes) != len(want) || s.get(key) != held {
				t.Fatalf("holds %v and gives %v for %s, want %v", st.Nodes, s.get(key), node.Name, want)
			}
			for name, latest := range want {
				if s.get(objectKey{name: name}) != latest {
					t.Fatalf("it has lost %s", name)
				}
			}
			if moved > 1 || !slices.Equal(earlier.Nodes, handedOut) {
				t.Fatalf("%v became %v, and the earlier state is now %v", handedOut, st.Nodes, earlier.Nodes)
			}
			earlier = st
		}
	})
}

// Else a deleted object would stay in the store.
func TestEveryKindsProjectionHasTheKeyOfItsObject(t *testing.T) {
	for _, kind := range kubeobj.Kinds() {
		item := kind.Object.DeepCopyObject()
		if event, isEvent := item.(*corev1.Event); isEvent {
			event.Type, event.Reason, event.InvolvedObject.Namespace = corev1.EventTypeWarning, "FailedCreate", "other"
		}
		meta := item.(metav1.Object)
		meta.SetName(state.ArgoCRDs()[0])
		meta.SetLabels(map[string]string{discoveryv1.LabelServiceName: "other"})
		keys := []objectKey{keyOf(item)}
		meta.SetNamespace("shop")
		keys = append(keys, keyOf(item))
		object := new(kubeobj.Converter).Convert(item, kind.Version)
		if object != nil && !slices.Contains(keys, keyOfProjection(object)) {
			t.Errorf("%s is held as %v", kind.Kind, keyOfProjection(object))
		}
	}
}
