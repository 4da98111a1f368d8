package kubeobj

import (
	"reflect"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/pod-security-admission/policy"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// Converter projects objects. The zero value is ready; it is not safe for concurrent use.
type Converter struct {
	// Newest is the latest past moment that any converted object mentions.
	Newest time.Time
	// Future is the latest of those that lie beyond Horizon, if that is set. They do not count towards Newest.
	Future, Horizon time.Time
	// OwnerKey names the one annotation that is kept of a namespace.
	OwnerKey string
	// Specs may be those of other converters too, so that a Deployment, its ReplicaSet and their pods share one. It may be left nil.
	Specs *Specs

	conversions map[reflect.Type]conversion
	// version is that of the API through which the current object was read.
	version string

	names          names
	shapes         shapes
	seen           seenSpecs
	essentials     essentials
	securityChecks []policy.Check
}

// Convert projects an object read at that API version. It returns nil for one that no check needs.
func (c *Converter) Convert(object runtime.Object, version string) state.Object {
	if c.conversions == nil {
		c.conversions = map[reflect.Type]conversion{}
		for _, kind := range Kinds() {
			c.conversions[reflect.TypeOf(kind.Object)] = kind.convert
		}
	}
	convert := c.conversions[reflect.TypeOf(object)]
	if convert == nil {
		return nil
	}
	c.version = version
	return convert(c, object)
}

func (*Converter) serviceAccount(o *corev1.ServiceAccount) *state.ServiceAccount {
	return &state.ServiceAccount{Namespace: o.Namespace, Name: o.Name, ClientID: o.Annotations["azure.workload.identity/client-id"]}
}

// past notes a moment that lies before the object was read.
func (c *Converter) past(t time.Time) time.Time {
	if c.InFuture(t) {
		c.Future = state.Latest(c.Future, t)
	} else {
		c.Newest = state.Latest(c.Newest, t)
	}
	return t.UTC()
}

// InFuture reports whether t lies beyond the horizon.
func (c *Converter) InFuture(t time.Time) bool { return !c.Horizon.IsZero() && t.After(c.Horizon) }

// lastWrite is when any field was last written, as far as the object shows.
func (c *Converter) lastWrite(meta *metav1.ObjectMeta) time.Time {
	last := meta.CreationTimestamp.Time
	for _, entry := range meta.ManagedFields {
		if entry.Time != nil {
			last = state.Latest(last, entry.Time.Time)
		}
	}
	return c.past(last)
}

func owner(meta *metav1.ObjectMeta) state.Owner {
	ref := metav1.GetControllerOfNoCopy(meta)
	if ref == nil {
		return state.Owner{}
	}
	group, _, grouped := strings.Cut(ref.APIVersion, "/")
	switch {
	case !grouped:
		group = ""
	case group == "extensions":
		group = "apps"
	}
	return state.Owner{Group: group, Kind: ref.Kind, Name: ref.Name}
}

func acceptance(meta *metav1.ObjectMeta) state.Acceptance {
	return state.Acceptance{
		Findings: state.Message(meta.Annotations[state.AnnotationAccept]),
		Reason:   state.Message(meta.Annotations[state.AnnotationAcceptReason]),
		Until:    state.Message(meta.Annotations[state.AnnotationAcceptUntil]),
	}
}
